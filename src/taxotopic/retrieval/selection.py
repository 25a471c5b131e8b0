"""The best documents for weighted queries, over any weighted postings.

Hits are selected as the keys of `_linalg/topk.py`, with a document's row in the place of the column.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.topk import COLUMN_MASK, keep_best, key_of, row_keys, unpack_keys
from taxotopic._runtime.arrays import Float32s, Int32s, Uint64Grid, Uint64s
from taxotopic._runtime.kernels import inlined, kernel
from taxotopic._runtime.workers import lazy

# Scores are the lowest level of a tournament, in which each node holds the highest of this many below it.
_FAN = 8
_LEVELS = 4
_LINE = 64  # Bytes of a cache line, which no vector of scores should straddle.
_SCORE_BITS = ~COLUMN_MASK


@dataclass(frozen=True)
class Hits:
    """Query `q` found `rows[starts[q]:starts[q + 1]]`, best first, with these positive `scores`."""

    starts: np.ndarray
    rows: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, top: int | None = None) -> Self:
        """From keys as `best_keys` gives them, a row for each query. They may be reordered in place."""
        if top is not None and top < keys.shape[1]:
            keys.partition(-top, axis=1)
            keys = keys[:, -top:]
        return cls(*unpack_keys(np.ascontiguousarray(keys)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def keys(self, scores: np.ndarray) -> np.ndarray:
        """The keys that these hits would have with other `scores`. A score of zero drops a hit."""
        keys = np.zeros((len(self), self.sizes.max(initial=0)), np.uint64)
        _pack(self.starts, self.rows, np.ascontiguousarray(scores, np.float32).view(np.int32), keys)
        return keys

    def where(self, kept: np.ndarray) -> Self:
        starts = kept.nonzero()[0].searchsorted(self.starts)
        return type(self)(starts, self.rows[kept], self.scores[kept])

    @lazy
    def sizes(self) -> np.ndarray:
        """Each query's number of hits."""
        return self.starts[1:] - self.starts[:-1]

    @lazy
    def queries(self) -> np.ndarray:
        """The query of each hit."""
        return np.arange(len(self)).repeat(self.sizes)

    @lazy
    def shares(self) -> np.ndarray:
        """Each hit's score as a share of its query's best."""
        has_hits = self.sizes > 0
        return self.scores / self.scores[self.starts[:-1][has_hits]].repeat(self.sizes[has_hits])

    @lazy
    def places(self) -> np.ndarray:
        """The place of each hit in its ranking, from 0."""
        return np.arange(len(self.rows)) - self.starts[:-1].repeat(self.sizes)


