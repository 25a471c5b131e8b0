"""What the documents that two taxonomies tag say about their topics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import rows_of, scale_rows
from taxotopic._linalg.tfidf import inverse_frequencies, tfidf
from taxotopic._linalg.topk import best_in_rows
from taxotopic.corpus import Shard
from taxotopic.tagging.tree import Tree

_WORDS_A_TOPIC = 300
_DOUBT = 2  # A topic with n documents is trusted by n / (n + this).
_FEWEST = 10  # Documents that each of two topics needs before those that they share may decide a relation.
_MOST, _LITTLE = 0.7, 0.45


class _Side(NamedTuple):
    """Each topic, with those below it: its documents, and the words that set these apart."""

    members: csr_array
    words: csr_array


@dataclass(frozen=True)
class Usage:
    source: _Side
    target: _Side

    @classmethod
    def of(cls, trees: Sequence[Tree], members: Sequence[csr_array], sample: Shard) -> Self:
        """For the source and the target, `members` are topics × the documents of `sample`."""
        frequencies = sample.document_frequencies
        columns = np.where(sample.is_content & (frequencies > 1), np.arange(len(frequencies)), -1)
        counts = sample.count_arrays(columns.astype(np.int32), len(columns))
        weights = tfidf(counts, inverse_frequencies(frequencies, len(sample))).matrix(len(columns))
        return cls(*(_side(tree.subtrees @ own, weights) for tree, own in zip(trees, members, strict=True)))

    def rows(self, topics: np.ndarray) -> np.ndarray:
        """The cosine of their documents' words, for these topics of the source × all of the target."""
        return (self.target.words @ self.source.words[topics].T).T.toarray()

    def relation(self, topic: int, match: int) -> str | None:
        """A match is broader if it has most of the topic's documents, and these are few of its own."""
        ours, theirs = self.source.members[[topic]], self.target.members[[match]]
        if min(ours.sum(), theirs.sum()) < _FEWEST:
            return None
        common = ours.minimum(theirs).sum()
        if common >= _MOST * ours.sum() and common <= _LITTLE * theirs.sum():
            return "broader"
        return "narrower" if common >= _MOST * theirs.sum() and common <= _LITTLE * ours.sum() else None


def _side(members: csr_array, weights: csr_array) -> _Side:
    sizes, words = members.sum(axis=1), members @ weights
    words.data -= sizes[rows_of(words.indptr)] * weights.mean(axis=0)[words.indices]
    words = best_in_rows(words, _WORDS_A_TOPIC)
    lengths = np.sqrt((words * words).sum(axis=1)) + 1e-9
    return _Side(members, scale_rows(words, np.sqrt(sizes / (sizes + _DOUBT)) / lengths))
