"""Fitting with a sentence encoder: here a table of word vectors, written out as an ONNX model."""

import json
import shutil
import sys

import numpy as np
import pytest
from taxotopic.tagging.encoder import topic_texts

import taxotopic as tt
from taxotopic.tagging.tree import Tree

pytest.importorskip("onnxruntime")

# No text has a title's word, so only the encoder can tie the two together.
TITLES = {"Kitchen": "baking", "Singing": "opera", "Deluge": "flood"}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protocol Buffers' encoding of (field number, value) pairs."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            encoded += varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def lookup_model(vectors):
    """The ONNX graph `hidden = Gather(vectors, input_ids)`. The numbers are those of onnx.proto."""
    float32, int64 = 1, 7

    def tensor(name, kind):
        return message((1, name), (2, message((1, message((1, kind))))))

    node = message((1, b"vectors"), (1, b"input_ids"), (2, b"hidden"), (4, b"Gather"))
    table = message(
        *((1, size) for size in vectors.shape), (2, float32), (8, b"vectors"), (9, vectors.tobytes())
    )
    graph = message(
        (1, node),
        (2, b"lookup"),
        (5, table),
        (11, tensor(b"input_ids", int64)),
        (12, tensor(b"hidden", float32)),
    )
    return message((1, 8), (7, graph), (8, message((2, 13))))


@pytest.fixture
def encoder(tmp_path, write):
    subjects = [*TITLES.values(), "astronomy"]
    used = [set(" ".join(write(subject, name="")).split()) for subject in subjects]
    axes = {word: axis for axis, words in enumerate(used) for word in sorted(words - set.intersection(*used))}
    axes = {"[UNK]": len(subjects), **axes, **{title.lower(): axis for axis, title in enumerate(TITLES)}}
    vectors = np.eye(16)[list(axes.values())] + np.random.default_rng(0).normal(0, 0.05, (len(axes), 16))
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "WordLevel",
            "unk_token": "[UNK]",
            "vocab": dict(zip(axes, range(len(axes)), strict=True)),
        },
    }
    folder = tmp_path / "encoder"
    folder.mkdir()
    (folder / "model.onnx").write_bytes(lookup_model(vectors.astype("<f4")))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture
def texts(write):
    return [text for subject in (*TITLES.values(), "astronomy") for text in write(subject)] + ["", None]


def test_an_encoder_finds_topics_and_the_saved_model_needs_none(
    encoder, texts, write, share, folder, monkeypatch
):
    assert share(tt.fit(list(TITLES), texts), texts, None) == 1
    tt.fit(list(TITLES), texts, encoder=encoder, output="model")
    shutil.rmtree(encoder)
    for module in ("onnxruntime", "tokenizers", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, module, None)
    model = tt.load("model")
    assert all(share(model, write(subject), title) > 0.9 for title, subject in TITLES.items())
    assert share(model, write("astronomy"), None) > 0.8
    assert not model.topics()["warning"].str.starts_with("no support").any()


def test_threads_change_nothing_with_an_encoder(encoder, texts, folder, contents):
    for threads in (1, 3):
        tt.fit(list(TITLES), texts, encoder=encoder, threads=threads, output=f"model{threads}")
    assert contents("model1") == contents("model3")


def test_an_encoder_takes_one_topic_and_one_document(encoder):
    model = tt.fit(["Kitchen"], ["oven flour dough"], encoder=encoder)
    assert model.topics()["title"].to_list() == ["Kitchen"]


@pytest.mark.parametrize("description", ["soccer, -NFL", "soccer -NFL", "-NFL; soccer"])
def test_an_encoder_never_reads_an_excluded_word(description):
    assert topic_texts(Tree(tt.Taxonomy.read({"Football": description}))) == ["Football. soccer"]


def test_the_thesis_method_takes_no_encoder(encoder, texts):
    with pytest.raises(tt.InputError, match="uses no encoder"):
        tt.fit(list(TITLES), texts, encoder=encoder, method="thesis")
