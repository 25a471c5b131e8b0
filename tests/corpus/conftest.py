import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from taxotopic.corpus import collection

WORDS = "harbour ferry tide orchard apples cider violin concert choir the of and running runs".split()  # noqa: SIM905


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 20)


@pytest.fixture
def made():
    """Makes a table of documents with the ids from `first` on."""

    def make(count, first=0):
        random = np.random.default_rng(first)
        numbers = range(first, first + count)
        texts = [" ".join([*random.choice(WORDS, 8), f"name{number}"]) for number in numbers]
        return pl.DataFrame({"id": [f"d{number}" for number in numbers], "text": texts})

    return make


@pytest.fixture
def contents():
    """Gives everything below a folder: each file's bytes, and None for a folder."""
    return lambda folder: {
        path.relative_to(folder): path.read_bytes() if path.is_file() else None for path in folder.rglob("*")
    }


@pytest.fixture
def python():
    """Runs code in a new process."""

    def run(code, *arguments, **options):
        command = [sys.executable, "-c", code, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    return run
