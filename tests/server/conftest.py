"""Services on free ports of this machine, and a browser that may load nothing else."""

import csv
import random
import re
import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from unittest.mock import patch

import httpx
import polars as pl
import pytest

import taxotopic as tt

HARMLESS = r"Failed to load resource|\[DOM\]"  # A refusal, which the page handles; and advice on forms.
WORDS = {
    "football": "goal striker league referee penalty keeper stadium midfield",
    "tennis": "racket serve volley baseline umpire deuce backhand tiebreak",
    "flood": "river rain levee rescue sandbags evacuation waters downpour",
    "drought": "harvest reservoir arid crops thirst wells parched irrigation",
    "baking": "oven flour butter recipe dough sugar pastry whisk",  # The taxonomy lacks it.
}


@pytest.fixture(scope="session")
def taxonomy():
    rows = [
        ("sport", None, "Sport", None, "Sport", "Urheilu"),
        ("football", "sport", "Football", "796.33", "Football", "Jalkapallo"),
        ("tennis", "sport", "Tennis", None, "Tennis", None),
        ("flood", None, "Flood", None, "Flood", "Tulva"),
        ("drought", None, "Drought", None, "Drought", "Kuivuus"),
    ]
    return pl.DataFrame(rows, ["id", "parent", "title", "notation", "title (en)", "title (fi)"], orient="row")


@pytest.fixture(scope="session")
def news():
    """An id starts with its document's subject."""
    draw, rows = random.Random(0), []
    for number in range(40):
        for subject, words in WORDS.items():
            title = [subject] * (number % 2 == 0 and subject != "baking")
            rows.append((f"{subject}-{number}", " ".join(title + draw.choices(words.split(), k=8))))
    return pl.DataFrame(rows, ["id", "text"], orient="row")


@pytest.fixture(scope="session")
def model(taxonomy, news, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "news"
    tt.fit(taxonomy, news, output=folder, language="en", threads=1)
    return folder


class Service(httpx.Client):
    """Calls what the page calls, and raises where the page would show an error."""

    def __init__(self, **options):
        address, self._stopped, self.work = Future(), threading.Event(), options.get("work")

        def until_stopped(_, where, running):
            address.set_result(where)
            self._stopped.wait()

        with patch("taxotopic.server.serving._until_interrupted", until_stopped):
            self._serving = ThreadPoolExecutor(1).submit(tt.serve, **{"port": 0, "threads": 1} | options)
            first, *_ = wait([address, self._serving], return_when=FIRST_COMPLETED).done
        self.address = first.result()
        super().__init__(base_url=self.address, trust_env=False, verify=False, timeout=60)

    def stop(self):
        self.close()
        self._stopped.set()
        self._serving.result()

    def ask(self, path, **query):
        return self.get(f"/page/{path}", params=query).raise_for_status().json()

    def tell(self, path, **body):
        return self.post(f"/page/{path}", json=body).raise_for_status().json()

    def answer(self, purpose, count):
        """Answer some documents rightly, and return their ids."""
        card, names = self.ask(f"queues/{purpose}")["card"], []
        while card and len(names) < count:
            names.append(card["id"])
            topics = {card["id"].split("-")[0]} - {"baking"}
            card = self.tell(f"queues/{purpose}/answer", id=card["id"], topics=list(topics))["card"]
        return names

    def saved(self, purpose):
        """Each id's topic, as the file has them."""
        if not (path := self.work / f"{purpose}.csv").exists():
            return {}
        with path.open(encoding="utf-8", newline="") as file:
            return {row["id"]: row["topic"] for row in csv.DictReader(file)}


@pytest.fixture
def serve(model, news, tmp_path):
    """Starts a review of the news, unless the options say otherwise."""
    services = []

    def start(**options):
        services.append(Service(**{"model": model, "docs": news, "work": tmp_path / "work"} | options))
        return services[-1]

    yield start
    for service in services:
        service.stop()


@pytest.fixture(scope="module")
def service(model):
    """With no documents."""
    running = Service(model=model)
    yield running
    running.stop()


@pytest.fixture
def visit(browser):
    """Opens a service's page, and fails the test on a script error or a request to anywhere else."""
    contexts, faults = [], []

    def open_page(service, view="", width=1280, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda note: re.match(HARMLESS, note.text) or faults.append(note.text))
        page.on("request", lambda request: request.url.startswith(service.address) or faults.append(request))
        page.goto(f"{service.address}/#{view}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
