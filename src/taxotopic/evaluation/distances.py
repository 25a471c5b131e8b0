"""Distances between the shapes of two trends. Each curve is first scaled to length 1."""

from math import inf, sqrt

import numpy as np
from numpy.typing import ArrayLike

FARTHEST = 2**0.5  # Between curves that share no period; also given when a curve is all zeros.


def euclidean_distance(found: ArrayLike, gold: ArrayLike) -> float:
    """‖f / ‖f‖ - g / ‖g‖‖."""
    curves = _scaled(found, gold)
    return FARTHEST if curves is None else float(np.linalg.norm(curves[0] - curves[1]))


def dtw_distance(found: ArrayLike, gold: ArrayLike, *, band: int = 2) -> float:
    """The Euclidean distance after dynamic time warping, which may shift a point by `band` periods."""
    curves = _scaled(found, gold)
    if curves is None:
        return FARTHEST
    ours, theirs = curves.tolist()
    # For each gold period, the least sum of squares on a path to it and to the last found period so far.
    above = {-1: 0.0}
    for row, value in enumerate(ours):
        costs: dict[int, float] = {}
        for column in range(max(row - band, 0), min(row + band + 1, len(theirs))):
            before = min(above.get(column - 1, inf), above.get(column, inf), costs.get(column - 1, inf))
            costs[column] = before + (value - theirs[column]) ** 2
        above = costs
    return sqrt(above[len(theirs) - 1])


def _scaled(found: ArrayLike, gold: ArrayLike) -> np.ndarray | None:
    curves = np.array([found, gold], float)
    lengths = np.linalg.norm(curves, axis=1, keepdims=True)
    return curves / lengths if lengths.all() else None
