"""The report as a reader meets it."""

from datetime import date

import polars as pl
import pytest

import taxotopic as tt

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect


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
    expect(page.locator(".period .listed")).to_contain_text("Danube")
    expect(page.locator(".typical mark").first).to_be_visible()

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
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(".chart:focus").count():
            break
    expect(page.get_by_role("slider")).to_be_focused()
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".period h3")).to_have_text("Week of 11 Mar 2024")


def test_search_finds_any_form_of_titles_words_and_warnings(visit, report):
    page = visit(report)
    for query, title in (
        *(
            ("TENN", "Tennis"),
            ("sopranos", "Opera"),
            ("tennis rackets", "Tennis"),
            ("volley, Umpire", "Tennis"),
        ),
        *(("droughts", "Drought"), ("irrigated crop", "Drought"), ("no support", "Zeppelins")),
    ):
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


def test_search_goes_on_to_the_documents(visit, report, news):
    page = visit(report)
    page.get_by_role("searchbox").fill("comets")
    page.get_by_role("link", name="Find in documents").click()
    expected = news["text"].str.contains("^.*comet").sum()
    expect(page.locator("#listed [role=status]")).to_contain_text(f"{expected} headlines found")
    expect(page.locator(".listed li")).to_have_count(expected)
    page.get_by_label("Find in the headlines").press_sequentially("/flour ")
    expect(page.locator(".listed li")).to_have_count(0)


def test_days_add_up_to_weeks_and_the_length_stays_from_topic_to_topic(visit, download, daily_report):
    page = visit(daily_report, "#topic=flood&period=2024-02-14")
    expect(page.locator(".figures")).to_contain_text("7 of 13 documents")
    page.get_by_role("button", name="Week").click()
    expect(page.locator(".period h3")).to_have_text("Week of 12 Feb 2024")
    assert download(page, "Download this trend")[1]["total"].to_list() == [35, *[49] * 5, 91, *[49] * 5]
    page.get_by_role("link", name="Overview").click()
    open_topic(page, "Tennis")
    expect(page.get_by_role("button", name="Week")).to_have_attribute("aria-pressed", "true")
    page.reload()
    expect(page.locator("#trend h2")).to_have_text("Estimated share by week")


def test_topics_are_compared_on_one_chart_that_a_link_brings_back(visit, download, report):
    page = visit(report, "#topic=flood")
    page.get_by_label("Compare with a topic").click()
    page.locator(".suggestions").get_by_role("button", name="Drought").click()
    page.get_by_label("Compare with a topic").press_sequentially("rackets")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(".chart .series")).to_have_count(3)
    expect(page.locator(".figures li")).to_contain_text(["Flood49 of 91", "Drought7 of 91", "Tennis7 of 91"])
    page.get_by_role("button", name="Remove Drought").click()
    assert set(download(page, "Download this trend")[1]["topic"]) == {"flood", "tennis"}


def test_a_link_opens_the_same_topic_after_a_refit(visit, report, taxonomy, news, tmp_path):
    page = visit(report)
    open_topic(page, "Opera")
    address = "#" + page.url.partition("#")[2]
    added = taxonomy.filter(taxonomy["id"] != "tennis").vstack(
        pl.DataFrame({"id": "a", "parent": None, "title": "$ Baking"})
    )
    page = visit(tt.fit(added, news, threads=1).report(news, tmp_path / "refit.html"), address)
    expect(page.locator("#profile h1")).to_contain_text("Opera")
    page.evaluate("location.hash = 'topic=tennis'")
    expect(page.locator("#profile")).to_contain_text("This report has no topic “tennis”")


def test_groups_stand_side_by_side_with_their_differences_marked(visit, daily_report):
    page = visit(daily_report)
    expect(page.locator("#groups thead b")).to_have_text(["north", "=south", "(none)"])
    expect(page.get_by_role("row", name="Sport").locator(".higher")).to_have_count(1)
    page.locator("#groups .card", has_text="north").get_by_role("link", name="Tennis").click()
    expect(page.locator("#trend h2")).to_contain_text("in north")
    expect(page.locator(".groups li")).to_contain_text(["higher", "lower", "lower"])
    page.get_by_label("Chart’s desk").select_option("each")
    expect(page.locator(".chart .series")).to_have_count(3)
    open_topic(page, "Weather")
    expect(page.locator(".groups li").nth(1)).not_to_contain_text("lower")


