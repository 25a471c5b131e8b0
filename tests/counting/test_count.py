"""`count`, on a corpus in which the tagger takes every text about sailing for one about floods."""

import random

import polars as pl
import pytest

import taxotopic as tt

WORDS = {
    "Weather > Flood": "flood river rain levee rescue sandbags waters boats",
    "Sport > Tennis": "tennis racket serve volley umpire deuce backhand clay",
    "none": "flood river rain waters boats levee regatta",
}
TOPICS = ["Weather > Flood", "Sport > Tennis", "Sport > Curling"]
_draw = random.Random(0)
DOCS = pl.DataFrame(
    {"id": f"d{row}", "text": f"{' '.join(_draw.sample(WORDS[topic].split(), 5))} no{row}", "topic": topic}
    | {"year": [2024, 2025, None][row % 3]}
    for row, topic in enumerate(_draw.sample([*WORDS] * 200, 600))
)
SAMPLE = DOCS[:150].select("id", "topic")


def fit(**options):
    return tt.fit(TOPICS, DOCS, language="en", threads=1, **options)


@pytest.fixture(scope="module")
def model():
    return fit()


def floods(model, **options):
    return model.count(DOCS, **options).filter(title="Flood").select("share", "low", "high").row(0)


def test_unchecked_shares_are_the_tags_and_say_so(model, caplog):
    table, wide = model.count(DOCS), model.classify(DOCS, wide=True).drop("id")
    assert table.columns == ["topic", "title", "documents", "share", "low", "high"]
    assert table["documents"].to_list() == list(wide.sum().row(0))
    assert table["share"].to_list() == pytest.approx(list(wide.mean().row(0)), abs=1e-6)
    assert table["low"].count() == 0 and "unchecked" in caplog.text and "--size 242" in caplog.text


@pytest.mark.parametrize("key", ["id", "text"])
def test_a_checked_sample_corrects_the_shares(model, key):
    plain, table = model.count(DOCS), model.count(DOCS, checked=DOCS[:150].select(key, "topic"))
    assert table["documents"].equals(plain["documents"]) and plain["share"][0] > 0.4
    for truth, (low, high) in zip([1 / 3] * 4 + [0], table.select("low", "high").rows(), strict=True):
        assert low <= truth < high < low + 0.16


def test_groups_keep_their_type_and_get_their_own_intervals(model, monkeypatch, caplog):
    checked = DOCS[:150].drop_nulls("year")
    table = model.count(DOCS, by="year", checked=checked)
    rows = table.filter(title="Flood")
    assert table.columns[0] == "year" and rows["year"].to_list() == [2024, 2025, None]
    alone = model.count(DOCS.filter(year=2025), checked=checked.filter(year=2025))
    assert table.filter(year=2025).drop("year").equals(alone)
    assert rows.row(2)[-2:] == (0, 1) and "1 of 3 groups" in caplog.text
    monkeypatch.setattr("taxotopic.corpus.collection.SHARD_DOCUMENTS", 130)
    assert model.count(DOCS, by="year", checked=checked).equals(table)


def test_rows_chosen_for_teaching_are_no_sample(model):
    hard = DOCS[150:].filter(topic="none").select("id", "topic", pl.lit("teaching").alias("for"))
    assert floods(model, checked=pl.concat([SAMPLE, hard], how="diagonal")) == floods(model, checked=SAMPLE)
    assert floods(model, checked=hard)[1:] == (0, 1)


@pytest.mark.parametrize("purpose", [None, "measuring"])
def test_teaching_the_samples_mistakes_does_not_flatter(purpose, caplog):
    taught = fit(examples=SAMPLE.filter(topic="none"))
    _, low, high = floods(taught, checked=SAMPLE.with_columns(pl.lit(purpose).alias("for")))
    assert low < 1 / 3 < high and "taught the model" in caplog.text
    assert high - low < (0.16 if purpose else 0.5)


def test_examples_are_counted_by_their_labels_and_are_no_sample():
    examples = DOCS.filter(topic="none")[:150].select("id", "topic")
    taught = fit(examples=examples)
    assert floods(taught, checked=examples)[1:] == (0, 0.75)
    share, low, high = floods(taught, checked=DOCS[450:].select("id", "topic").join(examples, "id", "anti"))
    assert low < share < high <= 0.75


def test_mere_exclusions_widen_the_intervals(model):
    vague = SAMPLE.with_columns(pl.col("topic").replace("none", "not Weather"))
    table = model.count(DOCS, checked=vague)
    assert table.filter(title="Curling")["high"][0] > 0.3
    assert floods(model, checked=vague) == pytest.approx(floods(model, checked=SAMPLE), abs=0.02)


def test_skipped_rows_of_a_random_sample_are_pointed_out(model, caplog):
    sheet = {"id": ["d1", "d2", "d3"], "for": ["measuring"] * 3}
    model.count(DOCS, checked=sheet | {"topic": ["none", "none", None]})
    assert "skipped" not in caplog.text
    model.count(DOCS, checked=sheet | {"topic": ["none", None, "none"]})
    assert "skipped" in caplog.text


def test_copies_of_a_text_are_drawn_one_by_one(model):
    table = model.count(["tennis serve"] * 3 + ["flood"], checked=[("Tennis, serve", "Tennis")] * 2)
    assert table.filter(title="Tennis")["low"][0] == 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "month"}, "no column 'month'"),
        ({"margin": 5}, "0.05"),
        ({"checked": [("lemon cake", "none")]}, "row 1: no document has the text"),
        ({"checked": {"id": ["d1"], "topic": ["none"], "for": ["fun"]}}, "row 1 is for 'fun'"),
    ],
)
def test_bad_input(model, options, message):
    with pytest.raises(tt.InputError, match=message):
        model.count(DOCS, **options)


def test_topics_together_get_no_larger_share_than_their_parent(model):
    generator = random.Random(1)
    for size in range(4, 40, 3):
        answers = [generator.choice([*TOPICS, *TOPICS, "none"]) for _ in range(size)]
        table = model.count(DOCS, checked=DOCS[:size].select("id", topic=pl.Series(answers)))
        shares = dict(table.select("title", "share").iter_rows())
        assert shares["Flood"] <= shares["Weather"] and shares["Weather"] + shares["Sport"] <= 1 + 2e-6
        assert shares["Tennis"] + shares["Curling"] <= shares["Sport"] + 2e-6
        assert table["share"].is_between(table["low"], table["high"]).all()


@pytest.mark.parametrize("is_taught", [False, True])
def test_topics_that_share_documents_may_exceed_their_parent(model, is_taught):
    both = DOCS.select("id", pl.col("topic").replace("Sport > Tennis", "Tennis; Curling"))
    if is_taught:
        table = fit(examples=both.filter(topic="Tennis; Curling")).count(
            DOCS, checked=both.filter(topic="none")
        )
    else:
        table = model.count(DOCS, checked=both[:300])
    assert table["share"][2:].to_list() == pytest.approx([1 / 3] * 3, abs=0.03)
