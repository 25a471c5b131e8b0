import csv
import sys
import zipfile
from datetime import datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxotopic import InputError
from taxotopic.io import read_documents, write_table

TEXTS = ["=1+1", "+a", "-b", "@c", "\t=d", " =e", "'=f", "{=g}", "it's", "-5", "", 'a,"b"\nc']
TABLE = pl.DataFrame({"id": [f"0{number}" for number in range(len(TEXTS))], "text": TEXTS})


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "parquet", "xlsx", "csv.gz", "json.gz"])
def test_each_format_gives_the_text_back_and_the_same_bytes(tmp_path, suffix):
    path, contents = tmp_path / f"out.{suffix}", set()
    for _ in range(2):
        write_table([TABLE[:0], TABLE[:5], TABLE[5:]], path)
        contents.add(path.read_bytes())
    assert pl.concat(read_documents(path)).equals(TABLE)
    assert len(contents) == 1


def test_whole_days_are_written_as_dates_and_times_lose_nothing(tmp_path):
    days, times = [datetime(2020, 3, 4), None], [datetime(2020, 3, 4), datetime(2020, 3, 4, 9, 5, 1, 250_000)]
    table = pl.DataFrame({"text": ["a", "b"], "day": days, "date": times})
    for name in ("out.csv", "out.xlsx"):
        write_table(table, tmp_path / name)
        assert next(read_documents(tmp_path / name, dates=True))["date"].to_list() == times
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == [
        "a,2020-03-04,2020-03-04 00:00:00",
        "b,,2020-03-04 09:05:01.250",
    ]
    assert b"hh:mm:ss" in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/styles.xml")


def test_no_cell_is_a_formula(tmp_path):
    write_table(TABLE, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert [row[1] for row in csv.reader(file) if row[1].strip().startswith(tuple("=+-@"))] == ["-5"]
    write_table(TABLE, tmp_path / "out.xlsx")
    assert b"<f" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(st.text("'=-@ \t\r\n\",5a", max_size=5), min_size=1, max_size=6), st.sampled_from(["csv", "tsv"])
)
def test_the_guard_comes_off_any_text(tmp_path_factory, texts, suffix):
    path = tmp_path_factory.getbasetemp() / f"guarded.{suffix}"
    write_table(pl.DataFrame({"text": texts}).with_row_index("id"), path)
    assert pl.concat(read_documents(path))["text"].to_list() == texts


def test_only_our_own_results_are_replaced(tmp_path):
    def never():
        raise AssertionError("A batch was pulled.")
        yield

    with pytest.raises(InputError, match="extension"):
        write_table(never(), tmp_path / "out.pdf")
    for content in ("id,text\n1,mine\n", "query,id,rank,score\nmine,d,1,0.5\n"):
        (tmp_path / "mine.csv").write_text(content)
        with pytest.raises(InputError, match="left as it is"):
            write_table(never(), tmp_path / "mine.csv")
        assert (tmp_path / "mine.csv").read_text() == content


def test_a_failure_leaves_the_earlier_result(tmp_path):
    def failing():
        yield TABLE[:1]
        raise InputError("stop")

    write_table(TABLE, tmp_path / "out.csv")
    with pytest.raises(InputError, match="stop"):
        write_table(failing(), tmp_path / "out.csv")
    assert pl.concat(read_documents(tmp_path / "out.csv")).equals(TABLE)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".out.csv.taxotopic", "out.csv"]


def test_a_table_too_large_for_a_sheet_is_refused(tmp_path):
    with pytest.raises(InputError, match="only 1,048,576 rows"):
        write_table([pl.select(id=pl.int_range(600_000))] * 2, tmp_path / "out.xlsx")
    with pytest.raises(InputError, match="row 2 has a text longer"):
        write_table(pl.DataFrame({"text": ["a", "a" * 32_768]}), tmp_path / "out.xlsx")


def test_a_pipe_gets_csv_and_a_terminal_harmless_text(capsys, monkeypatch):
    table = pl.DataFrame({"text": ["[red]a\x1b]0;b\x07"], "words": [["x", "y"]]})
    write_table(table, None)
    assert capsys.readouterr().out == "text,words\n[red]a\x1b]0;b\x07,x; y\n"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_table(table, None)
    assert "[red]a ]0;b " in capsys.readouterr().out


def test_a_terminal_shows_ids_whole_and_days_without_midnight(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "50")
    row = {
        "topic": ["medtop:20000657"],
        "date": [datetime(2020, 3, 4)],
        "a": ["word " * 30],
        "b": ["w " * 60],
    }
    write_table(pl.DataFrame(row), None)
    shown = capsys.readouterr().out
    assert "medtop:20000657" in shown and "2020-03-04" in shown and "00:00" not in shown
