"""The words of the first hits, from whichever shards hold them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr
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
        terms = sorted({term for _, own in pieces for term in own})
        column_of = dict(zip(terms, range(len(terms)), strict=True))
        # Without SciPy, in which each operation costs more than the search for one query.
        blocks = [
            Csr(starts, np.fromiter(map(column_of.__getitem__, own), np.int32)[columns], counts)
            for (starts, columns, counts), own in pieces
        ]
        counts = Csr.stacked(blocks or [Csr.allocate(0, 0)]).taken(rows.searchsorted(hits.rows))
        return cls(hits, counts.matrix(len(terms)), terms)

    def add_up(self, counts: csr_array, weights: np.ndarray) -> csr_array:
        """Queries × terms: the sum of the rows of `counts`, one a hit, each times its weight."""
        return Csr.typed(self.hits.starts, np.arange(len(weights)), weights).matrix(len(weights)) @ counts


def _count(shard: Shard, rows: np.ndarray) -> tuple[Csr, list[str]]:
    """Some documents of one shard × the terms that they hold, and those terms."""
    width, terms = len(shard.terms), shard.terms
    content = np.where(shard.is_content, np.arange(width, dtype=np.int32), -1)
    starts, held, counts = shard.count_arrays(content, width, rows)
    is_used = np.zeros(width, bool)
    is_used[held] = True
    used, columns = is_used.nonzero()[0], np.empty(width, np.int32)
    columns[used] = np.arange(len(used))
    return Csr(starts, columns[held], counts), [terms[term] for term in used.tolist()]
