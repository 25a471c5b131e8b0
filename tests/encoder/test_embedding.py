import json
import os
import pickle
import shutil
import string
import subprocess
import sys

import numpy as np
import pytest

from taxotopic import InputError
from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.text.encoder import Encoder, choose_encoder

ONE = Workers(1)
TEXTS = ["oven flour", "An aria", "rain " * 300, "", " ", "flood \ud800", "oven flour", "x" * 5_000_000]


def load(folder, sample=()):
    return choose_encoder(folder, "en", sample)


def configure(folder, name, **content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(content))


def test_any_text_gets_a_unit_vector_and_like_meanings_lie_close(folder):
    encoder = load(folder)
    vectors = encoder.embed([*TEXTS, "kitchen"], ONE)
    assert vectors.dtype == np.float32 and vectors.shape == (9, encoder.dimensions)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-6)
    assert vectors[0] @ vectors[-1] > 0.95 and vectors[1] @ vectors[-1] < 0.2
    assert encoder.embed([], ONE).shape == encoder.embed_short([], ONE).shape == (0, 16)


def test_a_vector_depends_on_its_text_alone(folder):
    encoder = load(folder)
    texts = [" ".join(np.random.default_rng(n).choice(encoder.whole_words(), n % 9)) for n in range(300)]
    alone = np.concatenate([encoder.embed([text], ONE) for text in texts])
    with Workers(3) as workers:
        assert np.array_equal(encoder.embed(texts, workers), alone)
        assert np.array_equal(encoder.embed_short(texts, workers), encoder.embed_short(texts, ONE))
    assert encoder.embed_short(texts, ONE) == pytest.approx(alone, abs=1e-6)


def test_only_the_first_tokens_are_read_and_the_closing_one_stays(folder):
    encoder = load(folder)
    assert encoder.token_counts(["", "oven rain", "rain " * 300]).tolist() == [2, 4, 128]
    cut = encoder.embed(["oven aria rain flood", " " * 300 + "oven aria rain"], ONE, tokens=4)
    assert np.array_equal(cut, encoder.embed(["oven aria"] * 2, ONE))


def test_first_token_pooling_and_a_prefix_follow_the_configuration(folder):
    plain = load(folder)
    configure(folder, "config_sentence_transformers.json", prompts={"query": "rain "})
    assert load(folder).fingerprint == plain.fingerprint
    configure(folder, "config_sentence_transformers.json", prompts={"query": "rain ", "passage": "aria "})
    assert np.array_equal(load(folder).embed(["oven"], ONE), plain.embed(["rain oven"], ONE))
    configure(folder, "1_Pooling/config.json", pooling_mode_cls_token=True)
    assert np.array_equal(*load(folder).embed(["oven", "opera"], ONE))


def test_a_saved_copy_works_in_a_new_process_and_leaves_no_telemetry(tiny, tmp_path):
    folder = tiny.write_tiny_encoder(tmp_path / "split", [["oven"], ["rain"]], separate_weights=True)
    encoder = load(folder)
    expected = encoder.embed(["oven rain rain"], ONE)
    storage.save(tmp_path / "model", "model", *encoder.to_arrays())
    shutil.rmtree(folder)
    copy = Encoder.from_arrays(*storage.load(tmp_path / "model", "model"))
    script = """
import pickle, sys
encoder, workers = pickle.load(sys.stdin.buffer)
assert not {"onnxruntime", "tokenizers"} & set(sys.modules)
sys.stdout.buffer.write(encoder.embed(["oven rain rain"], workers).tobytes())
assert "huggingface_hub" not in sys.modules
"""
    home = tmp_path / "home"
    home.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    output = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps((copy, ONE)), env=environment | {"HOME": str(home)}
    )
    assert copy == encoder and output == expected.tobytes()
    assert not list(home.iterdir())


def test_a_missing_or_damaged_folder_is_named(tiny, folder):
    with pytest.raises(InputError, match=r"absent .* not a folder"):
        load(folder / "absent")
    (folder / "model.onnx").write_text("rubbish")
    with pytest.raises(InputError, match=r"tiny .* damaged"):
        load(folder)
    (folder / "model.onnx").write_bytes(tiny.lookup_graph(np.zeros((9, 16), "<f4"), "../private"))
    with pytest.raises(InputError, match="outside its folder"):
        load(folder)
    (folder / "model.onnx").unlink()
    with pytest.raises(InputError, match=r"no model\.onnx"):
        load(folder)


@pytest.fixture
def speller(tiny, tmp_path):
    """An encoder that knows a few English words, and spells the others."""
    letters = string.ascii_lowercase + "äöưởờộáậ"
    words = ["the", "storm", "closed", "roads", "cordless", "drill", "with", "battery"]
    pieces = [*letters, *(f"##{letter}" for letter in letters), *words, "##ing"]
    folder = tiny.write_tiny_encoder(tmp_path / "speller", [pieces])
    vocabulary = {piece: number for number, piece in enumerate([*tiny.SPECIAL, *pieces])}
    model = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tiny.write_tokenizer(folder, {"type": "WordPiece", "vocab": vocabulary, **model})
    assert load(folder).whole_words() == words
    return folder


@pytest.mark.parametrize(
    ("text", "legible"),
    [
        ("@qzxvwk The storm closed the roads ❤️ #stormwatchnow https://example.org/qwkzjx", True),
        ("XKR-4410B cordless drill with battery QZPWM ab12cd34ef", True),
        ("暴风雨导致多条道路封闭", False),
        ("Myrsky sulki useita teitä", False),
        ("Mưa lớn làm ngập đường", False),
    ],
)
def test_an_encoder_that_cannot_read_the_corpus_is_not_used(speller, caplog, text, legible):
    assert (load(speller, [text] * 10) is not None) == legible
    assert ("cannot read these texts" in caplog.text) != legible


def test_an_encoder_of_whole_words_need_know_only_some(folder):
    assert load(folder, ["Heavy rain closed several mountain roads"] * 5) is not None
    assert load(folder, ["暴风雨导致多条道路封闭"] * 5) is None
