"""What labels teach about "none": a logistic regression on top of each example's log odds of any topic."""

import numpy as np
from scipy.optimize import minimize

from taxotopic.tagging.calibrating import Relevance, logistic
from taxotopic.tagging.combining import softmax
from taxotopic.tagging.learning.regression import MOST_OF_ONE
from taxotopic.tagging.learning.training import Trained, Trainer

_SHIFT_SPREAD, _DIRECTION_SPREAD = 1.0, 2.0  # The standard deviations of their priors.
_ANCHOR_WEIGHT, _MOST_ANCHORS = 10.0, 2000  # Together they weigh as much as this many labels.


def correct_relevance(relevance: Relevance, log_odds: np.ndarray, trainer: Trainer, trained: Trained) -> None:
    """Change it in place. `log_odds` has each document's by it.

    Unlabelled documents anchor the regression, with their present probabilities as targets. Labels that all
    give a topic, or all deny one, may have been picked for that, unless they were drawn. So then the anchors
    weigh as much as they.
    """
    data, has_topic = trainer.data, trainer.is_example
    denied = _denied_shares(trainer, trained) * ~has_topic
    labelled, others = np.flatnonzero(has_topic | (denied > 0)), np.flatnonzero(~has_topic & (denied == 0))
    if not len(labelled):
        return
    others = others[:: len(others) // _MOST_ANCHORS + 1]
    rows, is_fair = np.append(labelled, others), data.are_examples_drawn or (has_topic.any() and denied.any())
    anchor = (_ANCHOR_WEIGHT + (not is_fair) * len(labelled)) / max(len(others), 1)
    yes = np.append(has_topic[labelled], anchor * logistic(log_odds[others]))
    no = np.append(~has_topic[labelled], anchor * logistic(-log_odds[others]))
    denied, vectors = np.append(denied[labelled], np.ones(len(others))), data.batch.vectors[rows]

    def errors_at(point: np.ndarray) -> tuple[float, np.ndarray]:
        moved = _SHIFT_SPREAD * point[0] + vectors @ (_DIRECTION_SPREAD * point[1:]).astype(np.float32)
        belongs = logistic(np.clip(log_odds[rows] + moved, -30, 30, dtype=float))
        spared = 1 - belongs * denied
        loss = -(yes * np.log(belongs) + no * np.log(spared)).sum()
        return float(loss), (1 - belongs) * (no * belongs * denied / spared - yes)

    def loss_at(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss, errors = errors_at(point)
        slope = np.append(
            _SHIFT_SPREAD * errors.sum(), _DIRECTION_SPREAD * errors.astype(np.float32) @ vectors
        )
        return loss + float(point @ point) / 2, slope + point

    point = minimize(loss_at, np.zeros(1 + vectors.shape[1]), jac=True, method="L-BFGS-B").x
    errors = np.abs(errors_at(point)[1][: len(labelled)])
    relevance.offsets[:] += _SHIFT_SPREAD * point[0]
    if errors.max() <= MOST_OF_ONE * errors.sum():
        relevance.directions[:] += _DIRECTION_SPREAD * point[1:]


def _denied_shares(trainer: Trainer, trained: Trained) -> np.ndarray:
    """How much of each document's chances, supposing that it has any topic, its labels deny."""
    denials, topics = trainer.data.denials, trained.topics
    if denials is None:
        return np.zeros(len(topics))
    rows = np.arange(len(topics)).repeat(topics.shape[1])
    is_barred = denials.barred[topics.ravel().clip(min=0), rows].reshape(topics.shape) * (topics >= 0)
    return np.where(denials.is_none, 1, (softmax(trained.scores) * is_barred).sum(axis=1).clip(max=1))
