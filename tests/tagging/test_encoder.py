"""Fitting and tagging with a sentence encoder: here a table of word vectors, written out as an ONNX model."""

import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import taxotopic as tt
from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.api import applying
from taxotopic.corpus import collection
from taxotopic.models import fitted
from taxotopic.tagging.learning import preparing
from taxotopic.text.encoder import Encoder, choose_encoder, choosing
from taxotopic.text.encoder.files import Unavailable
from taxotopic.text.encoder.network import Network

# No text has a title's word, so only the encoder can tie the two together.
TITLES = {"Kitchen": "baking", "Singing": "opera", "Deluge": "flood"}
# And no text of a fit has these.
UNSEEN = {"Kitchen": "scone brioche", "Singing": "cantata diva", "Deluge": "torrent inundation"}


@pytest.fixture
def texts(write):
    return [text for subject in (*TITLES.values(), "astronomy") for text in write(subject)] + ["", None]


@pytest.fixture
def read(monkeypatch):
    """Grows by each text that an encoder is given."""
    given = []

    def watched(embed):
        return lambda self, texts, *more, **options: (
            given.extend(texts) or embed(self, texts, *more, **options)
        )

    for name in ("embed", "embed_short"):
        monkeypatch.setattr(Encoder, name, watched(getattr(Encoder, name)))
    return given


@pytest.fixture
def finds_topics(write, share):
    return lambda model, **options: all(
        share(model, write(subject), title, **options) > 0.85 for title, subject in TITLES.items()
    )


def test_an_encoder_finds_topics_that_no_text_names(encoder, texts, write, share, finds_topics):
    assert share(tt.fit(list(TITLES), texts), texts, None) == 1
    model = tt.fit(list(TITLES), texts, encoder=encoder)
    assert finds_topics(model) and model.encoder == "tiny"
    assert share(model, write("astronomy"), None) > 0.8
    assert not model.topics()["warning"].str.starts_with("no support").any()


def test_a_saved_model_tags_in_a_process_that_has_no_encoder_and_no_hub(encoder, texts, folder):
    shutil.copytree(encoder, "copy")
    pl.DataFrame({"text": texts}).write_parquet("texts.parquet")
    expected = tt.fit(list(TITLES), texts, encoder="./copy", output="model").classify("texts.parquet")
    shutil.rmtree("copy")
    script = (
        "import sys; sys.modules['huggingface_hub'] = None; import taxotopic as tt\n"
        "tt.classify('model', 'texts.parquet', output='tags.parquet')"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert pl.read_parquet("tags.parquet").equals(expected) and expected["title"].n_unique() == 4


@pytest.mark.parametrize("fast", [False, True])
def test_threads_and_batches_change_nothing(encoder, texts, folder, contents, monkeypatch, fast):
    for threads in (1, 3):
        tt.fit(list(TITLES), texts, encoder=encoder, fast=fast, threads=threads, output=f"model{threads}")
    assert contents("model1") == contents("model3")
    model = tt.load("model1")
    expected = model.classify(texts, top=2, threads=1)
    alone = pl.concat(model.classify([text]) for text in texts[::40])
    assert alone.drop("id").equals(expected.filter(rank=1).drop("id").gather_every(40))
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 90)
    monkeypatch.setattr(fitted, "BLOCK", 7)
    assert model.classify(texts, top=2, threads=3).equals(expected)


@pytest.mark.parametrize("fast", [False, True])
def test_loading_and_saving_again_loses_nothing(encoder, texts, folder, contents, fast):
    examples = [(texts[0], "Singing")]
    tt.fit([*TITLES, "Other"], texts, encoder=encoder, fast=fast, examples=examples, output="first")
    tt.load("first").save("second")
    assert contents("first") == contents("second")


def test_a_fast_fit_encodes_no_document_then_or_later(encoder, texts, read, finds_topics, tmp_path):
    tt.fit(list(TITLES), texts, encoder=encoder, fast=True, output=tmp_path)
    assert "Kitchen" in read and max(len(text.split()) for text in read) <= 4
    read.clear()
    assert finds_topics(tt.load(tmp_path)) and not read
    assert not list(tmp_path.rglob("encoder_*"))


def test_fast_leaves_the_texts_to_the_student(encoder, texts, read, finds_topics, command):
    model = tt.fit(list(TITLES), texts, encoder=encoder, output="model")
    read.clear()
    assert finds_topics(model, fast=True)
    assert command("classify model next-week.csv --fast").status == 0 and not read
    model.classify(["oven and flour"])
    assert read == ["oven and flour"]


@pytest.mark.parametrize("fast", [False, True])
def test_the_student_knows_words_that_the_fit_never_saw(encoder, texts, fast):
    model = tt.fit(list(TITLES), texts, encoder=encoder, fast=fast)
    found = model.classify(list(UNSEEN.values()), leaf=True, fast=True)
    assert found["title"].to_list() == list(UNSEEN)
    for evidence, text in zip(found["evidence"], UNSEEN.values(), strict=True):
        assert set(evidence.split(", ")) <= set(text.split())


