"""Curves that a checked sample corrects."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import taxotopic as tt
from taxotopic.corpus import collection

FIGURES = "share", "low", "high"


@pytest.fixture(scope="module")
def stream(news):
    """In the second of three months, half of what reads as floods is really about tennis."""
    random, size = np.random.default_rng(0), 1500
    months, is_flood = random.integers(1, 4, size), random.random(size) < 0.6
    is_mistaken = is_flood & (months == 2) & (random.random(size) < 0.5)
    texts = np.where(is_flood, "River floods the valley", "Football club wins the league match")
    return pl.DataFrame(
        {
            "id": [f"d{row}" for row in range(size)],
            "text": [f"{text} {row}" for row, text in enumerate(texts)],
            "date": [date(2025, month, 1) for month in months],
            "month": months,
            "half": np.arange(size) % 2,
            "topic": np.where(is_mistaken, "Tennis", np.where(is_flood, "Floods", "Football")),
        }
    )


def labels(rows):
    return rows.select("id", "topic")


def true_floods(stream):
    return stream.group_by("month").agg(true=(pl.col("topic") == "Floods").mean()).sort("month")["true"]


def floods(model, stream, checked, **options):
    return model.track(stream.drop("topic"), every="month", checked=checked, **options).filter(title="Floods")


def test_intervals_hold_where_the_taggers_mistakes_change_over_time(model, stream):
    truth, plain = true_floods(stream), floods(model, stream, None)
    assert plain["low"][1] > truth[1] + 0.2
    curves = [floods(model, stream, labels(stream.sample(300, seed=seed))) for seed in range(8)]
    assert np.mean([(curve["low"] <= truth) & (truth <= curve["high"]) for curve in curves]) >= 0.9
    for curve in curves:
        assert curve["share"][1] < plain["share"][1] - 0.1 and (curve["high"] - curve["low"]).max() < 0.25
        assert curve["documents"].equals(plain["documents"])
        assert curve["popularity"].to_list() == pytest.approx(curve["share"] * curve["total"], abs=0.01)


def test_a_periods_interval_is_that_of_count_in_any_shards(model, stream, monkeypatch):
    checked = labels(stream.sample(200, seed=0))
    counted = model.count(stream.drop("topic"), by="month", checked=checked).filter(title="Floods")
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 400)
    tracked = floods(model, stream, checked)
    assert tracked.select("low", "high").to_numpy() == pytest.approx(
        counted.select("low", "high").to_numpy(), abs=1e-5
    )


def test_checking_everything_gives_the_truth_in_each_group(model, stream):
    curves = floods(model, stream, labels(stream), by="half")
    truth = pl.concat([true_floods(stream.filter(half=half)) for half in (0, 1)])
    for name in FIGURES:
        assert curves[name].to_list() == pytest.approx(truth.to_list(), abs=1e-5)


def test_labels_that_taught_the_model_do_not_flatter_it(news, stream, caplog):
    checked = stream.sample(150, seed=0)
    taught = tt.fit(["Floods", "Football", "Tennis"], news, examples=checked.select("text", "topic"))
    curve, truth = floods(taught, stream, labels(checked)), true_floods(stream)
    assert "taught the model" in caplog.text
    assert ((curve["low"] <= truth) & (truth <= curve["high"])).all()


def test_later_documents_leave_corrected_figures_alone_and_are_unchecked(model, stream, caplog):
    earlier = stream.filter(pl.col("month") < 3)
    checked = labels(earlier.sample(200, seed=0))
    before, after = floods(model, earlier, checked), floods(model, stream, checked)
    assert after[:2].select(FIGURES).to_numpy() == pytest.approx(before.select(FIGURES).to_numpy(), abs=1e-5)
    assert after.select("low", "high").row(2) == (0, 1)
    assert "No document is checked in 1 of 3 months" in caplog.text


def test_undated_documents_may_be_in_the_sample(model, stream):
    holed = stream.with_columns(date=pl.when(pl.col("half") == 0).then("date"))
    assert floods(model, holed, labels(stream))["share"].to_list() == pytest.approx(
        true_floods(stream.filter(half=0)).to_list(), abs=1e-5
    )
    with pytest.raises(tt.InputError, match="no row for measuring whose document has a date"):
        floods(model, holed, labels(stream.filter(half=1)))


def test_topics_together_get_no_larger_share_than_their_parent(model, stream):
    for seed in range(4):
        checked = labels(stream.sample(30, seed=seed))
        table = model.track(stream.drop("topic"), every="month", by="half", checked=checked)
        sport, football, tennis = (
            table.filter(title=name)["share"] for name in ("Sport", "Football", "Tennis")
        )
        assert (football + tennis <= sport + 2e-6).all()
        tops = (
            table.filter(~pl.col("topic").str.contains(">")).group_by("half", "period").agg(pl.sum("share"))
        )
        assert tops["share"].max() <= 1 + 4e-6
        assert table["share"].is_between(table["low"], table["high"]).all()


def test_a_wobble_of_a_corrected_curve_is_no_burst():
    periods = pl.date_range(pl.date(2020, 1, 1), pl.date(2025, 1, 1), "1y", eager=True)
    table = pl.DataFrame(
        {"period": periods, "popularity": [50.0, 200, 50, 50, 50, 50], "documents": [50, 50, 50, 50, 200, 50]}
    ).with_columns(topic=pl.lit("a"), title=pl.lit("A"), total=1000, rising=None)
    share = pl.col("popularity") / 1000
    peaks = [tt.events(table.with_columns(low=share - by, high=share + by))["peak"][0] for by in (0.01, 0.05)]
    assert [peak.year for peak in peaks] == [2021, 2024]
