"""The default method, learnt: vectors, then scorers, then calibration."""

from dataclasses import dataclass

import numpy as np

from taxotopic._linalg.sparse import values_at
from taxotopic.tagging.calibrating import Calibration, Posterior
from taxotopic.tagging.combining import NEVER, rank
from taxotopic.tagging.features.vectors import Embedder
from taxotopic.tagging.features.words import Batch, Features
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.scorers.titles import Titles, wholeness
from taxotopic.tagging.scorers.words import Words
from taxotopic.tagging.tree import Tree


@dataclass(frozen=True)
class Tagger:
    embedder: Embedder
    titles: Titles
    words: Words
    directions: Directions  # The titles' meaning and the centroids.
    biases: np.ndarray
    calibration: Calibration

    def posterior(
        self, batch: Batch, features: Features, tree: Tree, leaves_only: bool, room: int
    ) -> Posterior:
        """A document's result depends on nothing else in the batch."""
        biases = np.where(tree.is_leaf, self.biases, np.float32(NEVER)) if leaves_only else self.biases
        topics, scores = rank(batch, (self.directions, self.words, self.titles), biases, tree, room)
        titled = wholeness(values_at(batch.matches, topics))
        return self.calibration.posterior(batch, topics, scores, titled, tree, leaves_only)
