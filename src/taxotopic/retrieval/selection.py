"""The best documents for weighted queries, over any weighted postings.

Hits are selected as the keys of `_linalg/topk.py`, with a document's row in the place of the column.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.topk import COLUMN_MASK, keep_best, key_of, row_keys, unpack_keys
from taxotopic._runtime.arrays import Float32s, Int32s, Uint64Grid, Uint64s
from taxotopic._runtime.kernels import kernel
from taxotopic._runtime.workers import lazy

# Scores are scanned in blocks of this many, which a few vector instructions can rule out together.
_BLOCK = 64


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
    scores = np.zeros(-(-size // _BLOCK) * _BLOCK, np.float32)
    candidates = np.empty(2 * best.shape[1] + _BLOCK + 16, np.uint64)
    peaks = np.empty(len(scores) // _BLOCK, np.uint64)
    if best.size:
        scratch = scores, scores.view(np.int32), candidates, peaks
        _score(*postings, *queries, floors, first_row, *scratch, best)
    return best


def largest(matrix: Any, top: int) -> Hits:
    """The `top` largest positive entries of each row of a CSR matrix, with their columns as `rows`."""
    return Hits.of(row_keys(Csr.of(matrix), top))


def merge_keys(first: np.ndarray, second: np.ndarray, top: int) -> np.ndarray:
    """The best `top` of both for each query. If there are that many, the worst comes first."""
    joined = np.concatenate([first, second], axis=1)
    surplus = joined.shape[1] - top
    return joined if surplus < 0 else np.partition(joined, surplus, axis=1)[:, surplus:]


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
    scores: Float32s,
    bits: Int32s,
    candidates: Uint64s,
    peaks: Uint64s,
    best: Uint64Grid,
) -> None:
    """Fill `best`. `scores` starts and ends as zeros; `bits` is the same memory, read as integers."""
    top = best.shape[1]
    full = np.uint64(len(candidates) - _BLOCK)
    width = len(scores) // len(peaks)  # This is _BLOCK, but a loop of constant length is not vectorised.
    for query in range(len(best)):
        touched = 0
        for entry in range(query_starts[query], query_starts[query + 1]):
            term, weight = query_terms[entry], query_weights[entry]
            if term >= 0:
                touched += starts[term + 1] - starts[term]
                for place in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                    scores[np.uint32(documents[place])] += weight * values[place]

        floor, count = max(floors[query], COLUMN_MASK), np.uint64(0)
        if touched < len(scores) // 16 + min(len(scores) // 2, 32 * top):  # Cheaper than a full scan.
            for entry in range(query_starts[query], query_starts[query + 1]):
                term = query_terms[entry]
                if term >= 0:
                    for place in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                        document = np.uint32(documents[place])
                        key = candidates[count] = key_of(bits[document], first_row + document)
                        bits[document] = 0
                        count += np.uint64(key > floor)
                        if count >= full:
                            floor, count = keep_best(candidates, count, top), np.uint64(top)
        else:
            # The best documents lie in the blocks with the highest peaks, and are no lower than those.
            blocks = np.uint64(0)
            for start in range(0, len(scores), _BLOCK):
                peak = np.int32(0)
                for offset in range(width):
                    peak = max(peak, bits[np.uint64(start + offset)])
                key = peaks[blocks] = key_of(peak, first_row + start)
                blocks += np.uint64(key > floor)
            if blocks > top:
                lowest, blocks = keep_best(peaks, blocks, top), np.uint64(top)
                floor = max(floor, (lowest & ~COLUMN_MASK) - np.uint64(1))
            for block in range(blocks):
                start = int(np.int64(~peaks[block] & COLUMN_MASK)) - first_row
                for row in range(start, start + _BLOCK):
                    key = candidates[count] = key_of(bits[np.uint64(row)], first_row + row)
                    count += np.uint64(key > floor)
                if count >= full:
                    floor, count = keep_best(candidates, count, top), np.uint64(top)
            for row in range(len(bits)):
                bits[row] = 0
        if count > top:
            keep_best(candidates, count, top)
        for place in range(min(np.int64(count), top)):
            best[query, place] = candidates[place]