def best_keys(
    postings: Csr,
    queries: Csr,
    size: int,
    top: int,
    *,
    first_row: int = 0,
    floors: np.ndarray | None = None,
) -> np.ndarray:
    """Queries × `top` keys, in no order, of the `size` documents with the largest dot products.

    `postings` is terms × documents, and `queries` is queries × terms. A query's term may be -1, for none.
    Rows count from `first_row`.
    A query's keys that are not above its key in `floors` are left out.
    """
    best = np.zeros((queries.height, min(top, size)), np.uint64)
    floors = np.zeros(len(best), np.uint64) if floors is None else floors
    roots = -(-size // _FAN ** (_LEVELS - 1)) | 1  # A stride that is a power of two would crowd the cache.
    tree = np.zeros(roots * (_FAN**_LEVELS - 1) // (_FAN - 1) + _LINE // 4, np.float32)
    tree = tree[-tree.ctypes.data % _LINE // 4 :]
    if best.size:
        keys, nodes = np.empty((2, len(tree)), np.uint64)
        scratch = tree, tree.view(np.int32), keys, nodes
        _score(*postings, *queries, floors, first_row, roots * _FAN ** (_LEVELS - 1), *scratch, best)
    return best


def largest(matrix: Csr, top: int) -> Hits:
    """The `top` largest positive entries of each row of a matrix, with their columns as `rows`."""
    return Hits.of(row_keys(matrix, top))


def merge_keys(best: np.ndarray, more: np.ndarray) -> None:
    """Keep the best of both in each row of `best`, with its worst last. In both, keys precede zeros."""
    _merge(best, more, np.empty(best.shape[1] + more.shape[1], np.uint64))


@kernel
def _merge(best: Uint64Grid, more: Uint64Grid, keys: Uint64s) -> None:
    top = best.shape[1]
    for query in range(len(best)):
        if more[query, 0]:
            count = np.uint64(0)
            for row in (best[query], more[query]):
                for key in row:
                    if not key:
                        break
                    keys[count] = key
                    count += np.uint64(1)
            if count >= top:
                keep_best(keys, count, top)
            for place in range(min(np.int64(count), top)):
                best[query, place] = keys[place]


@kernel
def _pack(starts: np.ndarray, rows: np.ndarray, bits: np.ndarray, keys: np.ndarray) -> None:
    for query in range(len(keys)):
        for hit in range(starts[query], starts[query + 1]):
            keys[query, hit - starts[query]] = key_of(bits[hit], rows[hit])


@kernel
def _score(
    starts: Int32s,
    documents: Int32s,
    values: Float32s,
    query_starts: Int32s,
    query_terms: Int32s,
    query_weights: Float32s,
    floors: Uint64s,
    first_row: int,
    size: int,
    scores: Float32s,
    bits: Int32s,
    keys: Uint64s,
    nodes: Uint64s,
    best: Uint64Grid,
) -> None:
    """Fill `best`. The first `size` of `scores` start and end as zeros; `bits` are the same, as integers."""
    top = best.shape[1]
    for query in range(len(best)):
        # Reading each term's first posting now lets the waits for memory overlap. The sum is unused.
        touched = 0
        for entry in range(query_starts[query], query_starts[query + 1]):
            term = query_terms[entry]
            if term >= 0 and starts[term] < starts[term + 1]:
                touched += starts[term + 1] - starts[term]
                nodes[0] += np.uint64(documents[starts[term]]) + np.uint64(values[starts[term]] > 0)
        for entry in range(query_starts[query], query_starts[query + 1]):
            term, weight = query_terms[entry], query_weights[entry]
            if term >= 0:
                for place in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                    scores[np.uint32(documents[place])] += weight * values[place]

        floor, count = max(floors[query], COLUMN_MASK), np.uint64(0)
        if touched < size // 32 + min(size // 2, 4 * top):  # Cheaper than a tournament.
            for entry in range(query_starts[query], query_starts[query + 1]):
                term = query_terms[entry]
                if term >= 0:
                    for place in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                        document = np.uint32(documents[place])
                        key = keys[count] = key_of(bits[document], first_row + document)
                        bits[document] = 0
                        count += np.uint64(key > floor)
        else:
            count = _contend(bits, size, floor, first_row, top, keys, nodes)
            for row in range(np.uint64(size)):
                bits[row] = 0
        if count > top:
            keep_best(keys, count, top)
        for place in range(min(np.int64(count), top)):
            best[query, place] = keys[place]


@inlined
def _contend(
    bits: np.ndarray,
    size: int,
    floor: np.uint64,
    first_row: int,
    top: int,
    keys: np.ndarray,
    nodes: np.ndarray,
) -> np.uint64:
    """Put the best `top` documents above `floor` in `keys`, with a few others, and return their number.

    In a level of `width` nodes, node n is over n, n + width, n + 2 × width … of the level below. So a level
    is the element-wise maximum of a few stretches, which vector instructions find.
    """
    start, width = np.uint64(0), np.uint64(size)
    for _ in range(_LEVELS - 1):
        above, width = start + width, width // np.uint64(_FAN)
        for node in range(width):
            peak = bits[start + node]
            for child in range(1, _FAN):
                peak = max(peak, bits[start + np.uint64(child) * width + node])
            bits[above + node] = peak
        start = above
    # Going down, `top` nodes with some score prove that as many documents have it, and rule out the lower.
    least, count = max(floor & _SCORE_BITS, COLUMN_MASK + np.uint64(1)), np.uint64(0)
    for node in range(width):
        key = keys[count] = key_of(bits[start + node], node)
        count += np.uint64(key >= least)
    for level in range(_LEVELS - 2, -1, -1):
        if count > top + top // 2:
            least = keep_best(keys, count, top) & _SCORE_BITS
        kept = np.uint64(0)
        for place in range(count):
            nodes[kept] = ~keys[place] & COLUMN_MASK
            kept += np.uint64(keys[place] >= least)
        start, count, offset = start - width * np.uint64(_FAN), np.uint64(0), 0
        if level == 0:
            least, offset = max(least, floor + np.uint64(1)), first_row
        for place in range(kept):
            for child in range(_FAN):
                node = nodes[place] + np.uint64(child) * width
                key = keys[count] = key_of(bits[start + node], np.uint64(offset) + node)
                count += np.uint64(key >= least)
        width *= np.uint64(_FAN)
    return count
