"""Made-up reviews that each touch one to three topics, and a tiny encoder that knows their words."""

import runpy
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import taxotopic as tt

TOPICS = "Service\n  Delivery\n  Packaging\nPrice\nTaste: -test\nSmell\n"
WORDS = {
    "Delivery": ["delivery", "courier", "postman"],
    "Packaging": ["packaging", "box", "wrapper"],
    "Price": ["price", "cost", "overpriced"],
    "Taste": ["taste", "flavour", "bitter"],
    "Smell": ["smell", "odour", "stink"],
}
OTHER_WORDS = [["service"], ["garden", "hedge"], ["violin", "cello"], ["surprised", "annoyed", "pleased"]]


@pytest.fixture(scope="session")
def reviews():
    generator, rows = np.random.default_rng(0), []
    for number in range(240):
        titles = generator.choice(list(WORDS), 1 + number % 3, replace=False).tolist()
        clauses = [f"the {generator.choice(WORDS[t])} {generator.choice(OTHER_WORDS[-1])} me" for t in titles]
        rows.append((f"r{number}", ", ".join(clauses), date(2024, 1, 1) + timedelta(number // 4), titles))
    return pl.DataFrame(rows, ["id", "text", "date", "titles"], orient="row")


@pytest.fixture(scope="session")
def docs(reviews):
    return reviews.drop("titles")


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("multi")
    tiny = runpy.run_path(str(Path(__file__).parents[1] / "encoder" / "tiny.py"))
    tiny["write_tiny_encoder"](folder / "encoder", [*WORDS.values(), *OTHER_WORDS])
    (folder / "topics.txt").write_text(TOPICS)
    return folder


@pytest.fixture(scope="session")
def fit(folder, docs):
    def fit(topics=folder / "topics.txt", docs=docs, **options):
        usual = {"multi": True, "encoder": folder / "encoder", "language": "en", "threads": 1}
        return tt.fit(topics, docs, **usual | options)

    return fit


@pytest.fixture(scope="session")
def model(fit):
    return fit()


@pytest.fixture(scope="session")
def titles_of():
    return lambda model, text, **options: set(model.classify([text], **options)["title"].drop_nulls())
