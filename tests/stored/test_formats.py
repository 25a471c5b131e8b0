"""Folders that earlier versions saved must open whole. They are made from 80 rows of examples/news.csv.

The encoder in format 2's models is the tests' own tiny one.
"""

from pathlib import Path

import pytest

import taxotopic as tt
from taxotopic._runtime import storage

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
TEXTS = ["The striker scored a late goal for the football club", "Hospital wards are short of nurses", ""]
CORRECTED = "Crowd boos the umpire over a disputed serve at set point"


def test_the_current_format_has_its_folder():
    assert FORMATS[-1].name == f"format-{storage.FORMAT_VERSION}"


def test_a_migrated_model_keeps_its_typical_lines_and_corrections_when_saved_again(tmp_path):
    migrated = tt.load(FORMATS[0] / "model")
    migrated.save(tmp_path)
    saved, texts = tt.load(tmp_path), [*TEXTS, CORRECTED]
    assert storage.format_of(tmp_path) == storage.FORMAT_VERSION
    assert saved.topics("Football")["typical"].item() and saved.topics().equals(migrated.topics())
    assert saved.classify(texts).equals(migrated.classify(texts))
    assert saved.classify([CORRECTED]).select("title", "score").row(0) == ("Tennis", 1.0)


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
class TestStored:
    def test_corpus(self, folder):
        corpus = tt.Corpus.read(folder / "corpus")
        assert len(corpus) == 80
        assert corpus.search("cholera", feedback="none")["id"][0] == "n001"

    def test_model(self, folder):
        model = tt.load(folder / "model")
        assert len(model.taxonomy) == 12
        assert model.classify(TEXTS)["title"].to_list() == ["Football", "Hospitals", None]
        assert "vaccine" in model.topics("Vaccines")["words"][0].lower()
        corrected = model.classify([CORRECTED])
        assert corrected.select("title", "score").row(0) == ("Tennis", 1.0)
        trends = model.track(folder / "corpus", every="week")
        assert trends.filter(title="Sport")["total"].sum() == 80

    def test_thesis_model(self, folder):
        paths = tt.load(folder / "thesis").classify(TEXTS)["path"].str.split(" > ").list.first()
        assert paths.to_list() == ["Sport", "Health", None]

    def test_lda(self, folder):
        mixtures = tt.load(folder / "lda").transform(TEXTS)
        assert mixtures.shape == (3, 4)
        assert mixtures.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("folder", FORMATS[1:], ids=lambda folder: folder.name)
def test_a_model_brings_its_encoder_and_may_give_several_tags(folder):
    assert (
        tt.load(folder / "model").classify(["A cyclone and a monsoon"], leaf=True)["title"].item() == "Floods"
    )
    tags = tt.load(folder / "multi").classify(["The football club scored a goal. The river flood rose."])
    assert {"Football", "Floods"} <= set(tags["title"])
