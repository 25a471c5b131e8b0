"""The words of the first hits, from whichever shards hold them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import places_of
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard
from taxotopic.retrieval.bm25 import Index
from taxotopic.retrieval.selection import Hits


@dataclass(frozen=True)
class Examples:
    """`counts` is hits × `terms`, stop words left out.

    The terms are sorted, so that a tie between two is settled alike in any batch and any sharding.
    """

    hits: Hits
    counts: csr_array
    terms: list[str]

    @classmethod
    def of(cls, index: Index, hits: Hits, workers: Workers) -> Self:
        rows = np.unique(hits.rows)
        pieces = list(index.gather(_count, rows, workers))
        terms = sorted({term for piece in pieces for term in piece.terms})
        column_of = dict(zip(terms, range(len(terms)), strict=True))
        # Plain arrays, since each SciPy operation costs more than the search for one query.
        sizes, columns, counts = [np.zeros(1, np.int32)], [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
        for piece in pieces:
            sizes.append(piece.sizes)
            columns.append(np.fromiter(map(column_of.__getitem__, piece.terms), np.int32)[piece.columns])
            counts.append(piece.counts)
        starts, entries = _entries(np.concatenate(sizes).cumsum(), rows.searchsorted(hits.rows))
        arrays = np.concatenate(counts)[entries], np.concatenate(columns)[entries], starts
        return cls(hits, csr_array(arrays, (len(hits.rows), len(terms))), terms)

    def add_up(self, counts: csr_array, weights: np.ndarray) -> csr_array:
        """Queries × terms: the sum of the rows of `counts`, one a hit, each times its weight."""
        owners = (
            weights.astype(np.float32),
            np.arange(len(weights), dtype=np.int32),
            self.hits.starts.astype(np.int32),
        )
        return csr_array(owners, (len(self.hits), len(weights))) @ counts


class _Piece(NamedTuple):
    """Some documents of one shard × the `terms` that they hold. Each has `sizes` entries."""

    sizes: np.ndarray
    columns: np.ndarray
    counts: np.ndarray
    terms: list[str]


def _count(shard: Shard, rows: np.ndarray) -> _Piece:
    width, terms = len(shard.terms), shard.terms
    content = np.where(shard.is_content, np.arange(width, dtype=np.int32), -1)
    starts, held, counts = shard.count_arrays(content, width, rows)
    is_used = np.zeros(width, bool)
    is_used[held] = True
    used, columns = is_used.nonzero()[0], np.empty(width, np.int32)
    columns[used] = np.arange(len(used))
    return _Piece(starts[1:] - starts[:-1], columns[held], counts, [terms[term] for term in used.tolist()])


def _entries(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row starts of a matrix made of these `rows` of another, and the place of each entry in that."""
    sizes, taken = starts[rows + 1] - starts[rows], np.zeros(len(rows) + 1, np.int32)
    taken[1:] = sizes.cumsum()
    return taken, places_of(starts[rows], sizes)
