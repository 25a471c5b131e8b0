"""Title matches: how well a document spells out each topic's names. See `matching.py`."""

from dataclasses import dataclass

import numpy as np

from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.scorers import add_entries

WHOLE_MATCH = 0.45  # The match of a usual document that has a whole title once.
_FEW_WORDS = 8


@dataclass(frozen=True)
class Titles:
    """A topic's match times its one of `weights`. An excluded word's match is far below zero.

    A whole title adds `whole` more in a text of a few words, which can hardly be about anything else.
    """

    weights: np.ndarray
    whole: float

    def add(self, batch: Batch, log_odds: np.ndarray) -> None:
        matches = batch.matches
        brevity = np.minimum(_FEW_WORDS / (batch.lengths + 1e-9), 1) ** 2
        wholes = self.whole * brevity.repeat(np.diff(matches.starts)) * wholeness(matches.values)
        values = self.weights[matches.columns] * matches.values + wholes
        add_entries(matches._replace(values=values.astype(np.float32)), log_odds)


def wholeness(matches: np.ndarray) -> np.ndarray:
    """One for a whole title, and next to nothing for half of one."""
    shares = np.minimum(np.maximum(matches / np.float32(WHOLE_MATCH), 0), 1)
    return shares * shares * shares
