"""Distances between the shapes of two trends. Each curve is first scaled to length 1."""

import numpy as np
from numpy.typing import ArrayLike

FARTHEST = 2**0.5  # Between curves that share no period; also given when a curve is all zeros.


def euclidean_distance(found: ArrayLike, gold: ArrayLike) -> float:
    """‖f / ‖f‖ - g / ‖g‖‖."""
    curves = _scaled(found, gold)
    return FARTHEST if curves is None else float(np.linalg.norm(curves[0] - curves[1]))


def dtw_distance(found: ArrayLike, gold: ArrayLike, *, band: int = 2) -> float:
    """The Euclidean distance after dynamic time warping, which may shift a point by `band` periods."""
    from dtaidistance import dtw

    curves = _scaled(found, gold)
    # dtaidistance's window counts the diagonal too.
    return FARTHEST if curves is None else float(dtw.distance(*curves, window=band + 1, use_c=True))


def _scaled(found: ArrayLike, gold: ArrayLike) -> np.ndarray | None:
    curves = np.array([found, gold], float)
    lengths = np.linalg.norm(curves, axis=1, keepdims=True)
    return curves / lengths if lengths.all() else None
