"""Popularity, words and events."""

import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.stats import binomtest

import taxotopic as tt
from taxotopic.corpus import collection
from taxotopic.tagging.tree import Tree
from taxotopic.trends import examples, sizes, spill, tracking
from taxotopic.trends.years import by_year

FLOOD, STRIKE, NEXT = date(2025, 3, 24), date(2025, 4, 14), date(2025, 4, 28)
METHODS = ["default", "thesis"]


def words_in(cell):
    return set(re.findall(r"\w+", (cell or "").lower()))


@pytest.mark.parametrize("method", METHODS)
def test_the_bursts_peak_in_their_weeks(model, news, method):
    peaks = dict(model.track(news, method=method).sort("share").select("title", "period").rows())
    assert (peaks["Floods"], peaks["Airlines"]) == (FLOOD, STRIKE)


def test_popularity_is_near_the_number_of_tagged_documents(model, news, weekly):
    titles = model.classify(news)["title"]
    for title in ("Floods", "Airlines", "Football"):
        assert weekly.filter(title=title)["popularity"].sum() == pytest.approx(
            (titles == title).sum(), rel=0.3
        )


@pytest.mark.parametrize("multi", [False, True])
def test_documents_are_exactly_those_that_count_gives(model, news, multi):
    model = tt.fit(model.taxonomy, news, multi=True) if multi else model
    weeks = news.with_columns(week=pl.col("date").dt.truncate("1w"))
    tracked, counted = model.track(news), model.count(weeks, by="week")
    assert tracked.select("period", "topic", "documents").rows() == (
        counted.select("week", "topic", "documents").rows()
    )
    assert (tracked["popularity"] <= tracked["total"]).all()
    assert tracked["popularity"].sum() == pytest.approx(tracked["documents"].sum(), rel=0.2)


def test_a_cell_keeps_a_bounded_sample_however_its_documents_are_cut_up():
    keys = examples.keys_of(pl.Series([str(row) for row in range(1000)]))
    rows = pl.DataFrame({"slice": 0, "topic": 1, "key": keys, "score": range(1000), "weight": 1.0})
    whole = examples.thinned(rows, 20)
    assert examples.merged((examples.thinned(part, 20) for part in rows.iter_slices(70)), 20).equals(whole)
    assert whole["weight"].to_list()[:20] == [50] * 20 and whole["weight"].sum() == 1000
    assert len(whole) <= 26 and whole["score"].max() == 999


def test_a_large_shard_is_taken_in_pieces_with_the_same_result(model, news, monkeypatch):
    checked = news[::3].select("id", topic=pl.lit("Floods"))
    whole = model.track(news, checked=checked)
    monkeypatch.setattr(tracking, "TRACKING", replace(tracking.TRACKING, judged_at_once=50))
    assert model.track(news, checked=checked).equals(whole)


def test_many_unlikely_documents_do_not_add_up_to_a_trend(model):
    size, count = 1000, len(model.taxonomy)
    guesses = pl.DataFrame({"topics": np.zeros((size, 1), np.int32), "odds": np.full((size, 1), 0.1)})
    guesses = guesses.with_columns(none=0.9, matches=np.zeros((size, 1)), period=FLOOD)
    nothing = np.zeros(size, int), csr_array((1, count)), np.array([1])
    assert sizes.memberships(guesses, *nothing, model.handle.fitted).sum() < 1


def test_a_catch_all_keeps_its_documents(news):
    trends = tt.fit(["Floods", "Football", "Other"], news).track(news).filter(title="Other")
    assert trends["documents"].sum() > 100
    assert trends["popularity"].sum() == pytest.approx(trends["documents"].sum(), rel=0.15)


def test_the_date_chooses_between_titles_with_years_and_takes_nothing_else():
    titles = ["2020 storms", "2021–present storms", "2030 climate targets", "Floods"]
    tree = Tree(tt.Taxonomy.read(titles))
    topics = tree.number_of[np.array([[0, 1], [0, 1], [2, 3]])]
    days = pl.Series([date(2020, 5, 1), date(2024, 5, 1), date(2024, 5, 1)])
    found = by_year(np.full((3, 2), 0.5), topics, days, tree)
    assert found == pytest.approx(np.array([[30, 1], [1, 30], [15.5, 15.5]]) / 31)


def test_the_thesis_leaves_a_leaf_its_words_under_ancestors_with_the_same_examples():
    random = np.random.default_rng(0)
    stories = {"Colorado wildfire": "smoke evacuated", "Alberta flood": "river levee"}
    texts = [
        f"{title} {words} " + " ".join(f"w{number}" for number in random.integers(0, 5000, 3))
        for title, words in stories.items()
        for _ in range(60)
    ]
    chatter = [" ".join(f"w{number}" for number in random.integers(0, 5000, 20)) for _ in range(1000)]
    table = pl.DataFrame({"text": texts + chatter, "date": [FLOOD] * 60 + [STRIKE] * 1060})
    paths = ["Natural > Climate > Wildfire > Colorado wildfire", "Natural > Water > Flood > Alberta flood"]
    trends = tt.fit(paths, table, method="thesis").track(table, method="thesis")
    curve = trends.filter(title="Colorado wildfire")["popularity"]
    assert curve[0] > 1 and curve[0] > 5 * curve[-1]


