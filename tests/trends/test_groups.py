"""Trends by group, and the differences between groups."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control, fisher_exact

import taxotopic as tt
from taxotopic.corpus import collection
from taxotopic.trends.differences import differences

FLOOD = date(2025, 3, 24)


@pytest.fixture(scope="module")
def regions(news):
    """The north has all of the flood week's stories of floods. A few documents have no region."""
    is_flood = pl.col("text").str.contains("(?i)flood|river") & (pl.col("date").dt.truncate("1w") == FLOOD)
    others = pl.Series((["south"] * 8 + ["north", None]) * len(news))[: len(news)]
    return news.with_columns(region=pl.when(is_flood).then(pl.lit("north")).otherwise(others))


@pytest.fixture(scope="module")
def grouped(model, regions):
    return model.track(regions, by="region")


def test_groups_add_up_to_the_whole_and_to_what_count_gives(model, regions, grouped, weekly):
    assert grouped.columns == ["region", *weekly.columns, "differs"]
    sums = grouped.group_by("period", "topic", maintain_order=True).agg(
        pl.sum("documents", "total", "popularity")
    )
    assert sums.drop("popularity").equals(weekly.select("period", "topic", "documents", "total"))
    assert sums["popularity"].to_list() == pytest.approx(weekly["popularity"].to_list(), abs=0.003)
    by_group = grouped.group_by("region", "topic", maintain_order=True).agg(pl.sum("documents"))
    assert by_group.equals(model.count(regions, by="region").select(by_group.columns))


def test_stray_spaces_make_no_group(model, regions, grouped):
    spaces = pl.Series(["", " ", "\xa0"] * len(regions))[: len(regions)]
    untidy = regions.with_columns(pl.col("region").fill_null("") + spaces)
    assert model.track(untidy, by="region").equals(grouped)
    assert model.count(untidy, by="region").equals(model.count(regions, by="region"))


def test_only_the_real_difference_is_marked(grouped):
    marked = grouped.drop_nulls("differs")
    assert set(marked["period"]) == {FLOOD}
    assert dict(marked.filter(title="Floods").select("region", "differs").rows()) == {
        "north": "higher",
        "south": "lower",
    }


def test_a_group_has_its_own_words(grouped):
    words = dict(grouped.filter(title="Floods", period=FLOOD).select("region", "words").rows())
    assert "river" in words["north"] and words["south"] is None


def test_shards_and_a_stored_corpus_change_nothing(model, regions, grouped, monkeypatch, tmp_path):
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 20)  # So many that they go to a temporary folder.
    assert model.track(regions, by="region").equals(grouped)
    tt.index(regions, tmp_path, keep="region")
    assert model.track(tmp_path, by="region").equals(grouped)


def test_the_marks_are_fishers_test_under_benjamini_and_hochbergs_rule():
    random = np.random.default_rng(0)
    totals = random.integers(20, 200, (3, 6))
    rates = 0.2 + 0.15 * (random.random((3, 6, 4)) < 0.2)
    counts = random.binomial(totals[..., None], rates)
    tails = np.zeros((2, *counts.shape))
    for group, period, topic in np.ndindex(counts.shape):
        own, rest = (
            counts[group, period, topic],
            counts[:, period, topic].sum() - counts[group, period, topic],
        )
        size = totals[group, period]
        table = [[own, size - own], [rest, totals[:, period].sum() - size - rest]]
        tails[:, group, period, topic] = [fisher_exact(table, side).pvalue for side in ("less", "greater")]
    passes = false_discovery_control((2 * tails.min(axis=0)).clip(max=1), axis=None) <= 0.05
    expected = passes.reshape(counts.shape) * (2 * tails.argmin(axis=0) - 1)
    found = differences(list(map(csr_array, counts)), list(totals))
    assert expected.any() and np.array_equal([signs.toarray() for signs in found], expected)


def test_groups_that_differ_by_chance_alone_are_seldom_marked():
    random, totals = np.random.default_rng(0), np.full((4, 50), 300)
    tables = (random.binomial(totals[..., None], np.geomspace(0.002, 0.4, 20)) for _ in range(20))
    marked = [
        sum(s.count_nonzero() for s in differences(list(map(csr_array, t)), list(totals))) for t in tables
    ]
    assert np.count_nonzero(marked) <= 2


@pytest.mark.parametrize("name", ["region", "share", "peak"])
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_each_group_has_its_own_events(model, regions, tmp_path, name, suffix):
    path = tmp_path / f"trends.{suffix}"
    model.track(regions.rename({"region": name}), by=name, output=path)
    events = tt.events(path)
    assert events.columns[0].endswith(name)
    assert events.filter(title="Airlines").to_series(0).to_list() == ["south"]


def test_groups_without_their_column_are_refused(grouped):
    with pytest.raises(tt.InputError, match="several rows"):
        tt.events(grouped.drop("region"))


def test_groups_are_evaluated_as_their_sum(grouped, weekly):
    gold = weekly.select("period", "topic", "popularity")
    assert tt.evaluate("trends", grouped, gold).measures["value"].max() < 0.01


@pytest.mark.parametrize("group", ["north", "south", ""])
def test_the_documents_behind_a_groups_point(model, regions, grouped, group):
    behind = model.documents(regions, topic="Environment", period=FLOOD, by="region", group=group)
    point = grouped.filter(pl.col("region").fill_null("") == group, title="Environment", period=FLOOD)
    assert len(behind) == point["documents"].item()
    assert set(regions.join(behind, "id")["region"].fill_null("")) <= {group}


def test_wrong_groups_are_named(model, regions):
    with pytest.raises(tt.InputError, match="no group 'west'"):
        model.documents(regions, topic="Floods", period=FLOOD, by="region", group="west")
    with pytest.raises(tt.InputError, match="no column 'county'"):
        model.track(regions, by="county")
    with pytest.raises(tt.InputError, match="limit"):
        model.track(pl.DataFrame({"text": "Floods", "date": FLOOD, "user": range(1001)}), by="user")
