"""Learnt topics, and the mixture of them that explains a new text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr, row_shares
from taxotopic._linalg.topk import best_in_rows
from taxotopic._runtime.kernels import allocating_kernel
from taxotopic.topicmodels.lda.vectors import (
    WIDTH,
    aligned_zeros,
    last,
    load,
    magnitude,
    padded,
    repeat,
    running_sum,
    store,
)

MOST_PASSES = 20
# A document is done when a pass moves its expected counts by less than this share of its length.
TOLERANCE = 0.003
# Mixtures are made for this many documents × topics at a time.
BLOCK_CELLS = 2**19


@dataclass(frozen=True)
class Topics:
    counts: csr_array
    """Tokens by word and topic, as int32."""
    alpha: np.ndarray
    beta: float

    @property
    def size(self) -> int:
        return len(self.alpha)

    @cached_property
    def totals(self) -> np.ndarray:
        return np.bincount(self.counts.indices, self.counts.data, self.size)

    @cached_property
    def inverses(self) -> np.ndarray:
        """1 / (n_k + V β), which turns a smoothed count into φ."""
        return 1 / (self.totals + self.counts.shape[0] * self.beta)

    @cached_property
    def by_word(self) -> csr_array:
        """p(topic | word), words × topics."""
        return row_shares(self.counts, dtype=np.float64)

    @cached_property
    def _word_counts(self) -> Csr:
        return Csr.of(self.counts)

    def expected_counts(self, documents: csr_array) -> np.ndarray:
        """How many of each document's tokens each topic explains. A row depends on its document alone."""
        width = padded(self.size)
        by_topic = aligned_zeros((2, width), np.float32)
        by_topic[:, : self.size] = self.alpha, self.inverses
        longest = int(np.diff(documents.indptr).max(initial=0))
        scratch = aligned_zeros((2, longest, width), np.float32)
        expected = aligned_zeros((documents.shape[0], width), np.float32)
        _infer(Csr.of(documents), self._word_counts, by_topic, np.float32(self.beta), scratch, expected)
        return np.maximum(expected[:, : self.size], 0)

    def mixtures(self, documents: csr_array) -> np.ndarray:
        """θ for each document. With no known word it is the prior."""
        smoothed = self.expected_counts(documents) + self.alpha
        return smoothed / smoothed.sum(axis=1, keepdims=True)

    def blocks(self, documents: csr_array) -> Iterator[csr_array]:
        """`documents` in pieces whose dense mixtures are small. There is always one."""
        step = max(BLOCK_CELLS // self.size, 1)
        if documents.shape[0] <= step:
            return iter([documents])
        return (documents[start : start + step] for start in range(0, documents.shape[0], step))

    def top_words(self, count: int) -> list[np.ndarray]:
        """Each topic's commonest words, commonest first."""
        best = best_in_rows(self.counts.T, count)
        return np.split(best.indices, best.indptr[1:-1])


@allocating_kernel
def _infer(
    documents: Csr,
    word_counts: Csr,
    by_topic: np.ndarray,
    beta: np.float32,
    scratch: np.ndarray,
    expected: np.ndarray,
) -> None:
    """The Gibbs update with expectations in place of draws (CVB0), which needs no random numbers.

    A token's belief in topic k is in proportion to φ_wk (n_dk + α_k), with its own belief left out
    of n_dk. `scratch` has room for φ and the belief of each word of a document.
    """
    starts, words, repeats = documents
    word_starts, topics, counts = word_counts
    alpha, inverses, phi, beliefs = by_topic[0], by_topic[1], scratch[0], scratch[1]
    width = len(alpha)
    weights = np.empty(width, np.float32)
    for document in range(len(starts) - 1):
        first, size, length = starts[document], starts[document + 1] - starts[document], 0
        for row in range(size):
            word = words[first + row]
            length += repeats[first + row]
            for at in range(0, width, WIDTH):
                store(phi, (row, at), load(inverses, at) * repeat(beta))
                store(beliefs, (row, at), repeat(0))
            for entry in range(word_starts[word], word_starts[word + 1]):
                phi[row, topics[entry]] += counts[entry] * inverses[topics[entry]]
        for done in range(MOST_PASSES):
            # The first pass ignores the other words, or those that come first would lead the rest.
            context, moved = repeat(done > 0), repeat(0)
            for row in range(size):
                lanes = repeat(0)
                for at in range(0, width, WIDTH):
                    others = magnitude(load(expected, (document, at)) - load(beliefs, (row, at)))
                    weight = load(phi, (row, at)) * (others * context + load(alpha, at))
                    store(weights, at, weight)
                    lanes = lanes + weight
                scale, times = repeat(np.float32(1) / last(running_sum(lanes))), repeat(repeats[first + row])
                for at in range(0, width, WIDTH):
                    belief = load(weights, at) * scale
                    change = (belief - load(beliefs, (row, at))) * times
                    store(beliefs, (row, at), belief)
                    store(expected, (document, at), load(expected, (document, at)) + change)
                    moved = moved + magnitude(change)
            if last(running_sum(moved)) <= TOLERANCE * length:
                break
