import errno
from pathlib import Path

import polars as pl
import pytest

import taxotopic as tt

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = '<img src=x onerror="document.title=1"></p><script>document.title=1</script>'


def shown(page):
    return page.locator(".document .id").inner_text()


def press(page, key):
    """Press a key that answers, and return the id of the document that it answered."""
    name = shown(page)
    page.keyboard.press(key)
    expect(page.locator(".document .id")).not_to_have_text(name)
    return name


def test_a_pasted_text_shows_its_tags_and_evidence(service, visit):
    page = visit(service)
    page.get_by_label("Paste a text").fill("😀 Two Strikers, and then a late goal")
    expect(page.locator(".tags li")).to_contain_text("Sport > Football")
    expect(page.locator("mark")).to_have_text(["Strikers", "goal"])
    page.get_by_label("Paste a text").fill("oven flour butter")
    expect(page.get_by_text("No topic fits")).to_be_visible()


def test_one_key_gives_each_kind_of_answer(serve, visit):
    page = visit(service := serve())
    accepted = page.locator(".primary").inner_text().removeprefix("Enter").strip()
    expected = {press(page, "Enter"): accepted.replace("Accept: no topic", "none").removeprefix("Accept ")}
    second = page.locator(".choices .name bdi:first-child").nth(1).inner_text()
    expected |= {press(page, "2"): second, press(page, "0"): "none", press(page, "ArrowRight"): ""}
    page.keyboard.type("kuiv")
    expected[last := press(page, "Enter")] = "Drought"
    assert service.saved("teaching") == expected
    page.reload()
    press(page, "ArrowLeft")
    assert shown(page) == last and last not in service.saved("teaching")
    page.get_by_role("button", name="No topic", exact=True).dblclick(delay=100)
    page.get_by_role("button", name="Show them again").click()
    expect(page.locator(".document .id")).to_have_text(list(expected)[3])
    assert len(service.saved("teaching")) == 4


def test_measuring_has_no_default_and_shows_intervals(serve, visit):
    page = visit(service := serve(), "measure")
    shown(page), page.keyboard.press("Enter")
    expect(page.locator("mark, .score, [data-chosen=true]")).to_have_count(0)
    name = press(page, "0")
    assert service.saved("measuring") == {name: "none"}
    expect(page.locator(".accuracy")).to_contain_text("of 1. 95% interval")
    expect(page.locator(".figures tbody tr")).to_have_count(5)
    expect(page.locator(".publish")).to_contain_text("measuring.csv -o report.html")


def test_several_topics_can_be_ticked_on_a_phone(serve, visit, taxonomy, news):
    service = serve(model=tt.fit(taxonomy, news, multi=True, language="en", threads=1))
    page = visit(service, "measure", width=340, has_touch=True, is_mobile=True)
    name, first = shown(page), page.locator(".choices .name bdi").first.inner_text()
    page.keyboard.type("23")
    expect(page.locator("[aria-pressed=true]")).to_have_count(2)
    page.keyboard.press("-")
    for place in (0, 1, 1):
        page.locator(".choices button").nth(place).tap()
    page.get_by_role("combobox").fill("tenn")
    page.get_by_role("option").tap()
    page.get_by_role("button", name="Save 2 topics").tap()
    expect(page.locator(".accuracy").last).to_contain_text("of your topics are found")
    assert service.saved("measuring") == {name: f"{first}; Tennis"}
    for view, last in {
        "Measure": "table",
        "Teach": ".choices li",
        "Topics": ".documents li",
        "Refit": ".primary",
    }.items():
        page.get_by_role("navigation").get_by_text(view).tap()
        page.wait_for_selector(last)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_second_tab_a_full_disk_and_a_stop_lose_nothing_and_say_so(serve, visit, monkeypatch):
    service = serve()
    page, other = visit(service), visit(service)
    shown(other)
    name = press(page, "0")
    press(other, "1")
    expect(other.get_by_role("alert")).to_contain_text("has the answer “none” now, from another tab")
    assert service.saved("teaching") == {name: "none"}

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    name = shown(page)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        page.keyboard.press("0")
        expect(page.get_by_role("alert")).to_contain_text("Not saved: No space left")
    service.stop()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    assert shown(page) == name
    serve(port=service.base_url.port)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".answered")).to_have_text("2")


