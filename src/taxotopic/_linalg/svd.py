"""Truncated SVD: a small dense space in which documents with no word in common can still be close."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from taxotopic._linalg.dense import product, unit
from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.workers import Workers

_POWER_ITERATIONS = 2


@dataclass(frozen=True)
class LatentSpace:
    """Latent semantic analysis: a vector for each word, and the direction that all documents share."""

    vectors: np.ndarray
    centre: np.ndarray

    @classmethod
    def learn(cls, weights: Csr, width: int, dimensions: int, seed: int, workers: Workers) -> Self:
        """A randomised SVD (Halko et al. 2011), with each axis scaled by the root of its singular value."""
        by_word = workers.meanwhile(lambda: Csr.of(weights.matrix(width).T.tocsr()))
        # A space nearly as large as the corpus would merge no words, and so add nothing to them.
        dimensions = max(1, min(dimensions, weights.height // 8, width // 8))
        basis = np.random.default_rng(seed).standard_normal((weights.height, dimensions), np.float32)
        for _ in range(_POWER_ITERATIONS + 1):
            basis = product(weights, product(by_word(), basis, workers), workers)
            basis = basis @ _scaled_axes(basis, -1.0)
        words = product(by_word(), basis, workers)
        vectors = words @ _scaled_axes(words, -1.5)
        return cls(vectors, unit(product(weights, vectors, workers)).mean(axis=0))

    def place(self, weights: Csr) -> np.ndarray:
        """Documents × dimensions, at unit length."""
        points = unit(product(weights, self.vectors))
        points -= self.centre
        return unit(points)


def singular_vectors(
    weights: Csr, width: int, count: int, seed: int, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Roughly the leading right singular vectors, as columns, and their singular values, largest first."""
    vectors = unit(LatentSpace.learn(weights, width, count, seed, workers).vectors.T).T
    values = np.linalg.norm(product(weights, np.ascontiguousarray(vectors)), axis=0)
    order = np.argsort(-values)[: np.count_nonzero(values)]
    return vectors[:, order], values[order]


def _scaled_axes(matrix: np.ndarray, power: float) -> np.ndarray:
    """The matrix's right singular vectors, each times its singular value to the `power`."""
    squares, axes = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    real = squares > 1e-6 * max(squares[-1], 1e-30)
    return (axes * real * np.where(real, squares, 1.0) ** (power / 2)).astype(np.float32)
