"""The sample news, and a model of it."""

import logging
from pathlib import Path

import polars as pl
import pytest

import taxotopic as tt

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def news():
    return pl.read_csv(EXAMPLES / "news.csv", try_parse_dates=True)


@pytest.fixture(scope="session")
def fit(news):
    return lambda docs=news, **options: tt.fit(
        EXAMPLES / "topics.txt", docs, language="en", threads=1, **options
    )


@pytest.fixture(scope="session")
def model(fit):
    return fit()


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "taxotopic")
