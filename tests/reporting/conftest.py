"""Generated news with a planted burst, and a browser that has no network."""

import json
import random
import re
from datetime import date, timedelta

import polars as pl
import pytest

import taxotopic as tt

MARKUP = '</script><img src=x onerror="document.title=1"><!--'
WORDS = {
    "football": "goal striker league referee penalty keeper stadium midfield",
    "tennis": "racket serve volley baseline umpire deuce backhand tiebreak",
    "flood": "river rain levee rescue sandbags evacuation waters downpour",
    "drought": "harvest reservoir arid crops thirst wells parched irrigation",
    "opera": "soprano aria tenor libretto overture chorus baritone conductor",
}
OTHERS = [  # Subjects that the taxonomy lacks.
    "oven flour butter recipe dough sugar pastry whisk",
    "comet orbit nebula telescope quasar lunar eclipse galaxy",
    "yarn needle stitch wool loom thread weave spindle",
]
FIRST_DAY, WEEKS, FLOOD_WEEK = date(2024, 1, 3), 12, 6  # A Wednesday, so the first week is partial.


@pytest.fixture(scope="session")
def taxonomy():
    rows = [
        ("sport", None, "Sport"),
        ("football", "sport", "Football"),
        ("tennis", "sport", "Tennis"),
        ("weather", None, "Weather"),
        ("flood", "weather", "Flood"),
        ("drought", "weather", "Drought"),
        ("@opera", None, '=Opera, "<b>"'),
        ("absent", None, "Zeppelins"),
    ]
    return pl.DataFrame(rows, ["id", "parent", "title"], orient="row")


@pytest.fixture(scope="session")
def news():
    draw, rows = random.Random(0), []
    for number in range(7 * WEEKS - 2):
        day = FIRST_DAY + timedelta(number)
        is_flooded = (number + 2) // 7 == FLOOD_WEEK
        for subject in [*WORDS, "football", "other", *["flood"] * 6 * is_flooded]:
            words = draw.choices(WORDS.get(subject, OTHERS[number % 3]).split(), k=14)
            words[0] = subject if subject in WORDS and draw.random() < 0.6 else words[0]
            words[1] = "Danube" if subject == "flood" and is_flooded else words[1]
            headline = " ".join(words[:5]) + (f" {MARKUP}" if subject == "opera" else "")
            desk = "north" if subject == "tennis" else ("north", "=south", None)[number % 3]
            rows.append((f"{len(rows):04}", day, f"{headline}\n\n{' '.join(words[5:])}.", desk, subject))
    return pl.DataFrame(rows, ["id", "date", "text", "desk", "truth"], orient="row")


@pytest.fixture(scope="session")
def checked(news):
    """A checker who agrees with the generator, except that every drought story is about a flood."""
    topic = pl.col("truth").replace({"other": "none", "opera": "@opera", "drought": "flood"})
    return news.sample(200, seed=0).select("id", topic=topic)


@pytest.fixture(scope="session")
def model(taxonomy, news):
    return tt.fit(taxonomy, news, threads=1)


@pytest.fixture(scope="session")
def report(model, news, tmp_path_factory):
    return model.report(news, tmp_path_factory.mktemp("report") / "report.html", every="week", threads=1)


@pytest.fixture(scope="session")
def full_report(model, news, checked, tmp_path_factory):
    path, title = tmp_path_factory.mktemp("report") / "full.html", 'Spring "news" </style>'
    return model.report(news, path, title=title, every="month", by="desk", checked=checked, threads=1)


@pytest.fixture(scope="session")
def daily_report(model, news, tmp_path_factory):
    return model.report(news, tmp_path_factory.mktemp("report") / "days.html", every="day", by="desk")


@pytest.fixture
def data_of():
    def read(path, part="data"):
        found = re.search(f'"{part}" type="application/json">(.*?)</script>', path.read_text("utf-8"), re.S)
        return json.loads(found[1])

    return read


@pytest.fixture
def visit(browser):
    """Opens a file offline, and fails the test if the page logs an error or asks for anything else."""
    contexts, faults = [], []

    def open_page(path, address="", width=1280, **options):
        contexts.append(
            browser.new_context(offline=True, viewport={"width": width, "height": 800}, **options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url)
        )
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def download():
    """Clicks a button within a page or a part of one, and returns the file's name and table."""

    def click(place, name):
        with getattr(place, "page", place).expect_download() as started:
            place.get_by_role("button", name=name).first.click()
        table = pl.read_csv(started.value.path(), try_parse_dates=True, schema_overrides={"id": pl.String})
        return started.value.suggested_filename, table

    return click
