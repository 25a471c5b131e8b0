"""The kernel that cuts UTF-8 bytes into pieces.

A piece is a word as it is written, or a pair of characters in a script without spaces. All the
slow work (case, Unicode, stems) is then done once for each distinct piece.
"""

from typing import NamedTuple

import numpy as np

from taxotopic._runtime.kernels import inlined, kernel, signed, unsigned
from taxotopic.text.instructions import BLOCK, block_bits, eight_bytes, lowest_bit
from taxotopic.text.languages import IDEOGRAPH, LAST_CODE_POINT, LETTER, MARK, SEPARATOR

LONGEST_PIECE = 100  # Bytes. Anything longer is encoded data, not a word.
_DOT, _PLUS, _HASH, _APOSTROPHE, _SPACE = b".+#' "
_CURLY = int.from_bytes("’".encode(), "little")
_MAY_JOIN = np.isin(np.arange(256), [_DOT, _APOSTROPHE, _CURLY >> 16])
_MAY_FOLLOW = np.isin(np.arange(256), [_HASH, _PLUS])


class Splitter(NamedTuple):
    """A language's rules, and scratch space: two columns, and two more rows than any text has bytes."""

    kinds: np.ndarray
    english: bool
    syllables: bool  # Whether each two words that only a space separates also make a piece.
    runs: np.ndarray
    spans: np.ndarray


@inlined
def _code_point(bytes_from_lead: int) -> int:
    """Decode the character of two to four bytes that these start with, as an index into the kinds."""
    raw = signed(bytes_from_lead)
    point = (raw & 0x1F) << 6 | raw >> 8 & 0x3F
    if raw & 0xFF >= 0xE0:
        point = (point & 0x3FF) << 6 | raw >> 16 & 0x3F
    if raw & 0xFF >= 0xF0:
        point = (point & 0x7FFF) << 6 | raw >> 24 & 0x3F
    return min(point, LAST_CODE_POINT)


@kernel
def _find_runs(data: np.ndarray, start: int, end: int, kinds: np.ndarray, runs: np.ndarray) -> int:
    """Write the start and the kind of each run of one kind of character, then `end`; return their number."""
    count, kind, one = unsigned(0), SEPARATOR, unsigned(1)
    for first in range(start, end, BLOCK):
        size, letters, beyond_ascii = min(end - first, BLOCK), unsigned(0), one
        inside = ~unsigned(0) >> unsigned(BLOCK - size)
        if first + BLOCK <= len(data) and kind <= LETTER:
            letters, beyond_ascii = block_bits(data, first)
        if not beyond_ascii & inside:
            edges = (letters ^ (letters << one | unsigned(kind))) & inside
            while edges:
                kind ^= LETTER
                runs[count, 0], runs[count, 1] = first + lowest_bit(edges), kind
                count, edges = count + one, edges & (edges - one)
            continue
        for position in range(unsigned(first), unsigned(first + size)):
            byte, previous = data[position], kind
            if byte < 0x80:
                kind = kinds[byte]
            elif byte >= 0xC0:
                found = kinds[_code_point(eight_bytes(data, signed(position)))]
                kind = kind if found == MARK else found
            runs[count, 0], runs[count, 1] = position, kind  # Kept only if the kind is new: no branch.
            count += unsigned(kind != previous)
    runs[count, 0] = end
    return signed(count)


@kernel
def find_pieces(data: np.ndarray, start: int, end: int, splitter: Splitter) -> int:
    """Write the byte range of each piece of `data[start:end]` to `spans`, and return their number."""
    kinds, english, syllables, runs, spans = splitter
    run_count = _find_runs(data, start, end, kinds, runs)
    count, word_start, word_end, unit_start, unit_end = 0, -9, -9, -9, -9
    for run in range(unsigned(run_count)):
        first, last, kind = signed(runs[run, 0]), signed(runs[run + unsigned(1), 0]), runs[run, 1]
        if kind == LETTER and last - first <= LONGEST_PIECE:
            # These two tests seldom pass. Tests of the word's length first would often be mispredicted.
            if _MAY_JOIN[data[unsigned(max(first - 1, 0))]]:
                if first - word_end == 1 and data[word_end] == _DOT and last - first == 1:
                    initial = word_end - word_start == 1 or data[word_end - 2] == _DOT
                    if initial and min(data[first], data[word_end - 1]) > 0x40 and last - word_start < 20:
                        spans[count - 1, 1] = word_end = last  # U.S.A.
                        continue
                if english and last - first <= 2:
                    straight = first - word_end == 1 and data[word_end] == _APOSTROPHE
                    curly = first - word_end == 3 and signed(eight_bytes(data, word_end)) & 0xFFFFFF == _CURLY
                    if straight or curly:  # The ends of "it's" and "we'll".
                        continue
            if _MAY_FOLLOW[data[unsigned(last)]] and last - first == 1 and last < end and data[first] > 0x40:
                if data[last] == _HASH:
                    last += 1
                elif last + 1 < end and data[last + 1] == _PLUS:
                    last += 2
            if syllables and first - word_end == 1 and data[word_end] == _SPACE:
                spans[count, 0], spans[count, 1] = word_start, last
                count += 1
            spans[unsigned(count), 0], spans[unsigned(count), 1] = word_start, word_end = first, last
            count += 1
        elif kind > LETTER:
            position = first
            while position < last:  # One character, with its marks, at a time.
                following = position + 1
                while following < last and (
                    data[following] < 0xC0 or kinds[_code_point(eight_bytes(data, following))] == MARK
                ):
                    following += 1
                if unit_end == position:
                    spans[count, 0], spans[count, 1] = unit_start, following
                    count += 1
                if kind == IDEOGRAPH or (unit_end != position and following == last):
                    spans[count, 0], spans[count, 1] = position, following
                    count += 1
                unit_start, unit_end, position = position, following, following
    return count
