"""A small dense space in which documents with no word in common can still be close."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from taxotopic._linalg.rows import BLOCK, Csr, multiply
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
        by_word = Csr.of(weights.matrix(width).T.tocsr())
        # A space nearly as large as the corpus would only repeat the words' own opinion.
        dimensions = max(1, min(dimensions, weights.height // 8, width // 8))
        basis = np.random.default_rng(seed).standard_normal((weights.height, dimensions), np.float32)
        for _ in range(_POWER_ITERATIONS + 1):
            basis = product(weights, product(by_word, basis, workers), workers)
            basis = basis @ _scaled_axes(basis, -1.0)
        words = product(by_word, basis, workers)
        vectors = words @ _scaled_axes(words, -1.5)
        return cls(vectors, unit(product(weights, vectors, workers)).mean(axis=0))

    @property
    def trust(self) -> float:
        """The weight of this opinion.

        In the few dimensions of a tiny corpus, anything is close to something.
        """
        return min(len(self.centre) / 32, 1) ** 2

    def place(self, weights: Csr) -> np.ndarray:
        """Documents × dimensions, at unit length."""
        points = np.empty((weights.height, len(self.centre)), np.float32)
        multiply(weights, self.vectors, points)
        points = unit(points)
        points -= self.centre
        return unit(points)

    def place_all(self, weights: Csr, workers: Workers) -> np.ndarray:
        blocks = workers.map_blocks(lambda *span: self.place(weights.between(*span)), weights.height, BLOCK)
        return np.concatenate(blocks)


def product(rows: Csr, dense: np.ndarray, workers: Workers) -> np.ndarray:
    result = np.empty((rows.height, dense.shape[1]), np.float32)

    def fill(first: int, last: int) -> None:
        multiply(rows.between(first, last), dense, result[first:last])

    # Rows of common words, or of large topics, are far longer than others.
    workers.map_blocks(fill, rows.height, min(rows.height // 16 + 1, BLOCK))
    return result


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length one, in place."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-9)
    return vectors


def cluster(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each unit vector's cluster, by spherical k-means. scikit-learn's import would take longer than this."""
    centres = points[np.random.default_rng(seed).choice(len(points), count, replace=False)]
    for _ in range(8):
        nearest = (points @ centres.T).argmax(axis=1)
        centres = unit((nearest == np.arange(count)[:, None]).astype(np.float32) @ points)
    return nearest


def _scaled_axes(matrix: np.ndarray, power: float) -> np.ndarray:
    """The matrix's right singular vectors, each times its singular value to the `power`."""
    squares, axes = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    real = squares > 1e-6 * max(squares[-1], 1e-30)
    return (axes * real * np.where(real, squares, 1.0) ** (power / 2)).astype(np.float32)