def test_a_topic_includes_its_descendants_and_no_more_than_the_total(weekly):
    tops = weekly.filter(~pl.col("topic").str.contains(" > "))
    for top in tops.iter_rows(named=True):
        children = weekly.filter(pl.col("topic").str.starts_with(f"{top['topic']} > "), period=top["period"])
        assert top["popularity"] >= children["popularity"].sum() - 0.005
    assert tops.group_by("period").agg(pl.col("share").sum())["share"].max() <= 1.0001


def test_shares_have_wilsons_interval(weekly):
    for row in weekly.iter_rows(named=True):
        interval = binomtest(round(row["popularity"]), row["total"]).proportion_ci(method="wilson")
        assert row["share"] == pytest.approx(row["popularity"] / row["total"], abs=1e-4)
        assert (row["low"], row["high"]) == pytest.approx(interval, abs=1 / row["total"])


def test_a_chart_shows_shares_not_counts(model, news):
    twice = pl.concat([news, news.filter(pl.col("date") >= STRIKE)]).drop("id")
    chart = model.chart(twice, every="week").to_json()
    assert '"field": "share"' in chart and '"field": "popularity"' not in chart


def test_the_order_of_the_documents_does_not_matter(model, news, weekly):
    shuffled = model.track(news.sample(fraction=1, shuffle=True, seed=1))
    assert shuffled["popularity"].to_list() == pytest.approx(weekly["popularity"].to_list(), abs=0.002)
    assert shuffled.select("period", "total", "words").equals(weekly.select("period", "total", "words"))


@pytest.mark.parametrize("method", METHODS)
def test_spilling_to_disk_changes_nothing_and_leaves_nothing(model, news, monkeypatch, tmp_path, method):
    shuffled, spilt = news.sample(fraction=1, shuffle=True, seed=1), []
    expected, close = model.track(shuffled, method=method), spill.Spill.close
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 50)
    monkeypatch.setattr(spill, "_BYTES_IN_MEMORY", 10_000)
    monkeypatch.setattr(spill.Spill, "close", lambda held: (spilt.extend(tmp_path.glob("*/*")), close(held)))
    assert model.track(shuffled, method=method).equals(expected)
    assert spilt and not list(tmp_path.iterdir())


@pytest.mark.parametrize("window", [3, 1000])
def test_a_window_averages_each_period_with_those_before(model, news, weekly, window):
    smooth, plain = model.track(news, window=window).filter(title="Floods"), weekly.filter(title="Floods")
    for column in ("popularity", "total"):
        means = [plain[column][max(0, last - window) : last].mean() for last in range(1, len(plain) + 1)]
        assert smooth[column].to_list() == pytest.approx(means, abs=0.002)
    assert smooth["share"].to_list() == pytest.approx(
        (smooth["popularity"] / smooth["total"]).to_list(), abs=1e-3
    )


def test_equation_6_5_adds_up_mixing_weights_from_a_period_onwards(model, news):
    plain, summed = (
        model.track(news, method="thesis", window=window).filter(title="Floods")["popularity"]
        for window in (1, 3)
    )
    assert summed.to_list() == pytest.approx(
        [plain[first : first + 3].sum() for first in range(8)], abs=0.005
    )


def test_equation_6_5_counts_the_share_of_a_document_that_is_about_the_topic():
    subjects = {"flood": "river rain levee rescue mud", "opera": "soprano aria tenor chorus duet"}
    # A real vocabulary's size, or β would not keep each document's private topic from taking all of it.
    others = [" ".join(f"word{number}x{place}" for place in range(50)) for number in range(100)]
    model = tt.fit(list(subjects), [f"{title} {words}" for title, words in subjects.items()] * 20 + others)
    flood, opera = (f"{words} " for words in subjects.values())
    texts = [flood * 8, flood * 6 + opera * 2, flood * 2 + opera * 6, "river " + opera * 8]
    table = pl.DataFrame({"text": texts, "date": [date(2025, 1, day) for day in range(1, 5)]})
    found = model.track(table, every="day", method="thesis").filter(title="flood")["popularity"]
    assert found[:3].to_list() == pytest.approx([1, 0.75, 0.25], abs=0.1)
    assert found[3] == 0  # One top word does not make a candidate.


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("window", [1, 2])
def test_appended_documents_leave_earlier_figures_alone(model, news, next_week, tmp_path, method, window):
    tt.index(news, tmp_path)
    before = model.track(tmp_path, method=method, window=window)
    tt.index(next_week, tmp_path, append=True)
    after = model.track(tmp_path, method=method, window=window)
    # The thesis's window looks ahead, so its last one takes in the new week.
    settled = pl.col("period") < NEXT - timedelta(weeks=(window - 1) * (method == "thesis"))
    assert after.filter(settled).equals(before.filter(settled))
    assert len(after.filter(period=NEXT)) == len(model.taxonomy)


