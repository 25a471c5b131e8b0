"""A scorer that is linear in a document's vector. Meaning and centroids are both of this kind."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from taxotopic.tagging.features.words import Batch

_STEPS = 4096


@dataclass(frozen=True)
class Directions:
    """The product of a document's vector with each of the `vectors`, which are topics × axes.

    BLAS adds up in an order that depends on the batch's size. So both sides are whole multiples of a power
    of two, few enough for every partial sum to be exact: √2 × 2048 × 4096 steps are less than 2²⁴.
    """

    vectors: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray) -> Self:
        longest = np.sqrt(np.einsum("ij,ij->i", vectors, vectors).max(initial=1e-12))
        step = np.float32(2.0 ** np.ceil(np.log2(longest)) / _STEPS)
        return cls(np.ascontiguousarray(np.rint(vectors / step) * step, np.float32))

    def add(self, batch: Batch, log_odds: np.ndarray) -> None:
        log_odds[:, : len(self.vectors)] += batch.vectors @ self.vectors.T
