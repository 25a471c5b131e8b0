"""Refitting the topics' sizes to a period. In the week of a flood, an unclear text is likelier about it."""

import numpy as np

from taxotopic.trends.settings import TRACKING


def refit_chances(
    periods: np.ndarray, topics: np.ndarray, chances: np.ndarray, titled: np.ndarray, usual_rates: np.ndarray
) -> np.ndarray:
    """Each document's `chances` for its `topics`, with the odds scaled by how busy each is in its period.

    That is judged by the other documents that have the topic's title (`titled`), against the
    `usual_rates` of the fit. Unlike the classifier's own guesses, those cannot feed on themselves.
    """
    _, period_of, sizes = np.unique(periods, return_inverse=True, return_counts=True)
    _, cells = np.unique(period_of[:, None] * (len(usual_rates) + 1) + topics, return_inverse=True)
    own = chances * titled
    others = np.bincount(cells.ravel(), own.ravel())[cells] - own
    expected = usual_rates[topics] * (sizes[period_of] - 1)[:, None]
    return _scaled(chances, (others + TRACKING.prior_documents) / (expected + TRACKING.prior_documents))


def _scaled(chances: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """What a row lacks of one is the chance of no topic, whose odds stay."""
    none = (1 - chances.sum(axis=1, keepdims=True)).clip(min=1e-6)
    scaled = chances * factors
    return scaled / (scaled.sum(axis=1, keepdims=True) + none)
