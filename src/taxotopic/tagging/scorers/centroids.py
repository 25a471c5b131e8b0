"""Centroids: how close a document's vector is to the mean of each topic's documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.dense import pair_products, product
from taxotopic._linalg.sparse import Csr, rows_of
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.settings import Settings

_LATENT_ALONE = 0.7  # The latent space's weight where there is no encoder.
_FULL_LATENT = 32  # In fewer dimensions, which a tiny corpus has, anything is close to something.


@dataclass(frozen=True)
class CentroidLearner:
    """`axis_weights` share a product of two of the `vectors` between their meaning and their latent part."""

    vectors: np.ndarray
    axis_weights: np.ndarray
    own_products: np.ndarray
    shrinkage: float
    workers: Workers

    @classmethod
    def of(cls, vectors: np.ndarray, meaning_size: int, settings: Settings, workers: Workers) -> Self:
        share = settings.meaning_share if meaning_size else 0.0
        trust = min((vectors.shape[1] - meaning_size) / _FULL_LATENT, 1) ** 2
        weights = np.where(
            np.arange(vectors.shape[1]) < meaning_size,
            share,
            (1 - share if meaning_size else _LATENT_ALONE) * trust,
        ).astype(np.float32)
        return cls(
            vectors, weights, np.einsum("ij,ij,j->i", vectors, vectors, weights), settings.shrinkage, workers
        )

    def learn(self, members: csr_array) -> tuple[np.ndarray, csr_array]:
        """Each row's direction, and what leaving each of the `members` out changes in its own closeness.

        direction = c / √(|c|² + shrinkage²), where c is the weighted sum of the members' vectors.
        """
        rows = Csr.of(members)
        sums, topics, shares = product(rows, self.vectors, self.workers), rows_of(rows.starts), rows.values
        # A sum that is mostly one document would be that document's vector, which a model must not hold.
        is_private = np.zeros(rows.height, bool)
        is_private[topics[shares > 0.6 * np.bincount(topics, shares, rows.height)[topics]]] = True
        sums[is_private] = 0
        weighted = sums * self.axis_weights
        squares = np.einsum("ij,ij->i", weighted, sums) + np.float32(self.shrinkage**2)
        within, own = (
            pair_products(self.vectors, rows.columns, weighted, topics),
            self.own_products[rows.columns],
        )
        squares_without = squares[topics] - shares * (2 * within - shares * own)
        without = (within - shares * own) / np.sqrt(np.maximum(squares_without, 1e-9))
        changes = np.where(is_private[topics], 0, without - within / np.sqrt(squares[topics])).astype(
            np.float32
        )
        return weighted / np.sqrt(squares)[:, None], rows._replace(values=changes).matrix(members.shape[1])
