"""What the report says, and what it refuses."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

import taxotopic as tt
from taxotopic.corpus import Shard, collection
from taxotopic.models.fitted import Fitted
from taxotopic.models.themes import find_themes
from taxotopic.reporting import survey
from taxotopic.reporting.excerpts import excerpts_of
from taxotopic.reporting.findings import Findings, Group
from taxotopic.reporting.page import render_page
from taxotopic.reporting.timeline import Timeline, amounts_of
from taxotopic.text import Analyser


def section(path, name):
    found = re.search(f'<section id="{name}">(.*?)</section>', path.read_text("utf-8"), re.S)
    return " ".join(re.sub("<[^>]*>", " ", found[1]).split())


def test_sizes_and_typical_documents_are_those_of_classify(report, model, news, data_of):
    data, labels = data_of(report), model.classify(news).drop_nulls("topic")
    counts = Counter(title for path in labels["path"] for title in path.split(" > "))
    assert data["groups"][0]["sizes"] == [counts[title] for title in data["titles"]]
    for topic, excerpts in zip(data["ids"], data["typical"], strict=True):
        tagged = labels.filter(topic=topic)
        assert bool(excerpts) == bool(len(tagged))
        for name, _, headline, passage in excerpts:
            evidence = tagged.filter(id=name)["evidence"].item().lower()
            assert all(word in evidence for word in " ".join(headline[1::2] + passage[1::2]).lower().split())


def test_the_opening_names_the_burst_once_and_the_missing_theme(report):
    bursts = section(report, "bursts")
    assert re.search(r"Flood \+[\d.]+ points 5\d% in the week of 12 Feb 2024", bursts)
    assert "Weather" not in bursts and "Tennis" not in bursts
    assert re.search("flour|butter|dough", section(report, "themes"))
    assert "Zeppelins" in section(report, "trust")


def test_a_lasting_fall_is_found(model, news, tmp_path):
    late_tennis = pl.col("text").str.contains("racket|volley|deuce|umpire") & (
        pl.col("date") > date(2024, 2, 12)
    )
    shifts = section(model.report(news.filter(~late_tennis), tmp_path / "fall.html"), "shifts")
    assert re.search(r"▼ Tennis 1\d% → [0-4]\b", shifts)
    assert "Flood" not in shifts


def test_many_shards_give_the_same_page_at_any_thread_count(
    model, news, checked, full_report, data_of, tmp_path, monkeypatch
):
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 150)
    options = {"every": "month", "by": "desk", "checked": checked}
    one, three = (model.report(news, tmp_path / f"{n}.html", threads=n, **options) for n in (1, 3))
    assert one.read_bytes() == three.read_bytes()
    assert all(data_of(one)[part] == data_of(full_report)[part] for part in ("groups", "typical", "checks"))
    assert data_of(one, "listing") == data_of(full_report, "listing")


def test_a_vast_corpus_lists_a_bounded_sample_in_which_small_topics_stay_whole(
    model, news, data_of, tmp_path, monkeypatch
):
    monkeypatch.setattr(survey, "PAGE", replace(survey.PAGE, most_listed=100))
    docs = news.filter((pl.col("truth") != "opera") | (pl.col("id") < "0050"))
    path = model.report(docs.drop("date"), tmp_path / "sample.html")
    rows, operas = data_of(path, "listing")["rows"], docs.filter(truth="opera")["id"]
    assert len(rows) == 100 and set(operas) < {name for name, *_ in rows}


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([("football goal", "2024-01-01")], "fall in one period"),
        ([("quokka", "2024-01-01"), ("", "2024-01-09")], "No document matched any topic"),
        ([("goal", "2024-01-01"), ("rain", "2024-01-02"), ("aria", None)], "without a usable date (1)"),
        ([("goal", f"2024-01-0{day}") for day in range(1, 9)] + [("rain", "9999-01-01")], "to 8 Jan 2024"),
    ],
)
def test_scant_documents_still_give_a_page(model, tmp_path, rows, said):
    docs = pl.DataFrame(rows, ["text", "date"], orient="row")
    assert said in model.report(docs, tmp_path / "few.html").read_text("utf-8")


def test_dates_that_name_only_a_year_open_by_year(model, news, data_of, tmp_path):
    yearly = news.with_columns(date=pl.date(2010 + pl.int_range(pl.len()) % 10, 1, 1))
    data = data_of(model.report(yearly, tmp_path / "years.html"))
    assert data["scales"][data["readable"]]["labels"] == [str(year) for year in range(2010, 2020)]


def test_only_an_earlier_report_is_replaced(model, tmp_path):
    path = tmp_path / "page.html"
    model.report(["goal"], path)
    assert "Spring &lt;news&gt;" in model.report(["goal"], path, title="Spring <news>").read_text("utf-8")
    path = tmp_path / "mine.html"
    path.write_text("my own page")
    with pytest.raises(tt.InputError, match="left as it is"):
        model.report(["goal"], path)
    assert path.read_text() == "my own page"
    with pytest.raises(tt.InputError, match=r"End its name in \.html"):
        model.report(["goal"], tmp_path / "page.csv")


def test_a_passage_is_cut_around_the_evidence():
    body = "Nothing to see here. " * 30 + "Then 😀 the Rivers flooded a café. " + "More of nothing. " * 30
    typical = pl.DataFrame({"id": "1", "date": date(2024, 3, 5), "text": f"River  news\n\n{body}"})
    [(_, day, headline, passage)] = excerpts_of(
        typical.with_columns(evidence=pl.lit("flood, river")), Analyser(), True
    )
    assert (day, headline) == ("5 Mar 2024", ["", "River", " news"])
    assert passage[:2] == ["…Then 😀 the ", "Rivers flooded"] and passage[2].endswith("…")


def test_a_huge_result_is_cut_to_five_megabytes(tmp_path, data_of):
    """5,582 topics over eight years of days, with long headlines that grow when they are escaped."""
    topics, days, entries, random = 5582, 2922, 200_000, np.random.default_rng(0)
    places = random.integers(days, size=entries), random.integers(topics, size=entries)
    popularity = csr_array((random.random(entries) * 3, places), shape=(days, topics))
    text = pl.format('Story {} <"é"> ' + "word " * 20, pl.int_range(pl.len()))
    cells = pl.DataFrame({"place": places[0], "number": places[1]}).unique(maintain_order=True)
    cells = cells.with_columns(words=pl.lit("one, two"), rising=pl.lit("three"), weight=1)
    periods = pl.date_range(date(2016, 1, 1), date(2016, 1, 1) + timedelta(days - 1), eager=True)
    amounts = amounts_of(popularity > 2, popularity)
    timeline = Timeline("day", periods, np.full(days, 400), np.zeros(days, bool), amounts, cells)
    table = pl.DataFrame({"number": range(topics)}).with_columns(
        topic=pl.format("a rather long identifier {}", "number"),
        title=pl.format("Topic number {}", "number"),
        parent=-1,
        description=text,
        words=pl.lit([f"word{number}" for number in range(20)]),
        warning=pl.lit(None, pl.String),
    )
    typical = table.select(
        "number", id="topic", date=date(2020, 1, 1), evidence=pl.lit("story"), headline=text
    )
    typical = typical.with_columns(text=pl.col("headline") + "\n\n" + "A long story. " * 60)
    listing = pl.concat([typical] * 5).with_row_index("document")
    listing = listing.with_columns(score=0.1234, group=0, random_key=random.random(len(listing)))
    dated = pl.DataFrame({"period": periods, "total": 400})
    whole = Group(None, 400 * days, 0, np.full(topics, 100), timeline=timeline)
    path = tmp_path / "huge.html"
    path.write_bytes(
        render_page(Findings(True, Analyser(), table.drop("number"), typical, listing, dated, whole), None)
    )

    data = data_of(path)
    assert path.stat().st_size < 5_000_000
    assert all(data["typical"]) and all(data["words"]) and any(data["cells"])
    assert len({tag[0] for *_, tag in data_of(path, "listing")["rows"]}) == topics
    assert f"summed by {data['scales'][0]['every']}" in path.read_text("utf-8")
    sums = [sum(part for part in curve if part > 0) / 1000 for curve in data["groups"][0]["curves"]]
    assert np.allclose(sums, popularity.sum(axis=0), atol=0.02)


def test_run_tags_once_and_writes_what_the_commands_write(taxonomy, news, checked, tmp_path, monkeypatch):
    read, posteriors = [], Fitted.posteriors
    monkeypatch.setattr(Fitted, "posteriors", lambda *given: read.append(len(given[1])) or posteriors(*given))
    options = {"every": "quarter", "by": "desk", "checked": checked}
    later = news.with_columns(pl.col("date") + pl.duration(days=pl.int_range(pl.len())))
    model = tt.run(taxonomy, later, tmp_path / "run", keep="truth", **options)
    assert sum(read) == len(news)
    monkeypatch.undo()
    model.classify(later, keep="truth", output=tmp_path / "labels.csv")
    model.track(later, output=tmp_path / "trends.csv", **options)
    model.report(later, tmp_path / "report.html", **options)
    for name in ("labels.csv", "trends.csv", "report.html"):
        assert (tmp_path / "run" / name).read_bytes() == (tmp_path / name).read_bytes()


def test_a_wrong_column_or_label_is_refused_before_the_fit(taxonomy, news, tmp_path, monkeypatch):
    monkeypatch.setattr("taxotopic.api.running.fit", None)
    with pytest.raises(tt.InputError, match="region"):
        tt.run(taxonomy, news, tmp_path / "out", by="region")
    with pytest.raises(tt.InputError, match="Chess"):
        tt.run(taxonomy, news, tmp_path / "out", checked=pl.DataFrame({"id": "0001", "topic": "Chess"}))
    assert not (tmp_path / "out").exists()


def test_few_checked_documents_get_longer_periods(model, news, checked, data_of, tmp_path):
    assert data_of(model.report(news, tmp_path / "a.html", checked=checked))["scales"][0]["every"] == "month"


@pytest.mark.parametrize("taught", [20, 200])
def test_a_sample_that_taught_the_model_does_not_measure_it(taxonomy, news, checked, tmp_path, taught):
    model = tt.fit(taxonomy, news, examples=checked.head(taught), threads=1)
    path = model.report(news.drop("date"), tmp_path / "taught.html", checked=checked)
    assert "Accuracy not measured" in path.read_text("utf-8")
    assert f"{taught} also taught the model" in section(path, "trust")


def test_a_tag_that_a_checker_ruled_out_is_wrong(model, news, tmp_path):
    tennis = news.filter(truth="tennis")["id"].head(4)
    checked = pl.DataFrame({"id": tennis, "topic": ["Tennis", "not Tennis", "not Flood", "Sport"]})
    trust = section(model.report(news.drop("date"), tmp_path / "few.html", checked=checked), "trust")
    assert re.findall(r"\d of \d", trust)[:3] == ["1 of 3", "1 of 3", "2 of 2"]


def test_unrelated_documents_make_no_theme():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bcdfgklmnprtvz"), 7)) for _ in range(1500)]
    texts = [
        " ".join(random.choice(words, 10)) + " prime minister" * (number % 9 == 0) for number in range(300)
    ]
    texts += [
        " ".join(
            [*random.choice(words, 6), *random.choice(["flour", "dough", "oven", "yeast", "bake"], 4, False)]
        )
        for _ in range(15)
    ]
    shard = Shard(pl.DataFrame({"id": range(315), "text": texts}), Analyser())
    [theme] = find_themes(shard, np.arange(315), 630)
    assert (
        set(theme["words"][:5]) == {"flour", "dough", "oven", "yeast", "bake"}
        and 26 <= theme["documents"] <= 32
    )
