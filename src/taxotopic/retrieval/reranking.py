"""The encoder's opinion of each query's best hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from taxotopic._linalg.dense import pair_products
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard
from taxotopic.retrieval.bm25 import Index
from taxotopic.retrieval.selection import Hits
from taxotopic.text.encoder import Encoder, VectorCache
from taxotopic.text.encoder.embedding import TOKENS
from taxotopic.text.encoder.tokenizer import head

_SHARPNESS = 2.0
_LEADERS = 10


@dataclass(frozen=True)
class Reranker:
    """Both searches of a query find mostly the same documents, which the `cache` has encoded once."""

    index: Index
    encoder: Encoder
    cache: VectorCache
    depth: int = 100
    """How many of a search's hits the encoder reads."""

    def weigh(self, first: Hits, queries: Sequence[str], workers: Workers) -> Hits:
        """The hits that feedback learns from, each score times e^(sharpness × cosine with the query)."""
        asked, vectors, places = self._vectors(queries, first.rows, workers)
        cosines = pair_products(asked, first.queries, vectors, places)
        return Hits.of(first.keys(first.scores * np.exp(_SHARPNESS * cosines)))

    def reorder(self, hits: Hits, queries: Sequence[str], top: int, workers: Workers) -> Hits:
        """The best `top` hits, after the first `depth` have gained by their meaning.

        A score of about one should be a good one. It gains the hit's cosine with the query, and then its
        product with what sets the new leaders apart from the rest, which is Rocchio's feedback.
        """
        read = hits.where(hits.places < self.depth)
        asked, vectors, places = self._vectors(queries, read.rows, workers)
        scores = hits.scores.copy()
        for query, (start, end) in enumerate(pairwise(read.starts.tolist())):
            if start < end:
                own, found = scores[hits.starts[query] :][: end - start], vectors[places[start:end]]
                leaders = np.argsort(-(own + found @ asked[query]), kind="stable")[:_LEADERS]
                centre = np.average(found[leaders], axis=0, weights=1 / np.arange(1, len(leaders) + 1))
                gains = found @ (asked[query] + centre - found.mean(axis=0))
                own += gains - gains.min()  # None may fall below the hits that were not read.
        return Hits.of(hits.keys(scores), top)

    def _vectors(
        self, queries: Sequence[str], rows: np.ndarray, workers: Workers
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The queries' vectors, those of the distinct `rows`, and each row's place among them."""
        distinct, places = np.unique(rows, return_inverse=True)
        texts = [*queries, *chain.from_iterable(self.index.gather(_heads, distinct, workers))]
        vectors = self.encoder.embed(texts, workers, self.cache)
        return vectors[: len(queries)], vectors[len(queries) :], places


def _heads(shard: Shard, rows: np.ndarray) -> list[str]:
    return [head(shard.texts[row], TOKENS) for row in rows.tolist()]
