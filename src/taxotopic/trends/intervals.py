"""The interval of a share that no checked sample has corrected."""

import numpy as np

_Z = 1.96  # For a 95% interval.


def wilson(share: np.ndarray, total: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a share of `total` documents. With none it runs from 0 to 1."""
    centre = total * share + _Z**2 / 2
    spread = _Z * np.sqrt(total * share * (1 - share) + _Z**2 / 4)
    return ((centre - spread) / (total + _Z**2)).clip(0, 1), ((centre + spread) / (total + _Z**2)).clip(0, 1)
