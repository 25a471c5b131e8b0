"""Tests against a real MediaWiki. `make test-mediawiki` starts one and runs them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import taxotopic as tt
from taxotopic._runtime.workers import Workers
from taxotopic.sources import fetch_examples
from taxotopic.sources.settings import WebSettings

WIKI = os.environ["WIKI"]


def fetch(address, queries, **changes):
    return fetch_examples(f"mediawiki:{address}", queries, Workers(1), WebSettings(**changes))


@pytest.mark.parametrize("path", ["", "/", "/api.php", "/index.php/Main_Page", "/index.php?title=Jazz"])
def test_any_address_of_the_wiki_will_do(path):
    pages = fetch(WIKI + path, [("Jazz", "Music"), ("Opera", "Music")])
    found = dict(pages.select("id", "query").iter_rows())
    assert found == {"Jazz": [0], "Bebop": [0], "Opera": [1], "Aria": [1]}


def test_text_is_plain_and_redirects_are_followed():
    texts = dict(fetch(WIKI, [("Tennis", "")]).select("id", "text").iter_rows())
    assert texts.keys() == {"Tennis", "Backhand"}
    assert texts["Tennis"].startswith("Tennis\n\nTennis is a sport")
    assert "topspin" in texts["Backhand"], "a page with no introduction is fetched whole"
    assert not set("<['") & set("".join(texts.values()))


def test_odd_titles_are_plain_words():
    pages = fetch(WIKI, [('"Jazz" (-bebop*)', ""), ("Unheard-of", ""), ("C++ & X", "")])
    assert set(pages["query"].explode()) == {0}


def test_a_taxonomy_alone_gives_a_classifier(tmp_path: Path):
    (tmp_path / "topics.txt").write_text("Sport\n  Football\n  Tennis\nMusic\n  Jazz\n  Opera\n")
    command = ["fit", "topics.txt", "--reference", f"mediawiki:{WIKI}", "-o", "model"]
    subprocess.run([sys.executable, "-m", "taxotopic", *command], cwd=tmp_path, check=True)
    texts = {
        "Football": "The goalkeeper saved a late penalty",
        "Tennis": "She broke her racket after a weak serve",
        "Jazz": "A long saxophone solo over blues chords",
        "Opera": "The soprano and the tenor sang with the orchestra",
    }
    labels = tt.load(tmp_path / "model").classify(list(texts.values()), leaf=True)
    assert labels["title"].to_list() == list(texts)
