"""The themes of the untagged documents: topics that the user may want to add."""

from typing import TypedDict

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.dense import cluster, unit
from taxotopic._linalg.sparse import Csr, row_shares
from taxotopic._linalg.svd import LatentSpace
from taxotopic._linalg.tfidf import inverse_frequencies, tfidf
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.corpus.sampling import select
from taxotopic.models.describing import explained_words, typical_documents, word_lists

MOST_DOCUMENTS = 3000
_MOST_THEMES, _LEAST_SIZE, _DIMENSIONS, _WORDS = 12, 5, 32, 10


class Theme(TypedDict):
    documents: int
    words: list[str]
    typical: list[str]


def find_themes(shard: Shard, rows: np.ndarray, total: float, workers: Workers) -> list[Theme]:
    """Cluster the `rows` of a shard, which stand for `total` untagged documents. Largest first."""
    sample = select(shard, rows[:: max(1, -(-len(rows) // MOST_DOCUMENTS))])
    vocabulary = Vocabulary.of(sample, least_documents=3, most_terms=10_000)
    counts = vocabulary.counts(sample)
    count = min(_MOST_THEMES, int(np.sqrt(np.count_nonzero(np.diff(counts.indptr)) / _LEAST_SIZE)))
    if count < 1:
        return []
    weights = tfidf(Csr.of(counts), inverse_frequencies(np.bincount(counts.indices), len(sample)))
    points = LatentSpace.learn(weights, len(vocabulary), _DIMENSIONS, 0, workers).place(weights)
    known = np.flatnonzero(np.diff(counts.indptr))
    themes = cluster(points[known], count, 0)
    centres = unit(csr_array((np.ones(len(known)), (themes, known)), shape=(count, len(sample))) @ points)
    closeness = np.einsum("ij,ij->i", points[known], centres[themes]).clip(min=1e-3)
    members = csr_array((closeness, (themes, known)), shape=(count, len(sample)))
    # Mixed with an even spread, so that a sample with a single theme still stands out from it.
    background = 0.7 * counts.sum(axis=0) / counts.sum() + 0.3 / max(len(vocabulary), 5000)
    tokens = explained_words(counts, members, np.arange(count)[:, None], background)
    shown = csr_array(members.multiply(row_shares(tokens) @ counts.sign().T))
    words, typical = (
        word_lists(tokens, background, vocabulary.words, _WORDS),
        typical_documents(shown, sample),
    )
    sizes = np.bincount(themes, minlength=count)
    return [
        Theme(documents=round(sizes[theme] * total / len(sample)), words=words[theme], typical=typical[theme])
        for theme in np.argsort(-sizes, kind="stable").tolist()
        if sizes[theme] >= _LEAST_SIZE and words[theme]
    ]
