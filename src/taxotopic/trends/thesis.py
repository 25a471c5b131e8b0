"""Tracking as chapter 6 of Ha Thuc Viet's thesis (2011) publishes it."""

from typing import ClassVar

import polars as pl
from scipy.sparse import csr_array, vstack

from taxotopic._linalg.topk import best_in_rows
from taxotopic.models.verdicts import Verdicts
from taxotopic.topicmodels.hierarchical import PUBLISHED
from taxotopic.trends.refitting import Refitter
from taxotopic.trends.settings import TRACKING


class ThesisRefitter(Refitter):
    """A document's weight in a topic is its share of tokens there (equation 6.5), not a probability."""

    mixture: ClassVar = PUBLISHED
    prior_tokens: ClassVar = TRACKING.published_prior_tokens
    documents_at_once: ClassVar = 1  # Sampling shares one random stream, so each slice is taken alone.
    example_length: ClassVar = None
    is_published: ClassVar = True

    @property
    def most_examples(self) -> int:
        """The thesis takes all candidates. Past this many, a sample stands for them."""
        return max(TRACKING.documents_at_once // len(self.fitted.tree), TRACKING.examples)

    def candidates(self, verdicts: Verdicts) -> pl.DataFrame:
        """A candidate has at least m of a topic's top M words."""
        fitted, width = self.fitted, self.fitted.features.width
        top_words = best_in_rows(fitted.word_models.topics.matrix(width), TRACKING.top_words).sign().T.tocsr()
        blocks = []
        for batch, _ in verdicts.judged:
            hits = batch.counts.matrix(width).copy().sign() @ top_words
            blocks.append(best_in_rows(hits.multiply(hits >= TRACKING.least_hits), TRACKING.candidates))
        found = vstack(blocks, format="coo")
        return pl.DataFrame({"row": found.row, "topic": found.col, "score": found.data}).cast(
            {"topic": pl.Int32}
        )

    def _counted(self, counts: csr_array) -> csr_array:
        return counts
