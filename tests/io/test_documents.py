import csv
import gzip
import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from taxotopic import InputError
from taxotopic.io import Reading, delimited, documents, files, read_documents, sources
from taxotopic.io.limits import LIMITS
from taxotopic.io.paths import split_references

ROWS = [("007", 'Café, "new"'), ("b", ""), ("c", "two\nlines")]
TABLE = pl.DataFrame(ROWS, ["ID", "Text"], orient="row")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def rows(source, first_row=1, **options):
    batches = read_documents(source, Reading(**options), first_row=first_row)
    return [row for batch in batches for row in batch.rows()]


def saved(folder, content, name="docs.csv"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def limit(patch, **sizes):
    for module in (delimited, documents, files, sources):
        patch.setattr(module, "LIMITS", replace(LIMITS, **sizes))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE.write_csv()),
        (
            "a.CSV",
            "\ufeffNews export, March\r\n;\r\n" + TABLE.write_csv(separator=";", line_terminator="\r\n"),
        ),
        ("a.csv", TABLE.write_csv(line_terminator="\r")),
        ("a.csv", 'id, text\n007, "Café, ""new"""\n\n,\nb,\nid, text\nc, "two\nlines"'),
        ("a.txt", TABLE.write_csv(separator="\t")),
        ("a.csv.gz", gzip.compress(TABLE.write_csv().encode())),
        ("a.jsonl", TABLE.write_ndjson()),
        ("a.json", TABLE.write_ndjson()),
        ("a.json", TABLE.write_json()),
        ("a.json", json.dumps({"count": 3, "data": TABLE.to_dicts()})),
        ("a.json", TABLE.to_pandas().to_json()),
    ],
)
def test_every_spelling_of_a_table_gives_the_same_rows(tmp_path, name, content):
    assert rows(saved(tmp_path, content, name)) == ROWS


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.lazy(),
        TABLE.to_arrow(),
        TABLE.to_pandas(),
        TABLE.to_pandas().astype(object).set_index("ID"),
        TABLE.to_dicts(),
        TABLE.to_dict(as_series=False),
    ],
)
def test_tables_in_memory(table):
    assert rows(table) == ROWS


@pytest.mark.parametrize("kind", [list, tuple, iter, pl.Series, pd.Series, np.array, pa.array])
def test_texts_keep_their_rows(kind):
    assert rows(kind(["a", None, "c"]), first_row=5) == [("5", "a"), ("6", ""), ("7", "c")]


def test_odd_values_in_a_list_of_texts():
    assert [text for _, text in rows([float("nan"), pd.NA, 7, "cut \ud83d"])] == ["", "", "7", "cut ?"]


def test_strings_are_paths_only_if_all_are_files(tmp_path):
    path = str(saved(tmp_path, "text\na\n"))
    assert rows([path, path]) == [("1", "a"), ("2", "a")]
    assert rows([path, "b"]) == [("1", path), ("2", "b")]
    with pytest.raises(InputError, match="wrap it in a list"):
        rows("Late goal wins " * 100)


def test_a_text_that_no_path_could_be_is_a_text():
    for text in ["~nobody-at-all", "~a\0b", "long " * 500, ""]:
        assert rows([text]) == [("1", text)]


def test_references_are_names_or_one_list_of_texts(tmp_path):
    def split(given):
        return split_references(given, lambda name: name.startswith("wikipedia:"))

    file, folder = str(saved(tmp_path, "text\na\n")), str(tmp_path)
    for names in ([file, folder, "wikipedia:en"], [file, "mistyped.csv"], [tmp_path / "absent"]):
        assert split(names) == names
    for texts in (["Late goal", folder], ["wikipedia: a free encyclopedia", "Rain"]):
        assert split(texts) == [texts]
    assert (split(None), split("absent.csv")) == ([], ["absent.csv"])


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write(0, 0, "About this export")
        sheet = book.add_worksheet()
        for row, cells in enumerate([["News"], [], ["Id", "TEXT"], [12, "N/A"], [], ["007", 1.5]]):
            sheet.write_row(row, 1, cells)
    assert rows(tmp_path / "a.xlsx") == [("12", "N/A"), ("007", "1.5")]


