"""The scorers. Each adds its opinion to a batch's log odds, and knows nothing of the others."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.arrays import Float32Grid, Float32s
from taxotopic._runtime.kernels import kernel
from taxotopic.tagging.features.words import Batch


class Scorer(Protocol):
    def add(self, batch: Batch, log_odds: np.ndarray) -> None:
        """Add to `log_odds`, which is documents × the tree's columns. No row may depend on another."""


@dataclass(frozen=True)
class Fixed:
    """Log odds for the fit's own documents, as documents × columns. A model never holds these."""

    log_odds: Csr

    def add(self, batch: Batch, log_odds: np.ndarray) -> None:
        rows = self.log_odds.between(batch.first, batch.first + batch.size)
        add_entries(rows, np.ones(log_odds.shape[1], np.float32), log_odds)


@kernel
def add_entries(entries: Csr, weights: Float32s, log_odds: Float32Grid) -> None:
    """Add each entry, times its column's weight."""
    starts, columns, values = entries
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            log_odds[row, columns[entry]] += weights[columns[entry]] * values[entry]
