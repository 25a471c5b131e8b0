"""Tracking as chapter 6 of Ha Thuc Viet's thesis (2011) publishes it."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._linalg.topk import best_in_rows
from taxotopic.corpus import Shard
from taxotopic.models.fitted import Fitted
from taxotopic.topicmodels.hierarchical import PUBLISHED
from taxotopic.trends.candidates import Guesses, candidates_of
from taxotopic.trends.refitting import Refitter
from taxotopic.trends.settings import TRACKING


class ThesisRefitter(Refitter):
    """A document's weight in a topic is its share of tokens there (equation 6.5), not a probability."""

    mixture: ClassVar = PUBLISHED
    prior_tokens: ClassVar = TRACKING.published_prior_tokens
    documents_at_once: ClassVar = 1  # Sampling shares one random stream, so each period is taken alone.
    least_sure: ClassVar = 0.0
    looks_forward: ClassVar = True

    @staticmethod
    def candidates(fitted: Fitted, shard: Shard, every: str) -> pl.DataFrame | None:
        return candidates_of(shard, _by_top_words(fitted, shard), every, None)

    def _chances(self, documents: pl.DataFrame, topics: np.ndarray, periods: np.ndarray) -> np.ndarray:
        return documents["chances"].to_numpy()

    def _cells_and_words(
        self, texts: pl.Series, members: pl.DataFrame, period: int
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        words, shares = self._words(texts, members, period)
        return self._with_ancestors(members.with_columns(chance=shares)), words

    def _counted(self, counts: csr_array) -> csr_array:
        return counts


def _by_top_words(fitted: Fitted, shard: Shard) -> Iterator[Guesses]:
    """A candidate has at least m of a topic's top M words."""
    width, room = fitted.features.width, TRACKING.candidates
    top_words = best_in_rows(fitted.word_models.topics.matrix(width), TRACKING.top_words).sign().T.tocsr()
    for documents, _ in fitted.batches(shard):
        hits = documents.counts.matrix(width).copy().sign() @ top_words
        best = best_in_rows(hits.multiply(hits >= TRACKING.least_hits), room)
        topics = np.full((documents.counts.height, room), -1, np.int32)
        topics[np.arange(room) < np.diff(best.indptr)[:, None]] = best.indices
        yield topics, (topics >= 0).astype(np.float32), np.zeros(topics.shape, np.float32)
