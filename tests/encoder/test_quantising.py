import hashlib

import numpy as np
import pytest

from taxotopic._runtime.workers import Workers
from taxotopic.text.encoder import Encoder, choose_encoder, quantising
from taxotopic.text.encoder.network import Network
from taxotopic.text.encoder.quantising import message

ONE = Workers(1)
# Of one length, but the special tokens' faint vectors are all that the last has.
TEXTS = ["oven flour", "opera rain", "flood aria", "unknown words"]


@pytest.fixture
def dynamic(folder):
    """The tiny encoder, with each token's vector rounded to bytes by the range of its batch."""
    model = (folder / "model.onnx").read_bytes()
    rounded = [b"rounded", b"scale", b"zero"]
    nodes = (
        message((1, b"hidden"), *((2, name) for name in rounded), (4, b"DynamicQuantizeLinear")),
        message(*((1, name) for name in rounded), (2, b"restored"), (4, b"DequantizeLinear")),
    )
    kept = [field for field in quantising.fields(quantising.values(model, 7)[0]) if field[0] != 12]
    graph = message(*kept, *((1, node) for node in nodes), (12, message((1, b"restored"))))
    (folder / "model.onnx").write_bytes(message((1, 8), (7, graph), (8, message((2, 13)))))
    return folder


def know_ranges(monkeypatch, folder):
    checksum = hashlib.sha256((folder / "model.onnx").read_bytes()).hexdigest()
    monkeypatch.setattr(quantising, "ENGLISH_GRAPH", checksum)
    monkeypatch.setattr(quantising, "_ENGLISH_RANGES", [(-0.2, 1.2)])


def alone(encoder):
    return np.concatenate([encoder.embed([text], ONE) for text in TEXTS])


def test_a_dynamic_network_reads_each_text_alone(dynamic):
    encoder = choose_encoder(dynamic, "en", [])
    assert np.array_equal(encoder.embed(TEXTS, ONE), alone(encoder))
    assert not np.array_equal(encoder.embed_short(TEXTS, ONE), alone(encoder))


def test_with_known_ranges_texts_share_a_batch_and_do_not_affect_each_other(dynamic, monkeypatch):
    before = choose_encoder(dynamic, "en", [])
    know_ranges(monkeypatch, dynamic)
    encoder, sizes, run = choose_encoder(dynamic, "en", []), [], Network.run
    expected = alone(encoder)
    assert encoder.fingerprint != before.fingerprint
    assert expected[:3] == pytest.approx(alone(before)[:3], abs=0.02)
    monkeypatch.setattr(Network, "run", lambda network, ids: sizes.append(len(ids)) or run(network, ids))
    assert np.array_equal(encoder.embed(TEXTS, ONE), expected)
    assert sizes == [len(TEXTS)]


def test_a_model_saved_with_the_dynamic_network_keeps_its_vectors(dynamic, monkeypatch):
    saved = choose_encoder(dynamic, "en", [])
    expected = saved.embed(TEXTS, ONE)
    know_ranges(monkeypatch, dynamic)
    monkeypatch.setattr("taxotopic.text.encoder.embedding._loaded", {})
    assert np.array_equal(Encoder.from_arrays(*saved.to_arrays()).embed(TEXTS, ONE), expected)
