"""`keep`, `keep_all` and `wide`."""

import json
from datetime import date, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import taxotopic as tt
from taxotopic.io import write_table

TEXTS = ["Late goal wins the football final", "The river floods the town"]
PLAIN = {"stars": [5, None], "price": [-1.5, 2.0], "zip": ["007", "120"], "paid": [True, False]}
DATED = PLAIN | {"day": [date(2025, 3, 4), None], "at": [datetime(2025, 3, 4, 5, 6), None]}
NESTED = PLAIN | {"digits": ["1", "2"], "tags": [["a"], []], "user": [{"age": 3}, {"age": 4}]}


@pytest.mark.parametrize(
    ("name", "own"),
    [("a.csv", DATED), ("a.xlsx", DATED), ("a.jsonl", NESTED), ("a.parquet", DATED | NESTED)],
)
def test_types_are_kept_also_through_a_corpus(model, name, own):
    table = pl.DataFrame({"id": ["a", "b"], "text": TEXTS} | own)
    write_table(table, name)
    tt.index(name, "corpus", keep_all=True, language="en")
    for docs in (name, "corpus"):
        assert_frame_equal(model.classify(docs, keep_all=True)[:, 7:], table.drop("id"))
        tags = model.classify(docs, keep="stars", leaf=True, top=2)
        assert tags[:, 7:].to_dict(as_series=False) == {"stars": [5, 5, None, None]}


def test_files_and_appended_shards_agree_on_a_type(model):
    for name, extra in (("a", ",n\n,1"), ("b", ",n\n,2.5"), ("c", "\n")):
        header, cell = extra.split("\n")
        Path(f"{name}.csv").write_text(f"text{header}\nfootball {name}{cell}\n")
        tt.index(f"{name}.csv", "corpus", append=True, keep_all=True, language="en")
    for docs in (["a.csv", "b.csv", "c.csv"], "corpus"):
        assert model.classify(docs, keep="n")["n"].to_list() == [1, 2.5, None]


def test_a_key_that_comes_late_is_kept(model):
    records = [{"text": "football"}] * 150 + [{"text": "floods", "late": 7}]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, records)))
    for options in ({"keep": "late"}, {"keep_all": True}):
        assert model.classify("a.jsonl", **options)["late"][-2:].to_list() == [None, 7]


def test_a_column_that_is_not_there_is_refused(model, news):
    with pytest.raises(tt.InputError, match=r"no column 'day'.*'date'"):
        model.classify(news, keep="day")
    with pytest.raises(tt.InputError, match="index"):
        model.classify(tt.Corpus.read(news, language="en"), keep="date")


def test_run_writes_odd_columns_as_inert_text(news):
    own = {"title": pl.lit("=1+1"), "user": pl.struct(age=3), "wait": pl.lit(timedelta(hours=1))}
    tt.run(["Floods"], news.drop("date").with_columns(**own), "out", keep=list(own), language="en")
    labels = pl.read_csv("out/labels.csv")
    assert labels.select("input_title", "user", "wait").row(0) == ("'=1+1", '{"age": 3}', "1:00:00")


def test_wide_has_a_column_for_each_topic_with_ancestors(model):
    wide = model.classify({"text": [*TEXTS, ""], "stars": [1, 2, 3]}, wide=True, keep="stars")
    assert wide.columns == ["id", *model.taxonomy.ids, "stars"]
    assert model.classify([], wide=True).columns == wide.columns[:-1]
    marked = [[name for name in model.taxonomy.ids if row[name]] for row in wide.iter_rows(named=True)]
    assert marked == [["Sport", "Sport > Football"], ["Environment", "Environment > Floods"], []]


def test_appended_rows_keep_the_columns_of_their_corpus(model):
    tt.index({"text": ["cup final"], "Desk": ["north"], "size": [1]}, "corpus", keep="Desk", language="en")
    tt.index({"text": ["river flood"], "desk": ["south"], "size": [2]}, "corpus", append=True)
    tt.index(["tennis match"], "corpus", append=True)
    tags = model.classify("corpus", keep_all=True)
    assert tags["Desk"].to_list() == ["north", "south", None] and "size" not in tags


def test_letter_case_makes_no_other_group(model):
    docs = {
        "text": ["cup final", "river flood", "tennis match", "wind"],
        "desk": ["High", "high", "high", "low"],
    }
    expected = model.count(docs | {"desk": ["high", "high", "high", "low"]}, by="desk")
    assert model.count(docs, by="desk").equals(expected)
