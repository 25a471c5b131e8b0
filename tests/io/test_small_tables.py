import csv

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxotopic import InputError
from taxotopic.io import read_queries, read_table


def test_columns_come_back_under_the_given_names(tmp_path):
    (tmp_path / "a.csv").write_text("Corrections;\n\nTOPIC;Text;other\n Sport ;goal;1\n;;\n007;;2\n")
    table = read_table(tmp_path / "a.csv", required=["text", "topic"], optional=["year"])
    assert table.to_dict(as_series=False) == {"text": ["goal", None], "topic": ["Sport", "007"]}


def test_lists_stay_lists_and_numbers_become_text():
    records = pd.DataFrame({"Co-authors": [["A", "B"], None], "Year": [1999, None]})
    assert read_table(records, required=["coauthors", "year"]).rows() == [(["A", "B"], "1999"), ([], None)]
    assert read_table([("goal", "Sport")], required=["text", "topic"]).rows() == [("goal", "Sport")]
    with pytest.raises(InputError, match="name; the columns are 'Co-authors', 'Year'"):
        read_table(records, required=["name"])


@pytest.mark.parametrize(
    "content",
    [
        '1\t"oil" price\n2\ttitle\n',
        '\ufeff1\t"""oil"" price"\r\n\r\n2\ttitle',
        'QID\tQuery\n1\t"oil" price\n2\ttitle\n',
        'Queries\nid;text\n1;"""oil"" price"\n2;title\n',
        '1;"oil" price\n2;title\n',
        'Test queries, March\t\n\n1\t"oil" price\n2\ttitle\n',
        'Query\n1\t"oil" price\n2\ttitle\n',
        'My queries\n1;"oil" price\n2;title\n',
        '"oil" price\ntitle\n',
        '{"_id": 1, "text": "\\"oil\\" price"}\n{"_id": 2, "text": "title"}\n',
    ],
)
def test_every_spelling_of_queries(tmp_path, content):
    (tmp_path / "q.txt").write_bytes(content.encode())
    assert read_queries(tmp_path / "q.txt").rows() == [("1", '"oil" price'), ("2", "title")]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("q1;oil price\nq2;cup final\n", [("q1", "oil price"), ("q2", "cup final")]),
        ('"T-1","oil, gas"\n"T-2","cup"\n', [("T-1", "oil, gas"), ("T-2", "cup")]),
        ("B12, vegans\nB6, dose\n", [("1", "B12, vegans"), ("2", "B6, dose")]),
    ],
)
def test_lettered_ids_are_not_read_as_words(tmp_path, content, rows):
    (tmp_path / "q.tsv").write_text(content)
    assert read_queries(tmp_path / "q.tsv").rows() == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\ta\n2 b\n", "line 2"),
        ("q1 a\nq2\tb\nq3\tc\n", "line 1"),
        ("oil prices\nrates\tbanks\n", "line 1"),
        ("1 a\n2 b\n", "no tab"),
        ("1\ta\tnote\n2\tb\tnote\n", "more than two columns"),
        ("1\ta\n1\tb\n", "the id '1'"),
        ("\n", "no queries"),
    ],
)
def test_faults_in_queries(tmp_path, content, message):
    (tmp_path / "q.tsv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_queries(tmp_path / "q.tsv")


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    texts=st.lists(st.from_regex(r'[a-zé][a-z ,;"é]{0,12}[a-z"]', fullmatch=True), min_size=1, max_size=5),
    separator=st.sampled_from("\t,;"),
    prefix=st.sampled_from(["", "q", "T-"]),
    has_header=st.booleans(),
)
def test_queries_that_a_spreadsheet_saved_read_back(tmp_path_factory, texts, separator, prefix, has_header):
    rows = [(f"{prefix}{number}", text) for number, text in enumerate(texts, 1)]
    path = tmp_path_factory.mktemp("queries") / "q.csv"
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "query")] * has_header + rows)
    assert read_queries(path).rows() == rows
