"""`match` with a tiny encoder, which reads each ad or teaches a student."""

import logging
import runpy
from pathlib import Path

import numpy as np
import pytest

import taxotopic as tt
from taxotopic._linalg.dense import unit
from taxotopic._runtime.workers import Workers
from taxotopic.shorttext import meanings
from taxotopic.shorttext.nearest import Clusters
from taxotopic.text.encoder.network import Network

IN_ADS = [["flour", "ovens", "yeast"], ["tyres", "fuel", "brakes"], ["moons", "comets", "orbits"]]
IN_PAGES = ["baking", "racing", "stargazing"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    write = runpy.run_path(str(Path(__file__).parents[1] / "encoder/tiny.py"))["write_tiny_encoder"]
    groups = [[*words, page] for words, page in zip(IN_ADS, IN_PAGES, strict=True)]
    return write(tmp_path_factory.mktemp("encoders") / "tiny", groups)


@pytest.fixture(params=["reader", "student"])
def ads(request, monkeypatch):
    """Ad n, from 1, is on subject (n - 1) % 3."""
    if request.param == "student":
        monkeypatch.setattr(meanings, "MOST_TOKENS", 0)
        monkeypatch.setattr(meanings, "TEACHING_ADS", 60)
    random = np.random.default_rng(0)
    return [" ".join(random.choice(IN_ADS[row % 3], 3)) for row in range(4_200)] + ["", "the"]


def test_meaning_matches_pages_that_share_no_word(encoder, ads):
    assert tt.match(IN_PAGES, ads, encoder="none").is_empty()
    table = tt.match([*IN_PAGES, "", "of the"], ads, encoder=encoder, top=150)
    assert table["id"].unique_counts().to_list() == [150] * 3
    assert ((table["match"].cast(int) - table["id"].cast(int)) % 3 == 0).all()
    assert table["score"].is_between(0.5, 1).all()
    assert tt.match(["", "of the"], ads, encoder=encoder).is_empty()


def test_words_decide_between_ads_of_one_meaning(encoder):
    table = tt.match(["baking with yeast"], ["flour", "yeast", "tyres", "moons"], encoder=encoder)
    assert table.select("match", "words").rows() == [("2", "yeast"), ("1", "")]


def test_a_page_gets_the_same_ads_alone_as_in_any_batch(encoder, ads):
    random, words = np.random.default_rng(1), np.append(IN_ADS, IN_PAGES)
    pages = [" ".join(random.choice(words, 3)) for _ in range(600)]
    together = tt.match(pages, ads, encoder=encoder, top=3, threads=1)
    index = tt.Ads(ads, encoder=encoder, threads=3)
    assert together.equals(index.match(pages, top=3, threads=3))
    assert together.filter(id="600").drop("id").equals(index.match(pages[-1:], top=3).drop("id"))


def test_the_encoder_reads_only_a_sample_of_many_ads_and_no_page(encoder, monkeypatch):
    monkeypatch.setattr(meanings, "MOST_TOKENS", 1_000)
    monkeypatch.setattr(meanings, "TEACHING_ADS", 50)
    runs, run = [], Network.run
    monkeypatch.setattr(Network, "run", lambda self, ids: runs.append(ids) or run(self, ids))
    texts = [f"{IN_ADS[row % 3][0]} {row % 40} {row // 40}" for row in range(1_000)]
    assert len(tt.match(texts, texts, encoder=encoder, top=1)) == 1_000
    assert len(runs) < 60


def test_with_fast_the_encoder_reads_no_page_for_a_few_ads_either(encoder, monkeypatch):
    ads = tt.Ads([" ".join(words) for words in IN_ADS], encoder=encoder, fast=True)
    monkeypatch.setattr(Network, "run", None)
    assert ads.match(IN_PAGES, top=1)["match"].to_list() == ["1", "2", "3"]


def test_texts_that_the_encoder_cannot_read_are_matched_by_their_words(encoder, caplog):
    foreign = ["Frisches Gemüse gibt heute auf dem Wochenmarkt nebenan", "Günstige Fahrräder für Kinder"]
    with caplog.at_level(logging.WARNING, "taxotopic"):
        assert tt.match(["Gemüse"], foreign, encoder=encoder).equals(tt.match(["Gemüse"], foreign))
        assert "cannot read these texts" in caplog.text
        assert tt.match(foreign[:1], ["flour", "tyres", "zebras"], encoder=encoder).is_empty()
        assert "cannot read many of the pages" in caplog.text


def test_clusters_find_nearly_all_the_nearest_vectors():
    random = np.random.default_rng(0)
    points = random.normal(size=(100, 16))[random.integers(100, size=30_050)] + random.normal(
        0, 0.5, (30_050, 16)
    )
    queries, vectors = np.split(unit(points.astype(np.float32)), [50])
    hits = Clusters(vectors, Workers(1)).nearest(queries, 10)
    best = np.argsort(-queries @ vectors.T)[:, :10]
    assert (hits.rows.reshape(50, 10) == best).mean() > 0.95