def test_parquet_is_streamed_in_bounded_batches(tmp_path, monkeypatch):
    limit(monkeypatch, batch_bytes=100, batch_rows=8)
    table = pl.DataFrame({"id": np.arange(50.0), "text": ["x" * size for size in range(50)]})
    table.write_parquet(tmp_path / "a[1].parquet", row_group_size=20)
    batches = list(read_documents(tmp_path / "a[1].parquet"))
    assert pl.concat(batches).rows() == [(str(size), "x" * size) for size in range(50)]
    assert all(len(batch) <= 8 and batch["text"].str.len_bytes().sum() <= 100 for batch in batches)


def test_title_and_text_are_joined():
    table = {"Title": ["A", None, "C"], "body": ["a", "b", ""], "key": [3, 2, 1]}
    assert rows(table) == [("1", "A\n\na"), ("2", "b"), ("3", "C")]
    assert rows(table, id="KEY", text=["body", "title"])[0] == ("3", "a\n\nA")


def test_a_folder_of_texts(tmp_path, caplog):
    saved(tmp_path, "<style>p{}</style><nav>Home</nav><p>Fish &amp; <b>ch</b>ips</p><p>Peas", "sub/b.HTML")
    saved(tmp_path, "plain", "a.txt")
    saved(tmp_path, "hidden", ".c.txt")
    saved(tmp_path, "%PDF", "d.pdf")
    assert rows(tmp_path) == [("a.txt", "plain"), ("sub/b.HTML", "Fish & chips\nPeas")]
    assert ".pdf" in caplog.text


@pytest.mark.parametrize("content", ["a\n\nb, c\n", "text\na\nb, c\n", '{"text": "a"}\n{"Text": "b, c"}'])
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert rows("-") == [("1", "a"), ("2", "b, c")]


def test_a_date_that_first_appears_late_in_json_lines(tmp_path, monkeypatch):
    limit(monkeypatch, block_bytes=40)
    path = saved(tmp_path, '{"text": "a"}\n' * 9 + '{"text": "b", "date": "2020-01-02"}\n', "a.jsonl")
    assert pl.concat(read_documents(path, dates=True))["date"].null_count() == 9


def test_quotes_in_a_tsv_file_that_does_not_quote(tmp_path):
    path = saved(tmp_path, 'id\ttext\n1\t"Stop" he said\n2\t"open\n3\t5" disk\n', "a.tsv")
    assert rows(path) == [("1", '"Stop" he said'), ("2", '"open'), ("3", '5" disk')]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,a\n2,b,c\n3,d\n", "line 3 has 3 cells"),
        ("id,text\n1,a\nb\n", "line 3 has 1 cell"),
        ('id,text\n1,a\n2,"b\n3,c\n', "line 3 has a quote"),
        ('id,text\n1,"a\n2,"b"\n3,"c\n4,"d"\n', "line 2 has a quote"),
        (b"id,text\n1,a\n2,caf\xe9\n", "line 3 is not UTF-8.*--encoding"),
        ("id,text\n1,a\n".encode("utf-16-le"), "--encoding"),
        ("kind,words\nimage,a\ntext,b\nimage,c\n", "'kind', 'words'.*--text"),
        ("id,text,text\n1,a,b\n", "2 columns are named 'text'"),
        ("id,text\n1,a\n,b\n", "row 2 has no id"),
        ("id,text\n1,a\n2,b\n1,c\n", "'1' is in row 1 and again in row 3"),
        (gzip.compress(b"id,text\n1,a\n")[:-6], "cut short"),
        (b"PAR1\x15 and no more", "not a whole Parquet file"),
    ],
)
def test_faults_name_the_file_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"docs.csv: .*{message}"):
        rows(saved(tmp_path, content))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(tmp_path, encoding):
    assert rows(saved(tmp_path, TABLE.write_csv().encode(encoding)), encoding=encoding) == ROWS


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_byte_order_mark_states_the_encoding(tmp_path, encoding):
    for name, content in {"a.txt": TABLE.write_csv(separator="\t"), "a": TABLE.write_ndjson()}.items():
        path = saved(tmp_path, f"\ufeff{content}".encode(encoding), name)
        assert rows(path) == rows(path, encoding="cp1252") == ROWS


