"""Quoting the clause in which a word stands."""

import numpy as np

from taxotopic._runtime.kernels import inlined, kernel
from taxotopic.text.splitting import LONGEST_PIECE, Splitter, find_pieces

_REACH, _REACH_BYTES = 8, 120  # Pieces and bytes on either side of the word.
LONGEST = 2 * (_REACH_BYTES + LONGEST_PIECE + 1)  # Bytes of a line. A pair of syllables is two pieces long.
_SPACE, _NEWLINE = b" \n"
_STOPS = np.isin(np.arange(256), list(b".,;:!?()"))
_WIDE_STOPS = np.array([int.from_bytes(stop.encode(), "big") for stop in "。、，；：！？"])


@inlined
def _parts(data: np.ndarray, first: int, last: int) -> bool:
    """Whether these bytes between two words end a clause. The stop in "3.5" does not."""
    found = False
    for place in range(first, last):
        byte = data[place]
        found |= (_STOPS[byte] and last - first > 1) or (byte == _NEWLINE and data[place + 1] < _SPACE)
        if byte >= 0xE0:
            three = np.int64(byte) << 16 | np.int64(data[place + 1]) << 8 | np.int64(data[place + 2])
            for stop in _WIDE_STOPS:
                found |= three == stop
    return found


@kernel
def quote_clauses(
    data: np.ndarray,
    offsets: np.ndarray,
    splitter: Splitter,
    rows: np.ndarray,
    places: np.ndarray,
    lines: np.ndarray,
) -> int:
    """Write a line for the piece at each of `places` in its one of `rows`, and return the bytes written.

    The line is empty where the place is -1.
    """
    spans, filled, split, count = splitter.spans, 0, -1, 0
    for pair in range(len(rows)):
        row, place = rows[pair], places[pair]
        if place >= 0:
            if row != split:
                split, count = row, find_pieces(data, offsets[row], offsets[row + 1], splitter)
            start, end = spans[place, 0], spans[place, 1]
            for other in range(place - 1, max(place - _REACH, 0) - 1, -1):
                if spans[place, 0] - spans[other, 0] > _REACH_BYTES or _parts(data, spans[other, 1], start):
                    break
                start = min(start, spans[other, 0])
            for other in range(place + 1, min(place + _REACH + 1, count)):
                if spans[other, 1] - spans[place, 1] > _REACH_BYTES or _parts(data, end, spans[other, 0]):
                    break
                end = max(end, spans[other, 1])
            for position in range(start, end):
                if data[position] > _SPACE or data[position - 1] > _SPACE:
                    lines[filled] = max(data[position], _SPACE)
                    filled += 1
        lines[filled] = _NEWLINE
        filled += 1
    return filled
