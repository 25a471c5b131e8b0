"""Whether two systems differ by more than chance."""

import numpy as np
from numpy.typing import ArrayLike


def paired_t_test(first: ArrayLike, second: ArrayLike) -> float | None:
    """The two-sided p-value of t = mean(d) / (sd(d) / √n), for the n differences d. None if n < 2."""
    from scipy.special import stdtr  # scipy.stats takes several times as long to import.

    differences = np.subtract(first, second, dtype=float)
    if len(differences) < 2:
        return None
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    if error == 0:
        return 0.0 if differences.any() else 1.0
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean() / error)))
