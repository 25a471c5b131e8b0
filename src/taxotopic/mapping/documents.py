"""What the documents that two taxonomies tag say about their topics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import rows_of, scale_rows
from taxotopic._linalg.tfidf import inverse_frequencies, tfidf
from taxotopic._linalg.topk import best_in_rows
from taxotopic.corpus import Shard
from taxotopic.tagging.tree import Tree

_WORDS_A_TOPIC = 300
_DOUBT = 2  # A topic with n documents is trusted by n / (n + this).


@dataclass(frozen=True)
class Usage:
    """Topics × words: those that set apart the documents of each topic and of the topics below it."""

    source: csr_array
    target: csr_array

    @classmethod
    def of(cls, trees: Sequence[Tree], members: Sequence[csr_array], sample: Shard) -> Self:
        """For the source and the target, `members` are topics × the documents of `sample`."""
        frequencies = sample.document_frequencies
        columns = np.where(sample.is_content & (frequencies > 1), np.arange(len(frequencies)), -1)
        counts = sample.count_arrays(columns.astype(np.int32), len(columns))
        weights = tfidf(counts, inverse_frequencies(frequencies, len(sample))).matrix(len(columns))
        return cls(*(_words(tree.subtrees @ own, weights) for tree, own in zip(trees, members, strict=True)))

    def rows(self, topics: np.ndarray) -> np.ndarray:
        """The cosine of their documents' words, for these topics of the source × all of the target."""
        return (self.target @ self.source[topics].T).T.toarray()


def _words(members: csr_array, weights: csr_array) -> csr_array:
    sizes, words = members.sum(axis=1), members @ weights
    words.data -= sizes[rows_of(words.indptr)] * weights.mean(axis=0)[words.indices]
    words = best_in_rows(words, _WORDS_A_TOPIC)
    lengths = np.sqrt((words * words).sum(axis=1)) + 1e-9
    return scale_rows(words, np.sqrt(sizes / (sizes + _DOUBT)) / lengths)