def test_a_theme_becomes_a_topic_and_markup_stays_text(serve, visit, news):
    docs = news.with_columns(pl.col("id") + MARKUP, pl.col("text") + pl.lit(f" {MARKUP}"))
    titles = pl.DataFrame(
        {"id": ["a", "b", "c", "d"], "title": ["Football", "Tennis", "Drought", "Flood <i x="]}
    )
    service = serve(model=tt.fit(titles, news, language="en", threads=1), docs=docs)
    page = visit(service)

    def stays_text(selector, text=MARKUP):
        expect(page.locator(selector).first).to_contain_text(text)
        assert not page.locator("main img, main script, main [x]").count() and page.title() != "1"

    stays_text(".text")
    page.keyboard.type("floo")
    stays_text("[role=option]", "Flood <i x=")
    press(page, "Enter")
    stays_text(".last")
    page.get_by_role("link", name="Topics").click()
    stays_text(".documents li")
    page.get_by_text("Make it a topic").first.click()
    page.locator(".themes").get_by_label("Title").first.fill("Baking <img src=x")
    page.keyboard.press("Enter")
    stays_text("h1", "Baking <img src=x")
    page.get_by_label("Exclude a word").fill("<img src=x>")
    page.keyboard.press("Enter")
    stays_text(".lists", "<img src=x>")
    page.get_by_role("link", name="refit", exact=True).click()
    page.get_by_role("button", name="Refit now").click()
    expect(page.get_by_role("heading", name="Refitting")).to_be_visible()
    assert service.post("/classify", json={"texts": ["oven flour"]}).json() == {"results": [[]]}
    expect(page.get_by_role("heading", name="Refit 1 is ready")).to_be_visible(timeout=240_000)
    stays_text("table", "Baking <img src=x")
    page.get_by_role("button", name="Keep the new model").click()
    expect(page.get_by_text("Refit 1 is serving")).to_be_visible()
    page.get_by_role("link", name="Topics").click()
    page.locator(".tree").get_by_text("Baking").click()
    expect(page.locator(".documents mark").first).to_be_visible()
    page.get_by_role("link", name="Change its tags").first.click()
    shown(page), page.keyboard.press("0")
    expect(page.locator(".documents")).to_contain_text("your answer: none")


def test_an_added_topic_brings_back_the_measured_answers_that_it_could_change(serve, visit):
    service = serve()
    baking = [name for name in service.answer("measuring", 20) if name.startswith("baking")]
    added = service.tell("add-topic", title="Baking", parent="sport")
    page = visit(service, f"topics/{added['topic']}")
    expect(page.get_by_text(f"could change {len(baking)} answers")).to_be_visible()
    page.get_by_role("link", name="answer again").click()
    expect(page.get_by_role("row", name="Sport")).to_contain_text("withheld")
    expect(page.locator(".accuracy")).to_have_count(0)
    for name in baking:
        expect(page.locator(".document .id")).to_have_text(name)
        page.get_by_role("combobox", name="another topic").fill("bak")
        page.keyboard.press("Enter")
    expect(page.locator(".accuracy")).to_be_visible()
    expect(page.locator(".figures")).not_to_contain_text("withheld")
    assert service.saved("measuring")[baking[0]] == "Baking"


def test_the_page_asks_for_the_token(serve, visit, monkeypatch):
    monkeypatch.setenv("TAXOTOPIC_TOKEN", "s3cret")
    page = visit(serve(docs=None, work=None))
    for token, reply in (("guess", "That is not the token"), ("s3cret", "Paste a text")):
        page.get_by_label("TAXOTOPIC_TOKEN").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_text(reply)).to_be_visible()
