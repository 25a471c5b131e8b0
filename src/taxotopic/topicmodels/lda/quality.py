"""How good learnt topics are: held-out perplexity, and the coherence of their top words."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic.errors import InputError
from taxotopic.topicmodels.lda.inference import Topics


def perplexity(topics: Topics, documents: csr_array) -> float:
    """exp(-mean log p(word)) of every second token of each document, with θ inferred from the others.

    Scoring the very tokens that θ was fitted to would favour models with more topics.
    """
    log_likelihood, scored = 0.0, 0
    for block in topics.blocks(documents):
        seen, hidden = halves(block)
        shares = topics.mixtures(seen) * topics.inverses
        for row, share in enumerate(shares):
            span = slice(hidden.indptr[row], hidden.indptr[row + 1])
            chances = topics.counts[hidden.indices[span]] @ share + topics.beta * share.sum()
            log_likelihood += hidden.data[span] @ np.log(chances)
        scored += int(hidden.data.sum())
    if not scored:
        raise InputError("Perplexity needs documents with at least two words that the model knows.")
    return float(np.exp(-log_likelihood / scored))


def halves(documents: csr_array) -> tuple[csr_array, csr_array]:
    """Deal each document's tokens alternately into two matrices, the first token to the first."""
    seen = documents.sorted_indices()
    hidden = seen.copy()
    passed = np.concatenate([[0], seen.data.cumsum()])
    before = passed[:-1] - np.repeat(passed[seen.indptr[:-1]], np.diff(seen.indptr))
    hidden.data = (seen.data + before % 2) // 2
    seen.data -= hidden.data
    seen.eliminate_zeros()
    hidden.eliminate_zeros()
    return seen, hidden


def coherence(top_words: list[np.ndarray], documents: csr_array) -> np.ndarray:
    """For each topic, the mean over pairs of its words of log(p(a, b) / p(a) p(b)) / -log p(a, b).

    p is the share of documents that hold the words. A pair that never meets scores -1, and one
    that is in every document 1. A topic with fewer than two words has NaN.
    """
    holds = (documents > 0).astype(np.float64).tocsc()
    scores = np.full(len(top_words), np.nan)
    for topic, words in enumerate(top_words):
        if len(words) > 1:
            columns = holds[:, words]
            shares = (columns.T @ columns).toarray() / documents.shape[0]
            first, second = np.triu_indices(len(words), 1)
            both, alone = shares[first, second], shares.diagonal()
            with np.errstate(divide="ignore", invalid="ignore"):
                pairs = np.log(both / (alone[first] * alone[second])) / -np.log(both)
            scores[topic] = np.select([both == 0, both == 1], [-1, 1], pairs).mean()
    return scores