def test_the_encoder_reads_a_bounded_part_of_a_large_corpus(encoder, texts, read, finds_topics, monkeypatch):
    monkeypatch.setattr(
        preparing, "LIMITS", replace(preparing.LIMITS, encoded_tokens=2000, student_tokens=900)
    )
    model = tt.fit(list(TITLES), texts, encoder=encoder)
    assert 600 < sum(len(text.split()) + 2 for text in read if text in texts) <= 900
    read.clear()
    assert finds_topics(model) and not read


def test_a_cache_spares_the_encoder_and_changes_nothing(encoder, texts, write, folder, contents, monkeypatch):
    for name, cache in (("plain", None), ("cold", "vectors"), ("warm", "vectors")):
        tt.fit(list(TITLES), texts, encoder=encoder, cache=cache, output=name)
    assert contents("plain") == contents("cold") == contents("warm")
    new = write("opera", 20)
    expected = tt.classify("plain", new)
    assert tt.classify("plain", new, cache="vectors").equals(expected)
    monkeypatch.delattr(Network, "run")
    assert tt.classify("plain", new, cache="vectors").equals(expected)


def test_a_long_wait_for_the_encoder_is_announced_once(encoder, texts, monkeypatch, caplog):
    model = tt.fit(list(TITLES), texts, encoder=encoder)
    expected = model.classify(texts)
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 50)
    assert "--fast" not in caplog.text
    monkeypatch.setattr(applying, "_TOKENS_A_SECOND", 5)
    model.classify(texts, fast=True, threads=1)
    assert "--fast" not in caplog.text
    assert model.classify(texts, threads=1).equals(expected)
    assert caplog.text.count("--fast") == 1


def test_a_fit_goes_on_without_a_default_encoder_that_cannot_be_had(
    texts, share, monkeypatch, caplog, tmp_path
):
    def unreachable(*_):
        raise Unavailable("There is no network.")

    monkeypatch.delenv("TAXOTOPIC_ENCODER")
    monkeypatch.setattr(choosing, "from_hub", unreachable)
    tt.fit(["Baking", "Opera"], texts, output=tmp_path)
    assert "without the encoder" in caplog.text and "--encoder none" in caplog.text
    assert tt.load(tmp_path).encoder is None and share(tt.load(tmp_path), texts[:100], "Baking") > 0.85
    with pytest.raises(tt.InputError, match="no network"):
        tt.fit(["Baking", "Opera"], texts, encoder="someone/encoder")


@pytest.mark.parametrize("options", [{}, {"fast": True}, {"leaf": True, "top": 3}])
def test_every_tag_has_evidence_from_its_text(encoder, texts, options):
    new = [*texts[::5], *UNSEEN.values(), "diva", "people today"]
    tags = tt.fit(list(TITLES), texts, encoder=encoder).classify(new, **options).drop_nulls("topic")
    assert len(tags) > 50
    for number, evidence in tags.select("id", "evidence").rows():
        assert set(evidence.split(", ")) <= set(new[int(number) - 1].split())


def test_a_saved_model_holds_no_sentence_and_no_documents_vector(encoder, texts, contents, tmp_path):
    # The lone text on tennis is all that its topic has, and the last is a correction.
    private = [
        "Quilliam lost the tiebreak after the umpire saw a backhand",
        "Oriel hid the comet in the dough",
    ]
    texts = [*filter(None, texts), *private]
    tt.fit([*TITLES, "Tennis"], texts, encoder=encoder, examples=[(private[1], "Kitchen")], output=tmp_path)
    saved = b"".join(contents(tmp_path).values()).lower()
    assert not any(" ".join(text.lower().split()[:3]).encode() in saved for text in texts)

    def unit(rows):
        return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)

    arrays, model = storage.load(tmp_path, "model")[1], tt.load(tmp_path).handle.fitted
    shard = collection.Shard(pl.DataFrame({"text": private}), model.analyser)
    vectors = next(model.posteriors(shard)).batch.vectors
    exact = choose_encoder(encoder, "en", []).embed(private, Workers(1))
    assert not any(len(array) in (len(texts), len(texts) + 1) for array in arrays.values() if array.ndim == 2)
    for own in (vectors, vectors[:, : exact.shape[1]], exact):
        tables = [array for array in arrays.values() if array.shape[1:] == own.shape[1:]]
        assert (unit(np.vstack(tables).astype(float)) @ unit(own).T).max() < 0.999


@pytest.mark.parametrize("description", ["soccer, -NFL", "soccer -NFL", "-NFL; soccer"])
def test_an_encoder_never_reads_an_excluded_word_with_the_title(encoder, texts, read, description):
    tt.fit({"Football": description}, texts, encoder=encoder, fast=True)
    assert {text for text in read if text.startswith("Football:")} == {"Football: soccer"}


def test_the_thesis_method_takes_no_encoder(encoder, texts):
    with pytest.raises(tt.InputError, match="uses no encoder"):
        tt.fit(list(TITLES), texts, encoder=encoder, method="thesis")
