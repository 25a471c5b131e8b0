"""The report as a reader meets it."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import taxotopic as tt
from taxotopic.io import inert

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    return pl.read_csv(download.value.path(), try_parse_dates=True)


def open_topic(page, title):
    page.get_by_role("treeitem", name=title).click()
    expect(page.locator("#profile h1")).to_contain_text(title)


def test_a_burst_leads_to_its_story_and_back(visit, report, model, news):
    page = visit(report)
    page.locator("#bursts").get_by_role("link", name="Flood").click()
    expect(page.locator(".period h3")).to_have_text("Week of 12 Feb 2024")
    peak = model.track(news, every="week").filter(topic="flood").sort("share").row(-1, named=True)
    words = f"{peak['rising'] or ''} {peak['words'] or ''}".replace(",", "").split()
    assert set(page.locator(".period .chips li").all_inner_texts()) == set(words)
    expect(page.locator(".period .quote").first).to_contain_text("Danube")
    expect(page.locator(".documents mark").first).to_be_visible()

    page.get_by_role("slider").click(position={"x": 50, "y": 100})
    expect(page.locator(".period h3")).to_have_text("Week of 1 Jan 2024 (partial)")
    expect(page.locator(".period")).to_contain_text("of 35 documents")
    expect(page.locator(".period")).not_to_contain_text("Danube")
    page.go_back()
    expect(page.locator("#largest")).to_be_visible()


def test_everything_is_reached_by_keyboard(visit, report):
    page = visit(report)
    for key in ("/", "ArrowDown", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.get_by_role("treeitem", name="Football")).to_have_count(0)
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#profile h1")).to_have_text("Football")
    expect(page.get_by_role("treeitem", name="Football")).to_be_focused()
    for _ in range(8):
        page.keyboard.press("Tab")
        if page.locator(".chart:focus").count():
            break
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".period h3")).to_have_text("Week of 11 Mar 2024")


def test_search_finds_titles_words_and_warnings(visit, report):
    page = visit(report)
    for query, title in (("TENN", "Tennis"), ("soprano", "Opera"), ("no support", "Zeppelins")):
        page.get_by_role("searchbox").fill(query)
        expect(page.get_by_role("treeitem", name=title).first).to_be_visible()
        expect(page.get_by_role("treeitem", name="Flood")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator(".warning")).to_contain_text("No support")


def test_markup_in_titles_and_documents_stays_text(visit, report):
    page = visit(report)
    open_topic(page, '=Opera, "<b>"')
    expect(page.locator(".documents h3").first).to_contain_text(
        '</script><img src=x onerror="document.title=1">'
    )
    assert page.locator("img, h1 b").count() == 0


def test_downloads_agree_with_the_commands(visit, report, model, news):
    page = visit(report)
    expected = (
        inert(model.track(news, every="week")).filter(pl.col("topic") != "absent").sort("topic", "period")
    )
    trends = downloaded(page, "Trends by week").sort("topic", "period")
    assert "'@opera" in trends["topic"]
    assert_frame_equal(trends, expected.select(trends.columns), abs_tol=0.11)
    assert (trends["share"] - expected["share"]).abs().max() < 0.004
    topics = downloaded(page, "Topics")
    assert topics.filter(topic="'@opera")["title"].item() == '\'=Opera, "<b>"'
    assert topics.filter(topic="tennis")["documents"].item() == len(
        model.classify(news).filter(topic="tennis")
    )


def test_days_add_up_to_weeks(visit, model, news, tmp_path):
    page = visit(model.report(news, tmp_path / "days.html", every="day"))
    open_topic(page, "Flood")
    expect(page.locator(".period")).to_contain_text("of 13 documents")
    page.get_by_role("button", name="Week").click()
    expect(page.locator(".period h3")).to_have_text("Week of 12 Feb 2024")
    expect(page.locator(".period")).to_contain_text("of 91 documents")
    assert downloaded(page, "Download this trend")["total"].to_list() == [35, *[49] * 5, 91, *[49] * 5]


def test_a_phone_needs_no_sideways_scrolling(visit, report):
    page = visit(report, width=360, has_touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name="All topics").tap()
    open_topic(page, "Opera")
    expect(page.get_by_role("tree")).to_be_hidden()
    expect(page.locator(".chart svg")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_findings_show_without_scripts(visit, report):
    page = visit(report, java_script_enabled=False)
    expect(page.locator("#bursts svg").first).to_be_visible()
    expect(page.get_by_role("row", name="Tennis")).to_contain_text("racket")
    expect(page.get_by_role("button")).to_have_count(0)


def test_without_dates_there_is_no_talk_of_trends(visit, model, news, tmp_path):
    page = visit(model.report(news.drop("date"), tmp_path / "undated.html"))
    expect(page.locator("#samples .card")).to_have_count(4)
    open_topic(page, "Sport")
    expect(page.locator(".documents li")).to_have_count(5)
    assert page.locator("svg, #bursts, #save-trends").count() == 0


def test_an_lda_model_has_a_report(visit, news, tmp_path):
    tt.lda(news, topics=12, iterations=100, threads=1, output=tmp_path / "lda")
    page = visit(tt.report(tmp_path / "lda", news, tmp_path / "lda.html", every="week"))
    page.locator("#bursts a").first.click()
    expect(page.locator("#profile header .chips")).to_contain_text("Danube")
    expect(page.locator(".period h3")).to_have_text("Week of 12 Feb 2024")
    expect(page.locator(".period .quote").first).to_contain_text("Danube")
    expect(page.locator(".documents mark").first).to_be_visible()
