"""Kernels that number distinct pieces, and then the terms that the pieces stand for.

Strings stay in arrays of bytes, one a line, since Python objects for them would hold the GIL. Two
strings count as the same if their 64-bit hashes are. No two of up to eight bytes share a hash, and
among a million longer ones the chance that any two do is about one in thirty million.

A hash table is a zeroed grid, whose number of rows is a power of two. A row holds a hash and a value
that is not zero, so a look-up reads one line of the cache.
"""

import numpy as np

from taxotopic._runtime.arrays import Bools, Int32Grid, Int32s, Uint64Grid
from taxotopic._runtime.kernels import inlined, kernel, signed, unsigned
from taxotopic.text.instructions import eight_bytes, prefetch
from taxotopic.text.splitting import Splitter, find_pieces

_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MULTIPLIER = unsigned(0x9E3779B97F4A7C15)
_NEWLINE = ord("\n")
_AHEAD = 128  # Pieces that are looked up together, so that their cache misses overlap.
_TERMS_AHEAD = 16
_ONCE = unsigned(1 << 32)  # The upper half of a piece's value is its frequency, and the lower its number.


@inlined
def _mix(bits: int) -> int:
    bits *= _MULTIPLIER
    return (bits ^ bits >> unsigned(32)) * _MULTIPLIER


@inlined
def _hash(data: np.ndarray, first: int, size: int) -> int:
    head = eight_bytes(data, first) & _FIRST_BYTES[unsigned(min(size, 8))]
    tail = eight_bytes(data, first + 8) & _FIRST_BYTES[unsigned(max(min(size, 16) - 8, 0))]
    while size > 16:
        size -= 8
        tail = _mix(tail + unsigned(size)) ^ eight_bytes(data, first + size)
    return _mix(head ^ _mix(tail))


@inlined
def _home(table: np.ndarray, key: int) -> int:
    return key >> unsigned(34) & unsigned(len(table) - 1)


@inlined
def _slot(table: np.ndarray, key: int) -> int:
    """The row of `table` that has `key`, or else the empty one where it would be."""
    slot = _home(table, key)
    while table[slot, 0] != key and table[slot, 1]:
        slot = (slot + unsigned(1)) & unsigned(len(table) - 1)
    return slot


@kernel
def number_pieces(
    data: np.ndarray,
    offsets: np.ndarray,
    splitter: Splitter,
    hashes: np.ndarray,
    table: np.ndarray,
    frequencies: np.ndarray,
    pieces: np.ndarray,
    tokens: np.ndarray,
    token_offsets: np.ndarray,
) -> tuple[int, int]:
    """Split every text, and number its pieces from 1 in order of first appearance.

    `hashes` is scratch space for one text, and `table` is left empty again. The distinct pieces go to
    `pieces`, one a line. Returns their number and their bytes, or (-1, 0) if `frequencies` is too short.
    """
    spans, distinct, written, total = splitter.spans, 0, 0, 0
    for text in range(len(offsets) - 1):
        count = find_pieces(data, offsets[text], offsets[text + 1], splitter)
        found = tokens[total:]
        for start in range(0, count, _AHEAD):
            block = range(unsigned(start), unsigned(min(start + _AHEAD, count)))
            for span in block:
                first = signed(spans[span, 0])
                hashes[span] = _hash(data, first, spans[span, 1] - first)
                prefetch(table, _home(table, hashes[span]) * unsigned(2))
            for span in block:
                slot = _slot(table, hashes[span])
                if not table[slot, 1]:
                    distinct += 1
                    if distinct == len(frequencies):
                        return -1, 0
                    table[slot, 0], table[slot, 1] = hashes[span], distinct
                    for position in range(spans[span, 0], spans[span, 1]):
                        pieces[unsigned(written)] = data[unsigned(position)]
                        written += 1
                    pieces[written] = _NEWLINE
                    written += 1
                found[span] = np.int32(table[slot, 1])
                table[slot, 1] += _ONCE
        total += count
        token_offsets[text + 1] = total
    for slot in range(len(table)):
        frequencies[np.uint32(table[slot, 1])] = table[slot, 1] // _ONCE
        table[slot, 0] = table[slot, 1] = 0
    return distinct, written


