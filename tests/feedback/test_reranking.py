"""`search --rerank`, with a tiny encoder that knows two senses of "bank"."""

import logging
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import taxotopic as tt
from taxotopic.cli.app import app
from taxotopic.corpus import collection
from taxotopic.retrieval import bm25
from taxotopic.text.encoder.network import Network

TEXTS = ["bank loan", "bank credit", "bank stream", "bank interest", "jazz"]
KINDS = [{}, {"feedback": "rm3"}, {"feedback": "none"}]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    write = runpy.run_path(str(Path(__file__).parents[1] / "encoder/tiny.py"))["write_tiny_encoder"]
    meanings = [["river", "stream", "mud", "bank"], ["money", "loan", "credit", "interest", "bank"], ["jazz"]]
    return write(tmp_path_factory.mktemp("encoders") / "tiny", meanings)


@pytest.mark.parametrize("options", KINDS)
def test_meaning_decides_between_hits_with_the_same_word(encoder, options):
    assert tt.search(TEXTS, "money bank", rerank=True, encoder=encoder, **options)["id"][-1] == "3"
    hits = tt.search(TEXTS, ["river bank", "?", "zebra"], rerank=True, encoder=encoder, **options)
    assert hits["id"][0] == "3"
    assert sorted(hits["id"]) == ["1", "2", "3", "4"]
    assert hits["score"].is_sorted(descending=True)


def test_the_published_method_can_be_reranked(encoder):
    hits = tt.search(TEXTS, ["bank", "jazz"], method="thesis", rerank=True, encoder=encoder)
    assert sorted(hits.select("query", "id").rows()) == [*(("bank", name) for name in "1234"), ("jazz", "5")]


def test_a_ranking_is_the_same_at_any_length_in_any_batch_and_from_any_shards(encoder, monkeypatch):
    texts = [f"{TEXTS[row % 4]} {'w1 ' * (row % 7)} w{row % 50}" for row in range(400)]
    options = {"rerank": True, "encoder": encoder}
    long = tt.search(texts, "river bank", top=300, **options)
    assert long["id"].n_unique() == 300
    assert long.head(5).equals(tt.search(texts, "river bank", top=5, **options))
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 150)
    monkeypatch.setattr(bm25, "RESIDENT_SHARDS", 1)
    batch = tt.search(texts, ["money"] * 300 + ["river bank"], top=300, threads=2, **options)
    assert batch["id"].to_list() == long["id"].to_list()


def test_a_corpus_and_a_cache_encode_each_text_once(encoder, monkeypatch, tmp_path):
    corpus, options = tt.Corpus.read(TEXTS), {"rerank": True, "encoder": encoder}
    first = corpus.search("river bank", **options)
    assert first.equals(tt.search(TEXTS, "river bank", cache=tmp_path, **options))
    runs, run = [], Network.run
    monkeypatch.setattr(Network, "run", lambda self, ids: runs.append(ids) or run(self, ids))
    assert first.equals(corpus.search("river bank", **options))
    assert not runs
    assert first.equals(tt.search(TEXTS, "river bank", cache=tmp_path, **options))
    assert len(runs) == 1  # The trial of the files.


def test_no_encoder_is_refused_before_any_document_is_read(encoder):
    for options in ({"encoder": "none"}, {}):  # The tests set TAXOTOPIC_ENCODER to none.
        with pytest.raises(tt.InputError, match="--rerank needs an encoder"):
            tt.search("absent.csv", "bank", rerank=True, **options)
    with pytest.raises(tt.InputError, match="that can read the documents"):
        tt.search(
            ["Die Eltern kaufen heute frisches Gemüse auf dem Wochenmarkt"],
            "Eltern",
            rerank=True,
            encoder=encoder,
        )


def test_the_command(encoder, tmp_path, caplog):
    (tmp_path / "texts.csv").write_text("\n".join(["text", *TEXTS]))
    line = ["search", str(tmp_path / "texts.csv"), "river bank", "--top", "1", "--encoder", str(encoder)]
    assert "river bank,3,1," in CliRunner().invoke(app, [*line, "--rerank"]).stdout
    with caplog.at_level(logging.WARNING, "taxotopic"):
        tt.search(TEXTS, "bank", encoder=encoder)
    assert "no effect without --rerank" in caplog.text


def test_a_searched_corpus_works_in_another_process_which_loads_no_encoder():
    corpus = tt.Corpus.read(TEXTS)
    corpus.search("jazz", feedback="none")
    script = (
        "import pickle, sys; hits = pickle.load(sys.stdin.buffer).search('jazz', feedback='none');"
        "print(*hits['id'], 'taxotopic.text.encoder' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(corpus), capture_output=True)
    assert done.stdout.split() == [b"5", b"False"]
