"""Neighbours: a document is likelier to have the topics of those nearest to it.

They have a say only while fitting, since a model holds no document's vector.
"""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.dense import cluster
from taxotopic._linalg.sparse import members_of
from taxotopic._linalg.topk import best_in_grid
from taxotopic._runtime.workers import Workers

_NEIGHBOURS = 10
_CELL = 1200  # Documents are clustered into cells of about this many, and compared within their own.


def nearest_neighbours(points: np.ndarray, seed: int, workers: Workers) -> csr_array:
    """Documents × documents, where each column spreads a weight of one over a document's neighbours."""
    cells = cluster(points, -(-len(points) // _CELL), seed)
    by_cell = [np.flatnonzero(cells == cell) for cell in np.unique(cells)]
    parts = [part for rows in by_cell for part in np.array_split(rows, -(-len(rows) // (2 * _CELL)))]
    nearest = np.full((len(points), _NEIGHBOURS), -1, np.int32)

    def search(rows: np.ndarray) -> None:
        some = points[rows]
        products = some @ some.T
        np.fill_diagonal(products, -1)
        places, closeness = best_in_grid(products, _NEIGHBOURS)
        nearest[rows, : places.shape[1]] = np.where(closeness > 0, rows[places], -1)

    list(workers.map(search, parts))
    return members_of(nearest, np.full(nearest.shape, 1 / _NEIGHBOURS), nearest >= 0, len(points))