@kernel
def copy_stemmable(
    words: np.ndarray, endings: np.ndarray, places: np.ndarray, copied: np.ndarray
) -> tuple[int, int]:
    """Write the lines whose last two bytes are among `endings` to `copied`. Returns their number and bytes.

    Each line gets its place there, from 1, or else 0.
    """
    line = count = kept = written = 0
    for position in range(len(words)):
        copied[unsigned(written)] = words[position]
        written += 1
        if words[position] == _NEWLINE:
            wanted = endings[words[max(position - 2, 0)], words[max(position - 1, 0)]]
            line, count = line + 1, count + wanted
            places[line - 1] = count * wanted
            kept = written = written if wanted else kept
    return count, kept


@kernel
def hash_lines(data: np.ndarray, lines: np.ndarray) -> None:
    """Give each row of `lines` the hash and the start of a line. Sixteen spare bytes follow the last."""
    start = 0
    for line in range(len(lines)):
        end = start
        while data[unsigned(end)] != _NEWLINE:
            end += 1
        lines[line, 0], lines[line, 1] = _hash(data, start, end - start), start
        start = end + 1


@kernel
def fill_table(table: np.ndarray, lines: np.ndarray) -> None:
    """Enter every line but the first in a hash table."""
    for line in range(1, len(lines)):
        slot = _slot(table, lines[line, 0])
        table[slot, 0], table[slot, 1] = lines[line, 0], line


@inlined
def _stem_line(stem_lines: np.ndarray, piece: int) -> int:
    place = stem_lines[piece - 1]
    return len(stem_lines) + (len(stem_lines) + place if place else piece)


@kernel
def number_terms(
    lines: Uint64Grid,
    stem_lines: Int32s,
    stop_table: Uint64Grid,
    frequencies: Int32s,
    table: Uint64Grid,
    term_of: Int32s,
    chosen: Int32Grid,
    is_content: Bools,
    tokens: Int32s,
) -> int:
    """Turn piece numbers into term numbers in `tokens`, and return the number of terms.

    `lines` has an empty line, the n pieces, their n folded words, and some stems. `stem_lines` gives
    each word's stem among those last, from 1, or 0 if it is its own. A piece's term is its stem, unless
    that or the word is a stop word. `chosen` gets two lines for each term: its own, and its
    commonest piece's.
    """
    count, terms = len(term_of) - 1, 0
    for piece in range(1, count + 1):
        coming = _stem_line(stem_lines, min(piece + _TERMS_AHEAD, count))
        prefetch(table, _home(table, lines[coming, 0]) * unsigned(2))
        word, stem = count + piece, _stem_line(stem_lines, piece)
        is_stop = stop_table[_slot(stop_table, lines[word, 0]), 1] != 0
        line = word if is_stop or stop_table[_slot(stop_table, lines[stem, 0]), 1] else stem
        slot = _slot(table, lines[line, 0])
        if not table[slot, 1]:
            chosen[0, terms], chosen[1, terms], is_content[terms] = line, piece, not is_stop
            terms += 1
            table[slot, 0], table[slot, 1] = lines[line, 0], terms
        term = term_of[piece] = signed(table[slot, 1]) - 1
        if frequencies[piece] > frequencies[chosen[1, term]]:
            chosen[1, term] = piece
    for position in range(len(tokens)):
        tokens[position] = term_of[np.uint32(tokens[position])]
    return terms


@kernel
def copy_lines(data: np.ndarray, lines: np.ndarray, chosen: np.ndarray, copied: np.ndarray) -> int:
    """Write the `chosen` lines to `copied`, and return their bytes."""
    written = 0
    for line in chosen:
        position, byte = signed(lines[line, 1]), 0
        while byte != _NEWLINE:
            copied[unsigned(written)] = byte = data[unsigned(position)]
            written, position = written + 1, position + 1
    return written
