"""How examples and titles are read."""

import runpy
from pathlib import Path

import polars as pl

import taxotopic as tt


def test_the_encoder_reads_examples_that_are_not_among_the_documents(fit, docs, tmp_path):
    """Only the encoder sees function words, so nothing else can tell these texts apart."""
    meanings = [["orchard"], ["harbour"], ["theatre"], ["above"], ["below"]]
    tiny = runpy.run_path(str(Path(__file__).parents[1] / "encoder" / "tiny.py"))
    encoder = tiny["write_tiny_encoder"](tmp_path / "encoder", meanings)
    sides = {"above": "orchard", "below": "theatre"}
    examples = [(f"{side} parcel {'very ' * n}", topic) for side, topic in sides.items() for n in range(12)]
    model = fit(examples, docs.head(30), encoder=encoder)
    texts = pl.DataFrame({"text": ["parcel above", "parcel below"]})
    assert model.classify(texts, leaf=True)["topic"].to_list() == ["orchard", "theatre"]


def test_a_title_matches_forms_that_the_stemmer_cuts_elsewhere(tmp_path):
    topics = pl.DataFrame({"id": ["research", "safety"], "title": ["tutkimus", "turvallisuus"]})
    docs = pl.DataFrame({"text": ["uusi tutkimus valmistui", "turvallisuus parani"]})
    tt.fit(topics, docs, language="fi", encoder="none", threads=1).save(tmp_path / "model")
    texts = pl.DataFrame({"text": ["tutkimuksen tulokset", "turvallisuuden vuoksi"]})
    assert tt.load(tmp_path / "model").classify(texts, leaf=True)["topic"].to_list() == ["research", "safety"]
