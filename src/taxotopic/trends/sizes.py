"""Refitting the topics' sizes to a period. In the week of a flood, an unclear text is likelier about it."""

import numpy as np

from taxotopic.trends.settings import TRACKING


def refit_chances(
    periods: np.ndarray, topics: np.ndarray, chances: np.ndarray, titled: np.ndarray, usual_rates: np.ndarray
) -> np.ndarray:
    """Each document's `chances` for its `topics`, with each topic's odds scaled for its period.

    factor = (observed + prior) / (expected + prior). `observed` counts the period's other documents that
    have the topic and its title (`titled`), and `expected` is that count at the fit's `usual_rates`.
    Counting all tags instead would let the tagger's errors reinforce themselves.
    """
    _, period_of, sizes = np.unique(periods, return_inverse=True, return_counts=True)
    _, cells = np.unique(period_of[:, None] * (len(usual_rates) + 1) + topics, return_inverse=True)
    own = chances * titled
    others = np.bincount(cells.ravel(), own.ravel())[cells] - own
    expected = usual_rates[topics] * (sizes[period_of] - 1)[:, None]
    return _scaled(chances, (others + TRACKING.prior_documents) / (expected + TRACKING.prior_documents))


def _scaled(chances: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Multiply and normalise. 1 − Σ chances is the chance of no topic, whose factor is one."""
    none = (1 - chances.sum(axis=1, keepdims=True)).clip(min=1e-6)
    scaled = chances * factors
    return scaled / (scaled.sum(axis=1, keepdims=True) + none)
