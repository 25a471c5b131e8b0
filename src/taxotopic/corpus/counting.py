"""Kernels that turn term sequences into counts."""

import numpy as np

from taxotopic._runtime.arrays import Bools, Float32s, Int32Grid, Int32s, Int64s, Uint16s
from taxotopic._runtime.kernels import kernel, unsigned
from taxotopic.text.instructions import prefetch

_AHEAD = np.uint64(16)  # Tokens.


@kernel
def count_documents(
    tokens: np.ndarray, offsets: np.ndarray, last_seen: np.ndarray, counts: np.ndarray
) -> None:
    """Add to `counts` the number of documents that hold each term. `last_seen` starts at -1."""
    for document in range(len(offsets) - 1):
        for position in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            term = np.uint32(tokens[position])
            counts[term] += last_seen[term] != document
            last_seen[term] = document


@kernel
def invert(
    tokens: Int32s,
    offsets: Int64s,
    is_content: Bools,
    cursors: Int32Grid,
    documents: Int32s,
    counts: Uint16s,
    lengths: Int32s,
) -> None:
    """Fill each term's list of documents and counts, and each document's number of content words.

    A row of `cursors` starts as (-1, the place before the term's list). `counts` starts at zero.
    """
    last = np.uint64(len(tokens) - 1)
    for document in range(len(offsets) - 1):
        length = 0
        for position in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            coming = unsigned(cursors[np.uint32(tokens[min(position + _AHEAD, last)]), 1] + 1)
            prefetch(documents, coming)
            prefetch(counts, coming)
            term = np.uint32(tokens[position])
            place = np.uint32(cursors[term, 1] + (cursors[term, 0] != document))
            cursors[term, 0], cursors[term, 1] = document, place
            documents[place] = document
            counts[place] = min(counts[place] + 1, 0xFFFF)
            length += is_content[term]
        lengths[document] = length


@kernel
def count_rows(
    tokens: Int32s,
    offsets: Int64s,
    rows: Int64s,
    column_of: Int32s,
    places: Int32s,
    starts: Int32s,
    columns: Int32s,
    counts: Float32s,
) -> None:
    """Fill a CSR matrix (`starts`, `columns`, `counts`) with the term counts of `rows`.

    `column_of` maps terms to columns, -1 to skip one. `places`, one a column, starts at -1. Within
    a row, columns are in order of first appearance, which depends on that document alone.
    """
    filled = 0
    for row in range(len(rows)):
        first = filled
        for position in range(offsets[rows[row]], offsets[rows[row] + 1]):
            column = column_of[np.uint32(tokens[position])]
            if column >= 0:
                if places[column] < first:
                    places[column], columns[filled], counts[filled] = filled, column, 0
                    filled += 1
                counts[places[column]] += 1
        starts[row + 1] = filled
