"""One table of labels, as people and their tools write it."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import taxotopic as tt
from taxotopic.corpus import Shard
from taxotopic.io import Reading
from taxotopic.labels.locating import by_id
from taxotopic.labels.reading import read_answers, read_labels
from taxotopic.labels.votes import tally
from taxotopic.tagging.calibrating import Posterior
from taxotopic.text import Analyser

TITLES = ["Sport", "Golf", "C#", "Not guilty", "Wine, beer", "Café"]
TREE = tt.Taxonomy.read({"id": list("123456"), "parent": [None, "1", *[None] * 4], "title": TITLES})


def said(source):
    rows = read_labels(source, "examples", Reading()).resolved(TREE).rows
    return [
        "-" * is_ruled_out + [*TITLES, "none"][topic]
        for topic, is_ruled_out in rows.select("topic", "is_ruled_out").iter_rows()
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (["Golf", "c#"], ["Golf", "C#"]),
        ([2, 3], ["Golf", "C#"]),
        ('["Golf", "Caf\\u00e9"]', ["Golf", "Café"]),
        ('{"choices": ["Golf", "Wine, beer"]}', ["Golf", "Wine, beer"]),
        ("['Golf', 'not Café']", ["Golf", "-Café"]),
        ("[2.0, 3]", ["Golf", "C#"]),
        ("Golf#Café", ["Golf", "Café"]),
        ("C#; Wine, beer;", ["C#", "Wine, beer"]),
        ("Sport > Golf", ["Golf"]),
        ("1.0", ["Sport"]),
        ("None", ["none"]),
        ("NOT golf; -Café", ["-Golf", "-Café"]),
        ("not guilty", ["Not guilty"]),
        ("not not guilty", ["-Not guilty"]),
    ],
)
def test_a_cell(cell, expected):
    assert said([{"text": "words", "label": cell}]) == expected


def test_blank_labels_are_counted(caplog):
    Path("a.jsonl").write_text(
        "".join(f'{{"id": 1, "label": {cell}}}\n' for cell in ("[]", '["Golf"]', "null"))
    )
    assert said("a.jsonl") == ["Golf"]
    assert "2 of 3 rows have no topic" in caplog.text


@pytest.mark.parametrize("cell", ["Gulf", "not Gulf", "Café#Gulf", "Café; Gulf"])
def test_an_unknown_topic_gets_its_row_and_the_nearest_name(cell):
    with pytest.raises(tt.InputError, match=r"row 3: .*'Gulf'.*Golf"):
        said({"id": [1, 2, 3], "topic": ["Golf", None, cell]})


def test_an_unknown_id_gets_its_row_and_the_nearest_ids(fit):
    with pytest.raises(tt.InputError, match=r"row 2: .*'n0238'. Did you mean 'n238'"):
        fit(examples={"id": ["n001", "n0238"], "topic": ["Tennis"] * 2})


def test_votes_are_counted_and_disputes_reported(caplog):
    cells = ["Golf", "Golf", "Café", "Golf", "not Sport", "none", "none", "C#", "Golf; Café"]
    labels = read_labels({"id": list("aaabbcccd"), "topic": cells}, "examples", Reading()).resolved(TREE)
    votes = tally(labels, labels.rows["id"], TREE)
    assert votes.weights.toarray().tolist() == [
        [0, 2, 0, 0, 0, 1],
        [-1, *[0] * 5],
        [0] * 6,
        [0, 1, 0, 0, 0, 1],
    ]
    assert votes.is_none.tolist() == [False, False, True, False]
    assert "3 documents disagree (row 1, row 2, row 3; row 4, row 5; row 6, row 7, row 8)" in caplog.text


def test_examples_are_obeyed(fit, model, news, caplog):
    sure = model.classify(news).filter(title="Football").sort("score")["id"][-3:].to_list()
    rows = [
        ("n001", None, "Tennis"),
        ("n001", None, "Tennis; Floods"),
        ("gone", news["text"][1].upper(), "Airlines"),
        (sure[0], "Another text altogether", "none"),
        (sure[1], None, "not Sport"),
        (sure[2], None, "Football; Floods"),
        (None, "Half a smile \ud83d at the clinic", "Hospitals"),
    ]
    taught = fit(examples=[dict(zip(("id", "text", "topic"), row, strict=True)) for row in rows])
    titles = dict(taught.classify(news).select("id", "title").iter_rows())
    assert [titles[name] for name in ("n001", "n002", sure[0], sure[2])] == [
        "Tennis",
        "Airlines",
        None,
        "Football",
    ]
    assert "such as row 4, the text is not that of the document" in caplog.text
    for leaf in (False, True):
        tags = taught.classify(news.filter(id=sure[1]), leaf=leaf, top=8)
        assert not tags["path"].str.starts_with("Sport").any()


def test_a_title_is_read_as_in_the_documents_and_corrects_that_text_alone(fit, news):
    docs = news.select("id", Subject=pl.lit("Newsflash"), Body="text")
    taught = fit(docs, examples=docs[2].drop("id").with_columns(label=pl.lit("Floods")))
    taught.save("model")
    assert tt.classify("model", docs[2]).select("title", "score").row(0) == ("Floods", 1)
    longer = docs[2].with_columns(pl.col("Body") + " qzx")
    assert tt.classify("model", longer)["score"][0] != 1


def test_ids_that_pandas_made_decimal_are_found(fit, news):
    Path("a.csv").write_text("id,topic\n3.0,Floods\n,\n")
    assert fit(news["text"], examples="a.csv").classify(news["text"][2:3])["title"][0] == "Floods"


def test_with_several_tags_an_example_gets_all_its_topics_and_exclusions_leave_the_rest(fit):
    texts = ["Floods stop the tennis", "Football on the airline's screens"]
    fitted = fit(examples={"text": texts, "topic": ["Floods; Tennis", "not Sport"]}).handle.fitted
    ((batch, read),) = fitted.each_block(
        lambda *both: both, Shard(pl.DataFrame({"text": texts}), fitted.analyser)
    )
    number = fitted.tree.titles.index
    topics = np.array([[number("Football"), number("Airlines")]] * 2)
    given = Posterior(topics, np.full((2, 2), 0.8), np.ones(2), np.zeros((2, 2)))
    found = fitted.corrections.applied(given, batch, read, fitted.tree, False, multi=True)
    assert found.topics.tolist() == [[number("Floods"), number("Tennis")], [number("Airlines"), -1]]
    assert found.chances.tolist() == [[1, 1], [0.8, 0]]


def test_several_unknown_topics_are_named_at_once():
    with pytest.raises(tt.InputError, match=r"row 1: .*'Gulf'.* Also row 3: .*'Spurt'"):
        said([("a", "Gulf"), ("b", "Golf"), ("c", "Spurt"), ("d", "Gulf")])


def placed(labels, texts, ids=None):
    documents = pl.DataFrame({"id": ids or [str(row + 1) for row in range(len(texts))], "text": texts})
    labels = read_answers(labels, "examples", Reading(), TREE)
    return by_id(labels, [Shard(documents, Analyser())]).rows.select("document", "text").rows()


def test_row_numbers_give_way_to_texts_once_the_documents_have_moved():
    texts = ["a long putt", "a long putt and a birdie", "red wine", "red wine", "strong coffee", "a verdict"]
    sheet = {"id": list("123456"), "text": texts, "topic": ["Golf"] * 6}
    assert placed(sheet, texts) == list(enumerate(texts))
    assert placed(sheet, texts[::-1]) == list(zip([5, 4, 2, 3, 1, 0], texts, strict=True))
    assert placed(sheet, texts[1:]) == list(zip([None, 0, 2, 1, 3, 4], texts, strict=True))


def test_an_id_of_the_users_own_wins_over_the_text():
    sheet = {"id": ["b"], "text": ["a long putt"], "topic": ["Golf"]}
    assert placed(sheet, ["a long putt", "red wine"], ["a", "b"]) == [(1, "red wine")]


def test_several_files_are_one_table_that_names_its_rows_by_file():
    Path("one.csv").write_text("id,topic,for\n1,Golf,teaching\n2,,teaching\n")
    Path("two.csv").write_text("topic;id;for\nCafé;3;teaching\n", "utf-8")
    texts = ["a long putt", "red wine", "strong coffee"]
    assert placed(["one.csv", Path("two.csv")], texts) == [(0, "a long putt"), (2, "strong coffee")]
    assert read_answers(["one.csv", "two.csv"], "examples", Reading(), TREE).is_drawn
    with pytest.raises(tt.InputError, match=r"row 1 of two\.csv: no document has the id '3'"):
        placed(["one.csv", "two.csv"], texts[:2])


def test_a_pair_with_an_integer_names_a_document_and_a_series_is_no_table():
    assert placed([(2, "Golf"), ("a verdict", "C#")], ["red wine", "a putt"]) == [
        (1, "a putt"),
        (None, "a verdict"),
    ]
    with pytest.raises(tt.InputError, match="is not a table"):
        said(pd.Series(["Golf"]))


def test_a_series_keeps_the_ids_of_its_index(model):
    frame = pd.DataFrame({"id": [7, 3], "body": ["Late goal wins the cup", "The river floods the town"]})
    assert model.classify(frame.set_index("id")["body"])["id"].to_list() == ["7", "3"]
    assert model.classify(frame["body"])["id"].to_list() == ["1", "2"]


def test_a_topic_that_a_sample_never_names_is_pointed_out(model, news, caplog):
    tags = model.classify(news).select("id", pl.col("topic").fill_null("none"))
    model.count(news, checked=tags)
    assert "never names" not in caplog.text
    model.count(news, checked=tags.with_columns(pl.col("topic").replace("Sport > Tennis", "Sport")))
    assert "never names 'Tennis'" in caplog.text
