"""The page's figures and downloads, in a browser, against those of the commands."""

import re
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import taxotopic as tt
from taxotopic.io import inert
from taxotopic.reporting import page as rendering

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect


def assert_same(found, expected, keys, tolerance):
    columns = [name for name in found.columns if name in expected.columns]
    found, expected = (table.select(columns).sort(keys) for table in (found, inert(expected)))
    assert_frame_equal(found, expected, check_dtypes=False, rel_tol=0, abs_tol=tolerance)


def test_every_period_counts_and_lists_the_documents_that_classify_tags(visit, download, report, model, news):
    tagged = model.classify(news).join(news, "id").filter(pl.col("topic").is_in(["flood", "drought"]))
    weeks = tagged.group_by(week=pl.col("date").dt.truncate("1w")).agg("id").sort("week")["id"]
    page = visit(report, "#topic=weather&period=2024-01-01")
    expect(page.locator("#profile .lead")).to_contain_text(f"{len(tagged)} documents")
    for number, ids in enumerate(weeks):
        assert re.match(
            f"{len(ids)} of \\d+ documents\\s+Estimated share", page.locator(".figures").inner_text()
        )
        if number == 6:
            page.locator(".period").get_by_role("button", name="Show more").click()
            expect(page.locator(".period .listed li")).to_have_count(54)
            name, table = download(page.locator(".period"), "Download")
            assert name == "what-616-documents-are-about_weather_week-of-12-feb-2024_documents.csv"
            assert sorted(table["id"]) == sorted(ids)
        page.get_by_role("slider").press("ArrowRight")
    assert sorted(download(page.locator("#listed"), "Download")[1]["id"]) == sorted(tagged["id"])
    page.get_by_label("Order").select_option("least sure")
    expect(page.locator("#listed li").first).to_contain_text(f"{tagged['score'].min():.2f}")
    assert not re.search(r"(?i)about\s\d", page.content().partition("<script")[0])


def test_downloads_are_named_and_have_the_commands_figures(visit, download, report, model, news):
    page = visit(report)
    name, trends = download(page, "Trends by week")
    assert name == "what-616-documents-are-about_trends-by-week.csv" and "'@opera" in trends["topic"]
    tracked = model.track(news, every="week").filter(pl.col("topic") != "absent")
    assert_same(trends, tracked, ["topic", "period"], 0.0011)
    assert_same(trends.drop("popularity"), tracked, ["topic", "period"], 3e-5)
    assert_same(download(page, "Topics")[1], model.count(news), "topic", 0)
    assert_same(download(page, "All documents")[1], model.classify(news), "id", 0)


def test_groups_and_corrections_are_those_of_count_and_track(
    visit, download, full_report, model, news, checked
):
    page, options = visit(full_report), {"by": "desk", "checked": checked}
    assert_same(download(page, "Topics (")[1], model.count(news, checked=checked), "topic", 2e-6)
    name, topics = download(page, "Topics by desk")
    assert name == "spring-news-style_topics-by-desk.csv"
    assert_same(topics, model.count(news, **options), ["desk", "topic"], 2e-6)
    trends = download(page, "Each desk")[1].drop("popularity")
    tracked = model.track(news, every="month", **options).filter(pl.col("topic") != "absent")
    assert_same(trends.filter(pl.col("topic") != "absent"), tracked, ["desk", "topic", "period"], 3e-5)


def test_accuracy_is_stated_or_said_to_be_unknown(visit, report, full_report, model, news, checked):
    expect(visit(report).locator("#verdict")).to_contain_text("Accuracy not measured")
    both = checked.join(model.classify(news).fill_null("none"), "id")
    right, droughts = (both["topic"] == both["topic_right"]).sum(), (both["topic_right"] == "drought").sum()
    page = visit(full_report)
    expect(page.locator("#verdict")).to_contain_text(f"Measured accuracy: {right / 200:.0%}")
    expect(page.locator("#trust tbody tr").first).to_contain_text(f"{right} of 200")
    expect(page.locator("#warnings dd").first).to_have_text("Drought")
    page.locator("#warnings").get_by_role("link", name="Drought").click()
    expect(page.locator(".warning")).to_contain_text("Often wrong")
    expect(page.locator(".trust")).to_contain_text(f"right 0 of {droughts} times")


def test_skipped_rows_stand_beside_the_accuracy(visit, model, news, tmp_path):
    """The checker agrees with every tag, but skips one row in four."""
    tags = model.classify(news).sample(101, seed=0).select("id", pl.col("topic").fill_null("none"))
    sheet = tags.with_columns(
        pl.when(pl.int_range(101) % 4 != 1).then("topic"), pl.lit("measuring").alias("for")
    )
    verdict = visit(model.report(news, tmp_path / "skipped.html", checked=sheet)).locator("#verdict")
    expect(verdict).to_contain_text(re.compile(r"accuracy: 100%.*skipped 25 documents.*about 75%", re.DOTALL))


def test_what_does_not_fit_is_counted_and_said_to_be_left_out(
    visit, model, news, report, tmp_path, monkeypatch
):
    monkeypatch.setattr(rendering, "PAGE", replace(rendering.PAGE, most_bytes=report.stat().st_size - 35_000))
    path = model.report(news, tmp_path / "cut.html", every="week")
    assert path.stat().st_size <= rendering.PAGE.most_bytes
    page = visit(path)
    listed, left = map(int, re.findall(r"\d+", page.locator("#left-out").inner_text()))
    assert listed + left == len(news) and listed > 100
    page.get_by_role("treeitem", name="Football").click()
    expect(page.locator("#listed .shortfall")).to_contain_text(
        re.compile(r"a sample of \d+ of these 164 documents")
    )


def test_a_document_with_several_topics_counts_once_in_each(visit, download, taxonomy, news, tmp_path):
    tennis = news.filter(truth="tennis")["text"].head(30)
    mixed = (
        news.filter(truth="football").head(30).with_columns(pl.col("id") + "b", pl.col("text") + " " + tennis)
    )
    docs = news.vstack(mixed)
    model = tt.run(taxonomy, docs, tmp_path, multi=True, threads=1)
    labels = model.classify(docs)
    sport = labels.filter(pl.col("path").str.starts_with("Sport"))
    assert len(sport) > sport["id"].n_unique() + 10
    page = visit(tmp_path / "report.html")
    expect(page.locator("footer")).to_contain_text("any number of topics")
    assert_same(download(page, "All documents")[1], labels, ["id", "topic"], 0)
    page.get_by_role("treeitem", name="Sport").click()
    expect(page.locator("#profile .lead")).to_contain_text(f"{sport['id'].n_unique()} documents")
    expect(page.locator("#listed")).to_contain_text(f"Download these {sport['id'].n_unique()}")
