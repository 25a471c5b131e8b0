"""Kernels that number distinct pieces, and then the terms that the pieces stand for.

Strings stay in arrays of bytes, one a line, since Python objects for them would hold the GIL. Two
strings count as the same if their 64-bit hashes are. No two of up to eight bytes share a hash, and
among a million longer ones the chance that any two do is about one in thirty million.
"""

import numpy as np

from taxotopic._runtime.arrays import Bools, Int32Grid, Int32s, Uint32s, Uint64Grid
from taxotopic._runtime.kernels import inlined, kernel, signed, unsigned
from taxotopic.text.instructions import eight_bytes
from taxotopic.text.splitting import find_pieces

_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MULTIPLIER = unsigned(0x9E3779B97F4A7C15)
_NEWLINE = ord("\n")
_AHEAD = 128  # Pieces that are looked up together, so that their cache misses overlap.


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
def _slot(table: np.ndarray, keys: np.ndarray, key: int) -> int:
    """Where `table` has the row of `keys` that starts with `key`, or else the zero where it would be."""
    slot = _home(table, key)
    while table[slot] and keys[table[slot], 0] != key:
        slot = (slot + unsigned(1)) & unsigned(len(table) - 1)
    return slot


@kernel
def number_pieces(
    data: np.ndarray,
    offsets: np.ndarray,
    kinds: np.ndarray,
    english: bool,
    syllables: bool,
    runs: np.ndarray,
    spans: np.ndarray,
    hashes: np.ndarray,
    table: np.ndarray,
    keys: np.ndarray,
    pieces: np.ndarray,
    tokens: np.ndarray,
    token_offsets: np.ndarray,
) -> tuple[int, int]:
    """Split every text, and number its pieces from 1 in order of first appearance.

    `hashes` is scratch space like `runs`. `table` is a zeroed hash table whose length is a power of
    two. `keys` gets a row for each number: the piece's hash and its frequency. The distinct pieces go
    to `pieces`, one a line. Returns their number and their bytes, or (-1, 0) if `keys` has too few rows.
    """
    distinct, written, total = 0, 0, 0
    for text in range(len(offsets) - 1):
        count = find_pieces(data, offsets[text], offsets[text + 1], kinds, english, syllables, runs, spans)
        found = tokens[total:]
        for start in range(0, count, _AHEAD):
            block = range(unsigned(start), unsigned(min(start + _AHEAD, count)))
            for span in block:
                first = signed(spans[span, 0])
                hashes[span] = _hash(data, first, spans[span, 1] - first)
            for span in block:
                found[span] = table[_home(table, hashes[span])]
            for span in block:
                found[span] *= keys[np.uint32(found[span]), 0] == hashes[span]
            for span in block:
                if not found[span]:
                    slot = _slot(table, keys, hashes[span])
                    if not table[slot]:
                        distinct += 1
                        if distinct == len(keys):
                            return -1, 0
                        table[slot], keys[distinct, 0], keys[distinct, 1] = distinct, hashes[span], 0
                        for position in range(spans[span, 0], spans[span, 1]):
                            pieces[written] = data[position]
                            written += 1
                        pieces[written] = _NEWLINE
                        written += 1
                    found[span] = table[slot]
                keys[np.uint32(found[span]), 1] += unsigned(1)
        total += count
        token_offsets[text + 1] = total
    return distinct, written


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
    """Enter every line but the first in a zeroed hash table."""
    for line in range(1, len(lines)):
        table[_slot(table, lines, lines[line, 0])] = line


@kernel
def number_terms(
    lines: Uint64Grid,
    stop_table: Uint32s,
    stop_lines: Uint64Grid,
    pieces: Uint64Grid,
    table: Uint32s,
    term_of: Int32s,
    chosen: Int32Grid,
    is_content: Bools,
    tokens: Int32s,
) -> int:
    """Turn piece numbers into term numbers in `tokens`, and return the number of terms.

    `pieces` is the `keys` of `number_pieces`, and `table` is zeroed again. `lines` has an empty line,
    the n pieces, their n folded words and, if the language has them, their n stems. A piece's term is
    its stem, unless that or the word is a stop word. `chosen` gets two lines for each term: its own,
    and its commonest piece's.
    """
    count, terms = len(pieces) - 1, 0
    for piece in range(1, count + 1):
        word, stem = count + piece, len(lines) - 1 - count + piece
        is_stop = stop_table[_slot(stop_table, stop_lines, lines[word, 0])] != 0
        line = word if is_stop or stop_table[_slot(stop_table, stop_lines, lines[stem, 0])] else stem
        # A piece's own hash is needed no more, so the first piece of each term holds the term's.
        pieces[piece, 0] = lines[line, 0]
        slot = _slot(table, pieces, lines[line, 0])
        if not table[slot]:
            table[slot], term_of[piece] = piece, terms
            chosen[0, terms], chosen[1, terms], is_content[terms] = line, piece, not is_stop
            terms += 1
        term = term_of[piece] = term_of[table[slot]]
        if pieces[piece, 1] > pieces[chosen[1, term], 1]:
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
