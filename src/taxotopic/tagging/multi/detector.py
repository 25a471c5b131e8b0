"""Each topic's own probability for a text."""

from dataclasses import dataclass

import numpy as np

from taxotopic._linalg.sparse import Csr, values_at
from taxotopic.tagging.calibrating import Posterior, logistic
from taxotopic.tagging.combining import NEVER, rank
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.multi.cues import Cues
from taxotopic.tagging.multi.deciding import with_catch_alls
from taxotopic.tagging.scorers import Fixed, Scorer
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.scorers.titles import wholeness
from taxotopic.tagging.scorers.words import Words
from taxotopic.tagging.tree import Tree

MOST_TOPICS = 20  # Of one text.


@dataclass(frozen=True)
class Detector:
    """A topic's log odds: its bias, its `cues`, what examples `taught`, and `subject` × √(its single chance).

    The single chance is the one that the single-tag model gives it among the leaves. It fades where that
    model's chance of any topic is below `relevant`. `catch_alls` is as in `Calibration`.
    """

    subject: float
    relevant: float
    cues: Cues
    biases: np.ndarray
    catch_alls: np.ndarray
    taught: tuple[Directions, Words] | None = None

    def log_odds(
        self, single: Posterior, batch: Batch, tree: Tree, leaves_only: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each document's likeliest topics, padded with -1, and their log odds."""
        is_real = single.topics >= 0
        starts = np.append(0, is_real.sum(axis=1).cumsum())
        fading = np.minimum(single.belongs[:, None] / np.float32(self.relevant), 1)
        gains = self.subject * fading * np.sqrt(fading * single.chances)
        subjects = Csr.typed(starts, single.topics[is_real], gains[is_real])
        scorers: list[Scorer] = [Fixed(subjects), self.cues, *(self.taught or ())]
        biases = np.where(tree.is_leaf, self.biases, np.float32(NEVER)) if leaves_only else self.biases
        return rank(batch._replace(first=0), scorers, biases, tree, MOST_TOPICS)

    def posterior(self, single: Posterior, batch: Batch, tree: Tree, leaves_only: bool) -> Posterior:
        """Its chances need not add up to one. A document's result depends on nothing else in the batch."""
        topics, log_odds = self.log_odds(single, batch, tree, leaves_only)
        topics, chances = with_catch_alls(topics, logistic(log_odds) * (topics >= 0), self.catch_alls, tree)
        titled = wholeness(values_at(batch.matches, topics))
        return Posterior(topics, chances, np.ones(batch.size, np.float32), titled)
