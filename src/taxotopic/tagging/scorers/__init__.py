"""The scorers. Each adds its opinion to a batch's log odds, and knows nothing of the others."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.arrays import Float32Grid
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
        add_entries(self.log_odds.between(batch.first, batch.first + batch.size), log_odds)


@kernel
def add_entries(entries: Csr, log_odds: Float32Grid) -> None:
    starts, columns, values = entries
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            log_odds[row, columns[entry]] += values[entry]
