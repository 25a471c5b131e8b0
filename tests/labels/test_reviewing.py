"""`review`, its way back through a spreadsheet, and `compare`."""

from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest

import taxotopic as tt
from taxotopic._linalg.dense import unit
from taxotopic.models.sheets import for_teaching


def test_teaching_takes_doubtful_new_texts_of_many_topics(fit, model, news):
    twice = pl.concat([news, news.with_columns(pl.col("id") + "b")])
    sheet = model.review(twice, size=24)
    assert sheet.columns == ["id", "text", "suggested", "score", "evidence", "topic", "for"]
    assert sheet["text"].n_unique() == 24 and sheet["topic"].count() == 0
    leaves = model.classify(news, leaf=True)
    chosen = leaves.filter(pl.col("id").is_in(sheet["id"].implode()))
    assert chosen["score"].mean() < leaves["score"].mean() and chosen["topic"].n_unique() >= 6
    taught = fit(examples=sheet.with_columns(topic=pl.lit("not Tennis")))
    assert not set(taught.review(twice, size=500)["text"]) & set(sheet["text"])


def test_teaching_takes_one_of_each_group_of_like_documents_the_largest_first():
    groups = np.repeat([0, 1, 2], [10, 40, 20])
    vectors = unit(np.eye(8, dtype=np.float32)[groups] + np.random.default_rng(0).normal(0, 0.05, (70, 8)))
    doubts = np.where(groups == 0, 0.6, 0.5)
    offer = pl.DataFrame(
        {"id": groups, "key": range(70), "doubt": doubts, "priority": doubts, "vector": vectors}
    )
    offer = offer.with_columns(text=pl.lit("A text"), suggested=None, score=None, evidence=None)
    assert for_teaching([offer[:30], offer[30:]], 3)["id"].to_list() == ["1", "2", "0"]


def test_measuring_is_random_and_does_not_lead(model, news):
    sheet = model.review(news, size=60, for_="measuring")
    assert sheet["id"].n_unique() == 60 and not sheet["id"].is_sorted()
    assert sheet["score"].count() == sheet["evidence"].count() == 0
    assert all(
        names == sorted(names) and len(names) == 3 for names in sheet["suggested"].str.split("; ").to_list()
    )
    assert sheet[:9].equals(model.review(news, size=9, for_="measuring"))
    assert not sheet.equals(model.review(news, size=60, for_="measuring", seed=1))


def test_a_workbook_has_a_drop_down_and_no_formula(model):
    model.review(["=1+1 football", "floods " * 9000], output="sheet.xlsx")
    with ZipFile("sheet.xlsx") as book:
        sheet, choices = (book.read(f"xl/worksheets/sheet{number}.xml").decode() for number in (1, 2))
    assert "Choices1!$A$1:$A$13" in sheet and "<f>" not in sheet and "=1+1" in sheet
    assert "Wind power" in choices
    with pytest.raises(tt.InputError, match="no row with a topic"):
        model.count(["football"], checked="sheet.xlsx")


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_comes_back_from_a_spreadsheet(fit, model, news, name):
    docs = news.with_columns(id=pl.col("id").str.replace("n", "0"), text="-" + pl.col("text"))
    sheet = model.review(docs, size=5, for_="measuring", output=name)
    filled = {"id": pl.col("id").cast(int), "topic": pl.Series(["Tennis", "Tennis", "none", None, None])}
    if name == "sheet.csv":  # As Excel saves it in much of Europe, with the ids' zeros lost.
        saved = pl.read_csv(name, infer_schema=False).with_columns(**filled)
        saved.write_csv(name, separator=";", include_bom=True, line_terminator="\r\n")
    else:
        sheet.with_columns(**filled).write_excel(name)
    tags = fit(docs, examples=name).classify(sheet[:3].select("text"))
    assert tags["title"].to_list() == ["Tennis", "Tennis", None]
    assert model.count(docs, checked=name).filter(title="Tennis")["share"][0] > 0.3


def test_compare_agrees_with_the_two_sets_of_tags(model, news):
    other = tt.fit(["Games > Football", "Games > Golf", "Floods", "Health"], news, language="en")
    rows = {row[1]: row[2:] for row in tt.compare(model, other, news).rows()}
    assert len(rows) == 14 and list(rows)[:3] == ["Games", "Football", "Golf"]
    for title, found in rows.items():
        old, new = (
            set(each.classify(news).filter(pl.col("path").str.contains(title))["id"])
            for each in (model, other)
        )
        assert found == (len(old), len(new), len(new - old), len(old - new))