def test_a_late_document_changes_only_its_own_period(model, news, weekly):
    late = pl.DataFrame({"id": ["late"], "date": [FLOOD], "text": ["Floods close the river bridge"]})
    after, others = model.track(pl.concat([news, late])), pl.col("period") != FLOOD
    assert after.filter(others).equals(weekly.filter(others))
    gain = (
        after.filter(title="Floods")["popularity"].sum() - weekly.filter(title="Floods")["popularity"].sum()
    )
    assert gain == pytest.approx(1, abs=0.3)


def test_a_periods_words_are_its_story_and_not_the_title(model, news, next_week):
    trends = model.track(pl.concat([news, next_week]))
    assert "strike" in words_in(trends.filter(title="Airlines", period=STRIKE)["words"][0])
    assert "surprise" in words_in(trends.filter(title="Interest rates", period=NEXT)["rising"][0])
    for row in trends.iter_rows(named=True):
        assert not words_in(row["title"]) & (words_in(row["words"]) | words_in(row["rising"]))


def test_a_word_that_the_model_never_saw_rises(model, news):
    stories = news.filter(pl.col("text").str.contains("(?i)flood"))
    later = stories.with_columns(pl.col("text") + " near Quokkaville", date=NEXT)
    rising = model.track(pl.concat([news, later]).drop("id")).filter(title="Floods")["rising"]
    assert rising[-1].startswith("Quokkaville") and "Quokkaville" not in str(rising[:-1].to_list())


def test_a_period_with_few_documents_gets_no_words(model):
    text = "River floods the valley, and the river keeps rising in the valley"
    table = pl.DataFrame({"text": text, "date": [FLOOD] + [STRIKE] * 8})
    words = model.track(table).filter(title="Floods")["words"]
    assert words[0] is None and "valley" in words[-1]


@pytest.mark.parametrize("topic", ["Floods", "Environment", "Tennis"])
def test_the_documents_behind_a_point_are_those_that_it_counts(model, news, weekly, topic):
    behind = model.documents(news, topic=topic, period="2025-03-27")
    assert len(behind) == weekly.filter(title=topic, period=FLOOD)["documents"].item()
    assert behind["score"].is_sorted(descending=True)
    week = news.filter(pl.col("date").is_between(FLOOD, FLOOD + timedelta(6)))
    assert set(behind.select("id", "headline").rows()) <= set(week.select("id", "text").rows())


def test_events_are_the_samples_bursts_from_a_table_or_its_file(model, news, weekly, tmp_path):
    model.track(news, output=tmp_path / "trends.csv")
    events = tt.events(weekly)
    assert tt.events(tmp_path / "trends.csv").equals(events)
    leaves = events.filter(pl.col("topic").str.contains(" > "))
    assert dict(leaves.select("title", "peak").rows()) == {"Floods": FLOOD, "Airlines": STRIKE}
    flood = events.row(by_predicate=pl.col("title") == "Floods", named=True)
    during = pl.col("period").is_between(flood["start"], flood["decline"], "left")
    assert flood["documents"] == weekly.filter(during, title="Floods")["documents"].sum()


@pytest.mark.parametrize(
    ("counts", "totals", "expected"),
    [
        ([5, 5, 5, 30, 60, 30, 5, 5, 5], [100] * 9, [(3, 4, 6)]),
        ([5, 5, 5, 5, 60, 5, 40, 5, 5], [100] * 9, [(4, 4, 7)]),
        ([60, 30, 5, 5, 5, 5, 5, 5, 5], [100] * 9, [(0, 0, 2)]),
        ([5, 5, 5, 5, 5, 5, 5, 30, 60], [100] * 9, [(7, 8, None)]),
        ([5, 7, 4, 6, 8, 3, 5, 6, 4], [100] * 9, []),
        ([5, 5, 5, 5, 50, 5, 5, 5, 5], [100] * 4 + [1000] + [100] * 4, []),
        ([5, 5, 5, 5, 1, 5, 5, 5, 5], [100] * 4 + [1] + [100] * 4, []),
    ],
    ids=["burst", "one quiet day", "at the start", "still going", "noise", "a busy day", "a thin day"],
)
def test_an_events_start_peak_and_decline(counts, totals, expected):
    days = [FLOOD + timedelta(number) for number in range(len(counts))]
    table = pl.DataFrame(
        {"period": days, "topic": "t", "title": "T", "popularity": counts, "total": totals, "rising": "word"}
    )
    found = tt.events(table).select("start", "peak", "decline").rows()
    assert [tuple(day and days.index(day) for day in event) for event in found] == expected
