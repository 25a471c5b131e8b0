"""The regions of a corpus: clusters of like documents. One text says little, and its region says more."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.dense import cluster, unit
from taxotopic._linalg.sparse import members_of
from taxotopic.tagging.calibrating import nearest_regions
from taxotopic.tagging.scorers.directions import Directions

_USUAL_SIZE, _MOST_REGIONS = 15, 150
_LEAST_SIZE = 3  # The centre of one or two documents would give away their vectors.
_MOST_CLUSTERED = 6000


@dataclass(frozen=True)
class Regions:
    """`members` is regions × documents, and `means` has the mean vector of each region's documents."""

    centres: Directions
    members: csr_array
    means: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, axis_weights: np.ndarray, weights: np.ndarray) -> Self:
        scales, step = np.sqrt(axis_weights), -(-len(vectors) // _MOST_CLUSTERED)
        points = vectors[::step] * scales
        count = int(np.clip(len(points) // _USUAL_SIZE, 1, _MOST_REGIONS))
        clusters = members_of(
            cluster(points, count, 0)[:, None], weights[::step, None], np.ones((1, 1), bool), count
        )
        is_large = np.diff(clusters.indptr) >= _LEAST_SIZE
        centres = Directions.of(unit(clusters @ points) * is_large[:, None] * scales)
        nearest, shares = nearest_regions(vectors, centres)
        members = members_of(nearest, shares, shares > 0, count)
        return cls(centres, members, (members @ vectors) / (members.sum(axis=1) + 1)[:, None])
