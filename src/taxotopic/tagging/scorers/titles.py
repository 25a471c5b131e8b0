"""Title matches: how well a document spells out each topic's names. See `matching.py`."""

from dataclasses import dataclass

import numpy as np

from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.scorers import add_entries

WHOLE_MATCH = 0.45  # The match of a usual document that has a whole title once.


@dataclass(frozen=True)
class Titles:
    """A topic's match times its one of `weights`. An excluded word's match is far below zero."""

    weights: np.ndarray

    def add(self, batch: Batch, log_odds: np.ndarray) -> None:
        add_entries(batch.matches, self.weights, log_odds)


def wholeness(matches: np.ndarray) -> np.ndarray:
    """One for a whole title, and next to nothing for half of one."""
    shares = np.minimum(np.maximum(matches / np.float32(WHOLE_MATCH), 0), 1)
    return shares * shares * shares
