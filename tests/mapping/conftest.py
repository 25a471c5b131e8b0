import runpy
from pathlib import Path

import pytest

from taxotopic.errors import log

MEANINGS = [
    ["football", "soccer"],
    ["cars", "autos"],
    ["films", "cinema"],
    ["tennis"],
    ["opera"],
    ["planet", "orbit", "astronomy"],
    ["metal", "alloy", "chemistry"],
    ["mercury"],
    ["knitting"],
    ["gardens"],
    ["weather"],
]


@pytest.fixture(autouse=True)
def logged(monkeypatch):
    monkeypatch.setattr(log, "propagate", True)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    write = runpy.run_path(str(Path(__file__).parents[1] / "encoder" / "tiny.py"))["write_tiny_encoder"]
    return write(tmp_path_factory.mktemp("tiny"), MEANINGS)