def test_the_changes_are_in_the_order_that_the_page_states(visit, model, news, tmp_path):
    sung = news.filter(truth="opera").head(25).with_columns(pl.col("id") + "b", date=date(2024, 3, 5))
    page = visit(model.report(news.vstack(sung), tmp_path / "two.html", every="week"))
    expect(page.locator("#bursts .note")).to_contain_text("by how far the estimated share rose")
    expect(page.locator("#bursts h3")).to_contain_text(["Flood", "Opera"])
    first, second = (float(rise.split()[0]) for rise in page.locator(".rise").all_inner_texts())
    assert first > second > 0


def test_a_topic_that_the_usual_week_lacks_is_not_given_a_usual_share(visit, model, news, tmp_path):
    rare = news.filter((pl.col("truth") != "flood") | pl.col("text").str.contains("Danube"))
    page = visit(model.report(rare, tmp_path / "rare.html", every="week"))
    expect(page.locator("#bursts .story").first).to_contain_text("usually none")
    open_topic(page, "Flood")
    expect(page.locator("#profile .lead")).to_contain_text("is usually absent")


def test_the_opening_does_not_set_a_corrected_share_against_the_untagged(visit, report, full_report):
    expect(visit(report).locator(".lead").first).to_contain_text("matched no topic")
    lead = visit(full_report).locator(".lead").first
    expect(lead).to_contain_text("with an estimated")
    expect(lead).not_to_contain_text("matched no topic")


def test_quarters_are_named_on_the_axis(visit, model, news, tmp_path):
    spread = news.with_columns(date=pl.date(2024, pl.int_range(pl.len()) % 12 + 1, 15))
    page = visit(model.report(spread, tmp_path / "year.html", every="quarter"), "#topic=flood")
    expect(page.locator(".chart text[text-anchor=middle]")).to_have_text(["Q1 2024", "Q2", "Q3", "Q4"])


def test_a_missing_theme_leads_to_its_untagged_documents(visit, report, news):
    others = news.filter(truth="other")["text"]
    page = visit(report)
    expect(page.locator("#themes .card")).to_have_count(3)
    for title in page.locator("#themes h3").all_inner_texts():
        assert any(all(word in text for word in title.split(", ")) for text in others)
    page.locator("#themes h3 a").first.click()
    expect(page.locator(".listed li").first).to_contain_text("no topic")


def test_a_printed_page_has_the_title_and_no_controls(visit, full_report):
    page = visit(full_report, "#topic=flood")
    page.emulate_media(media="print")
    expect(page.locator("#profile").get_by_text('Spring "news" </style>')).to_be_visible()
    expect(page.locator("button:visible, input:visible, select:visible, nav:visible")).to_have_count(0)
    footer = page.evaluate("[...document.styleSheets[0].cssRules].at(-1).cssText")
    assert r"Spring \"news\" </style>" in footer and footer.startswith("@page")


def test_a_phone_needs_no_sideways_scrolling(visit, full_report):
    page = visit(full_report, width=360, has_touch=True)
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
    expect(page.locator(".typical li")).to_have_count(5)
    assert page.locator("svg, #bursts, [data-save=trends]").count() == 0


def test_an_lda_model_has_a_report(visit, news, tmp_path):
    tt.lda(news, topics=12, iterations=100, threads=1, output=tmp_path / "lda")
    page = visit(tt.report(tmp_path / "lda", news, tmp_path / "lda.html", every="week", by="desk"))
    expect(page.locator("#groups thead b")).to_have_count(3)
    page.locator("#bursts a").first.click()
    expect(page.locator("#profile header .chips")).to_contain_text("Danube")
    expect(page.locator(".period h3")).to_have_text("Week of 12 Feb 2024")
    expect(page.locator(".period .listed")).to_contain_text("Danube")
    expect(page.locator(".typical mark").first).to_be_visible()
