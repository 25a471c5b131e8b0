"""The nearest of many unit vectors, by an inverted file: only the nearest clusters are searched."""

from math import ceil, sqrt

import numpy as np

from taxotopic._linalg.dense import cluster, pair_products, product, unit
from taxotopic._linalg.sparse import BLOCK, Csr, places_of, rows_of
from taxotopic._linalg.topk import best_in_grid
from taxotopic._runtime.workers import Workers
from taxotopic.retrieval.selection import Hits, largest

_COMPARED = 4000  # A query is compared with about this many vectors, and with all if there are no more.
_LEAST_PROBES = 4
_SAMPLED = 40  # Vectors for each cluster, from which the centres are learnt.
_LARGEST = 8  # Times the mean size. Only a mass of copies fills such a cluster, and the rest are left out.


class Clusters:
    """√n clusters of n `vectors`."""

    def __init__(self, vectors: np.ndarray, workers: Workers) -> None:
        self.vectors, rows = vectors, np.flatnonzero(vectors.any(axis=1))
        count, labels = 1, np.zeros(len(rows), np.int64)
        self._centres = np.zeros((1, vectors.shape[1]), np.float32)
        if len(rows) > _COMPARED:
            count = ceil(sqrt(len(rows)))
            sample = vectors[np.random.default_rng(0).permutation(rows)[: _SAMPLED * count]]
            self._centres = unit(product(_members(cluster(sample, count, 0), count), sample))

            def nearest(first: int, last: int) -> np.ndarray:
                return (vectors[rows[first:last]] @ self._centres.T).argmax(axis=1)

            labels = np.concatenate(workers.map_blocks(nearest, len(rows), BLOCK))
        starts, members, _ = _members(labels, count)
        self._firsts, self._members = starts[:-1], rows[members].astype(np.int32)
        self._sizes = np.minimum(np.diff(starts), _LARGEST * len(rows) // count)
        self._probes = max(_COMPARED // count, _LEAST_PROBES)

    def nearest(self, queries: np.ndarray, top: int) -> Hits:
        """No product goes through BLAS, whose rounding would depend on the number of queries."""
        owners, clusters = np.indices((len(queries), len(self._centres))).reshape(2, -1)
        closeness = pair_products(queries, owners, self._centres, clusters).reshape(len(queries), -1)
        probed, _ = best_in_grid(closeness, self._probes)
        sizes = self._sizes[probed]
        rows = self._members[places_of(self._firsts[probed].ravel(), sizes.ravel())]
        starts = np.append(0, sizes.sum(axis=1).cumsum())
        cosines = pair_products(queries, rows_of(starts), self.vectors, rows)
        return largest(Csr.typed(starts, rows, cosines), top)


def _members(labels: np.ndarray, count: int) -> Csr:
    """Clusters × vectors."""
    starts = np.append(0, np.bincount(labels, minlength=count).cumsum())
    return Csr.typed(starts, np.argsort(labels, kind="stable"), np.ones(len(labels)))
