"""A real ONNX encoder of a few kilobytes, in which a text means the average of its words."""

import json
from pathlib import Path

import numpy as np

SPECIAL = ("[UNK]", "[CLS]", "[SEP]")


def write_tiny_encoder(folder, meanings, *, separate_weights=False):
    """Write an encoder in which the words of each list in `meanings` share a direction, and return `folder`.

    Case is ignored. A word in several lists lies between them. Other words are unknown: they and the special
    tokens have a faint direction of their own, which shows only in a text with no known word.
    """
    words = list(dict.fromkeys([*SPECIAL, *(word.lower() for group in meanings for word in group)]))
    ids = {word: number for number, word in enumerate(words)}
    # Unlike NumPy's newer generators, this one promises the same numbers in every release.
    vectors = np.random.RandomState(0).normal(0, 0.03, (len(words), max(16, len(meanings) + 1)))
    for axis, group in enumerate(meanings):
        vectors[[ids[word.lower()] for word in group], axis] += 1
    vectors[: len(SPECIAL), -1] += 1
    vectors[: len(SPECIAL)] *= 0.02
    vectors = vectors.astype("<f4")

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(
        lookup_graph(vectors, "model.onnx_data" if separate_weights else None)
    )
    if separate_weights:
        (folder / "model.onnx_data").write_bytes(vectors.tobytes())
    write_tokenizer(folder, {"type": "WordLevel", "unk_token": "[UNK]", "vocab": ids})
    return folder


def write_tokenizer(folder, model):
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": model,
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))


def lookup_graph(vectors, location=None):
    """The ONNX graph `hidden = Gather(vectors, input_ids)`. The numbers are those of onnx.proto."""
    float32, int64 = 1, 7

    def tensor(name, kind):
        return message((1, name), (2, message((1, message((1, kind))))))

    if location:
        content = [(13, message((1, b"location"), (2, location.encode()))), (14, 1)]
    else:
        content = [(9, vectors.tobytes())]
    graph = message(
        (1, message((1, b"vectors"), (1, b"input_ids"), (2, b"hidden"), (4, b"Gather"))),
        (2, b"lookup"),
        (5, message(*((1, size) for size in vectors.shape), (2, float32), (8, b"vectors"), *content)),
        (11, tensor(b"input_ids", int64)),
        (12, tensor(b"hidden", float32)),
    )
    return message((1, 8), (7, graph), (8, message((2, 13))))


def message(*fields):
    """Protocol Buffers' encoding of (field number, value) pairs."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            encoded += varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
