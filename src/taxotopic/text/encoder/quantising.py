"""Static quantisation of the English encoder, so that texts can share a batch and not affect each other.

As published, the network rounds each layer's input to a byte by the range of the whole batch. Texts would
have to run alone, and all the weights would be read again for each.
"""

import hashlib
import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

MARK = "taxotopic.static"  # The key that such a graph has in its metadata.
ENGLISH_GRAPH = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"  # Its SHA-256.
# The least and the greatest input of the four products in each layer, which `benchmarks/encoder.py` measures.
_ENGLISH_RANGES = (
    (-2.4, 6.33), (-3.08, 1.65), (-6.07, 28.39), (-0.2, 24.71),
    (-3.59, 8.14), (-1.9, 2.09), (-7.34, 30.3), (-0.16, 20.38),
    (-4.82, 8.0), (-1.67, 1.73), (-11.98, 27.68), (-0.14, 17.53),
    (-4.57, 9.67), (-1.53, 1.55), (-13.12, 28.75), (-0.16, 13.68),
    (-4.98, 10.52), (-1.74, 1.7), (-11.17, 21.58), (-0.17, 5.23),
    (-4.98, 9.8), (-2.12, 2.15), (-10.71, 12.14), (-0.17, 4.31),
)  # fmt: skip

# The numbers of fields and of types in onnx.proto.
_MODEL_GRAPH, _MODEL_METADATA = 7, 14
_GRAPH_NODE, _GRAPH_INITIALISER, _GRAPH_INPUT = 1, 5, 11
_NODE_INPUT, _NODE_OUTPUT, _NODE_OPERATOR = 1, 2, 4
_FLOAT32, _UINT8 = 1, 2

Field = tuple[int, int | bytes]


def tuned(graph: np.ndarray) -> np.ndarray:
    """The graph with fixed ranges if they are known for it, and else as it is."""
    if hashlib.sha256(graph.data).hexdigest() != ENGLISH_GRAPH:
        return graph
    return np.frombuffer(with_ranges(graph.tobytes(), _ENGLISH_RANGES), np.uint8)


def with_ranges(model: bytes, ranges: Sequence[tuple[float, float]]) -> bytes:
    """Make each DynamicQuantizeLinear of an ONNX model a QuantizeLinear, over the next of `ranges`."""
    remaining = iter(ranges)
    graph: list[Field] = []
    for number, content in fields(values(model, _MODEL_GRAPH)[0]):
        if number == _GRAPH_NODE and values(content, _NODE_OPERATOR) == [b"DynamicQuantizeLinear"]:
            graph += _static_node(content, *next(remaining))
        else:
            graph.append((number, content))
    rest = [field for field in fields(model) if field[0] != _MODEL_GRAPH]
    mark = message((1, MARK.encode()), (2, b"1"))
    return message(*rest, (_MODEL_GRAPH, message(*graph)), (_MODEL_METADATA, mark))


def _static_node(node: bytes, least: float, greatest: float) -> Iterator[Field]:
    """byte = round(x / scale) + zero. The scale and the zero keep the names that they had as outputs."""
    (given,), (rounded, scale, zero) = values(node, _NODE_INPUT), values(node, _NODE_OUTPUT)
    inputs = [(_NODE_INPUT, name) for name in (given, scale, zero)]
    yield _GRAPH_NODE, message(*inputs, (_NODE_OUTPUT, rounded), (_NODE_OPERATOR, b"QuantizeLinear"))
    step = (greatest - least) / 255
    for name, kind, value in (
        (scale, _FLOAT32, np.array(step, "<f4").tobytes()),
        (zero, _UINT8, bytes([round(-least / step)])),
    ):
        yield _GRAPH_INITIALISER, message((2, kind), (8, name), (9, value))
        # As a constant it would be folded away, and the runtime could then not fuse the product that follows.
        yield _GRAPH_INPUT, message((1, name), (2, message((1, message((1, kind), (2, b""))))))


def message(*given: Field) -> bytes:
    """Protocol Buffers' encoding of (field number, value) pairs."""
    parts = []
    for number, value in given:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            parts += [_varint(number << 3 | 2), _varint(len(value)), value]
    return b"".join(parts)


def fields(encoded: bytes) -> Iterator[tuple[int, Any]]:
    """The reverse of `message`."""
    stream = io.BytesIO(encoded)
    while tag := _read_varint(stream):
        value = _read_varint(stream)
        yield tag >> 3, stream.read(value) if tag & 7 == 2 else value


def values(encoded: bytes, number: int) -> list[Any]:
    return [value for found, value in fields(encoded) if found == number]


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _read_varint(stream: io.BytesIO) -> int:
    byte = int.from_bytes(stream.read(1))
    return byte if byte < 128 else byte & 127 | _read_varint(stream) << 7
