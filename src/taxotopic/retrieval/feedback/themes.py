"""A corpus's broad themes, by latent semantic analysis of a bounded sample.

Fifty added words cannot cover a subject as wide as "medicine". Themes can, but are too coarse to
find anything alone, so they only reorder what words have found.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from taxotopic._linalg.dense import product, unit
from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.svd import singular_vectors
from taxotopic._linalg.tfidf import inverse_frequencies, tfidf
from taxotopic._runtime.kernels import kernel
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection, Shard, Vocabulary, draw_sample
from taxotopic.retrieval.bm25 import Index
from taxotopic.retrieval.feedback.settings import THEMES
from taxotopic.retrieval.queries import Queries
from taxotopic.retrieval.selection import Hits

# A document's direction is kept as signed bytes, so that it fills one cache line.
_SCALE = 127


@dataclass(frozen=True)
class Themes:
    """`basis` is terms × themes, with each term's idf in it."""

    vocabulary: Vocabulary
    basis: np.ndarray

    @classmethod
    def learn(cls, corpus: Collection, seed: int, workers: Workers) -> Self:
        spread = Collection(corpus.analyser, corpus.shards[:: -(-len(corpus.shards) // THEMES.most_shards)])
        bounds = {"most_documents": THEMES.most_documents, "most_tokens": THEMES.most_tokens}
        sample = draw_sample(spread, **bounds, seed=seed, workers=workers)
        vocabulary = Vocabulary.of(
            sample, least_documents=THEMES.least_documents, most_terms=THEMES.most_terms
        )
        count = min(THEMES.themes, len(sample) // THEMES.documents_per_theme, len(vocabulary) - 1)
        if count < 2:
            return cls(vocabulary, np.zeros((len(vocabulary), 0), np.float32))
        counts = Csr.of(vocabulary.counts(sample))
        idf = inverse_frequencies(np.bincount(counts.columns), len(sample))
        directions, strengths = singular_vectors(
            tfidf(counts, idf), len(vocabulary), count + 1, seed, workers
        )
        # The first direction is what all documents have in common.
        basis = (directions * strengths**THEMES.strength_power * idf[:, None])[:, 1:]
        return cls(vocabulary, np.ascontiguousarray(basis, np.float32))

    def of_documents(self, shard: Shard, rows: np.ndarray) -> np.ndarray:
        counts = self.vocabulary.counts(shard, rows)
        counts.data = 1 + np.log(counts.data)
        return np.rint(_SCALE * unit(counts @ self.basis)).astype(np.int8)

    def of_queries(self, queries: Queries) -> np.ndarray:
        columns = self.vocabulary.find(queries.terms)[queries.columns]
        weights = Csr.typed(queries.starts, np.maximum(columns, 0), queries.weights * (columns >= 0))
        return unit(product(weights, self.basis))


class Directions:
    """Each document's direction among the themes.

    They are worked out as asked for until that has cost as much as working out all of them, which
    are then kept if the corpus stays in memory. So one query starts quickly, and many run quickly.
    """

    def __init__(self, index: Index, themes: Themes) -> None:
        self._index = index
        self._themes = themes
        self._asked = 0
        self._all: np.ndarray | None = None

    def find(self, rows: np.ndarray, workers: Workers) -> tuple[np.ndarray, np.ndarray]:
        """A table of directions, and the place in it of each of `rows`."""
        self._asked += len(rows)
        if self._all is None and self._index.is_resident and self._asked >= self._index.size:
            self._all = self._work_out(np.arange(self._index.size), workers)
        if self._all is not None:
            return self._all, rows
        distinct, places = np.unique(rows, return_inverse=True)
        return self._work_out(distinct, workers), places

    def _work_out(self, rows: np.ndarray, workers: Workers) -> np.ndarray:
        none = np.zeros((0, self._themes.basis.shape[1]), np.int8)
        return np.concatenate([none, *self._index.gather(self._themes.of_documents, rows, workers)])


def centres(hits: Hits, weights: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """For each query, the weighted mean direction of its hits. `directions` has a row for each hit."""
    return unit(
        product(Csr.typed(hits.starts, np.arange(len(weights)), weights), directions.astype(np.float32))
    )


def likeness(hits: Hits, targets: np.ndarray, table: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The cosine of each hit and its query's target, or zero if that is negative."""
    cosines = np.empty(len(places), np.float32)
    _cosines(hits.starts, (targets / _SCALE).astype(np.float32), table, places, cosines)
    return cosines


@kernel
def _cosines(
    starts: np.ndarray, targets: np.ndarray, table: np.ndarray, places: np.ndarray, cosines: np.ndarray
) -> None:
    for query in range(len(targets)):
        for hit in range(starts[query], starts[query + 1]):
            place, total = np.uint64(places[hit]), np.float32(0)
            for theme in range(targets.shape[1]):
                total += targets[query, theme] * np.float32(table[place, theme])
            cosines[hit] = max(total, np.float32(0))
