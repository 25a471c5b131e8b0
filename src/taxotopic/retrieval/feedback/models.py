"""Four ways to weigh the words of each query's first hits. Each gives a matrix, queries × terms."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.topk import best_in_rows
from taxotopic.retrieval.feedback.examples import Examples
from taxotopic.retrieval.feedback.settings import RM3, TopicSettings
from taxotopic.topicmodels.hierarchical import PUBLISHED, explain


def topic_model(
    examples: Examples, background: np.ndarray, idf: np.ndarray, settings: TopicSettings
) -> csr_array:
    """What the hits share beyond the corpus's `background`, which leaves each query to itself."""
    hits, counts = examples.hits, examples.counts.copy()
    lengths = np.maximum(_row_sums(counts), 1)
    weights = hits.shares**settings.score_power / (hits.places + 1) ** settings.rank_power
    weights /= lengths**settings.length_power
    counts.data = 1 + np.log(counts.data)  # A word's repeats in one document say less than its first use.
    fit = explain(
        counts, hits.queries[:, None], len(hits), settings.mixture, background=background, weights=weights
    )
    values = (fit.explained + settings.unshared * fit.offered) ** settings.count_power
    starts = fit.topics.searchsorted(np.arange(len(hits) + 1)).astype(np.int32)
    return csr_array((values * (idf**settings.idf_power)[fit.words], fit.words, starts), fit.shape)


def published_topic_model(examples: Examples, seed: int) -> csr_array:
    """Section 4.2 of the thesis: all queries are children of one root, which is their background."""
    hits = examples.hits
    paths = np.column_stack([np.full(len(hits.rows), len(hits)), hits.queries])
    return explain(examples.counts, paths, len(hits) + 1, PUBLISHED, seed=seed).counts[: len(hits)]


def relevance_model(examples: Examples) -> csr_array:
    """Equation 4.1 of the thesis: the mean of the hits' own word distributions."""
    return examples.add_up(examples.counts, 1 / np.maximum(_row_sums(examples.counts), 1))


def rm3_model(examples: Examples, document_shares: np.ndarray) -> csr_array:
    """As in Anserini: the distribution of each hit's commonest words, times the hit's score."""
    counts = examples.counts.copy()
    counts.data *= (document_shares <= RM3.largest_share)[counts.indices]
    pruned = best_in_rows(counts, RM3.words)
    return examples.add_up(pruned, examples.hits.scores / np.maximum(_row_sums(pruned), 1))


def _row_sums(matrix: csr_array) -> np.ndarray:
    return matrix @ np.ones(matrix.shape[1], matrix.dtype)