def test_an_id_repeated_in_a_later_file(tmp_path):
    paths = [saved(tmp_path, f"id,text\n{name}1,x\n{name}2,x\n", f"{name}.csv") for name in "abcd"]
    paths.append(saved(tmp_path, "id,text\nb2,x\n", "e.csv"))
    with pytest.raises(InputError, match=r"'b2' is in row 2 of .*b\.csv and again in row 1 of .*e\.csv"):
        rows(paths)


def test_a_document_past_the_limit(monkeypatch):
    limit(monkeypatch, document_bytes=10)
    for source in (["a", "é" * 6], {"text": ["a", "é" * 6]}):
        with pytest.raises(InputError, match="2 is longer than the limit"):
            rows(source)


def test_common_formats_load_no_heavy_library(tmp_path):
    TABLE.write_parquet(tmp_path / "a.parquet")
    TABLE.write_csv(tmp_path / "a.csv")
    script = (
        "import sys; from taxotopic.io import *\n"
        "for name in 'a.csv', 'a.parquet': write_table(read_documents(name), 'out' + name)\n"
        "print(sorted({'pandas', 'pyarrow', 'numba', 'rdflib', 'rich'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "[]\n"


@seeded
@given(
    texts=st.lists(st.text('ab é床,;\t"\n', max_size=8), max_size=12),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.sampled_from([24, 37, 1000]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, texts, separator, ending, quoting, block):
    expected = [(f"0{number}", text) for number, text in enumerate(texts)]
    content = io.StringIO()
    writer = csv.writer(content, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([("id", "text"), *expected])
    with pytest.MonkeyPatch.context() as patch:
        limit(patch, block_bytes=block)
        assert rows(saved(tmp_path_factory.getbasetemp(), content.getvalue())) == expected


@settings(seeded, max_examples=500)
@given(st.lists(st.lists(st.text('a,"\n', max_size=4), min_size=2, max_size=2), max_size=4))
def test_malformed_csv_is_read_as_the_csv_module_reads_it_or_refused(tmp_path_factory, cells):
    body = "".join(f"{first},{second}\n" for first, second in cells)
    path = saved(tmp_path_factory.getbasetemp(), "note,text\n" + body)
    try:
        parsed = [row for row in csv.reader(io.StringIO(body, ""), strict=True) if "".join(row).strip()]
    except csv.Error:
        parsed = [[]]
    if all(len(row) >= 2 and not "".join(row[2:]).strip() for row in parsed):
        assert [text for _, text in rows(path)] == [row[1] for row in parsed]
    else:
        with pytest.raises(InputError, match="line"):
            rows(path)


def test_a_spreadsheets_empty_rows_are_no_documents_after_pandas_either(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,flood\n,\n2,\n,\n")
    table = pd.read_csv(tmp_path / "a.csv")
    table.to_parquet(tmp_path / "a.parquet")
    for source in (tmp_path / "a.csv", table, tmp_path / "a.parquet"):
        assert pl.concat(read_documents(source)).rows() == [("1", "flood"), ("2", "")]


def test_columns_that_differ_only_in_case_are_both_named():
    table = pl.DataFrame(
        {"_id": ["x", "y"], "id": ["a", "b"], "Text": ["flood", None], "text": [None, "goal"]}
    )
    with pytest.raises(InputError, match="2 columns are named 'Text' and 'text'"):
        list(read_documents(table))
    assert next(read_documents(table, Reading(text="Text"))).rows() == [("a", "flood"), ("b", "")]
