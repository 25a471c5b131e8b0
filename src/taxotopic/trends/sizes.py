"""Estimating the topics' sizes in a period. In the week of a flood, an unclear text is likelier about it."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import members_of
from taxotopic.models.fitted import Fitted, Judged
from taxotopic.models.verdicts import rolled_up
from taxotopic.tagging.multi.deciding import LEAST_CHANCE
from taxotopic.trends.settings import TRACKING


def guesses_of(judged: Iterable[Judged]) -> pl.DataFrame:
    """A row for each document, with the columns of its `Posterior`."""
    posteriors = [posterior for _, posterior in judged]
    topics, chances, belongs, titled = map(np.concatenate, zip(*posteriors, strict=True))
    return pl.DataFrame({"topics": topics, "chances": chances, "belongs": belongs, "titled": titled})


def title_matches(guesses: pl.DataFrame, topic_count: int) -> csr_array:
    """Documents × topics: the chance that a document has the topic and also its title."""
    topics, chances, belongs, titled = _arrays(guesses)
    return _matrix(topics, chances * belongs * titled, topic_count)


def memberships(
    guesses: pl.DataFrame, periods: np.ndarray, observed: csr_array, totals: np.ndarray, fitted: Fitted
) -> csr_array:
    """Documents × topics: the chance that a document has the topic or one below it, given its period.

    A topic's odds are scaled by (observed + prior) / (expected + prior). `observed` (periods × topics) adds
    up `title_matches`, here without the document's own, and `expected` is that sum at the rates of the fit.
    Counting all tags instead would let the tagger's errors reinforce themselves.
    """
    topics, chances, belongs, titled = _arrays(guesses)
    if fitted.multi:
        found = _about_the_bar(chances * belongs)
    else:
        seen = observed[periods.repeat(topics.shape[1]), topics.ravel()].reshape(topics.shape)
        others = (seen - chances * belongs * titled).clip(min=0)
        expected = fitted.word_models.title_rates[topics] * (totals[periods] - 1)[:, None]
        factors = (others + TRACKING.prior_documents) / (expected + TRACKING.prior_documents)
        damped = chances**TRACKING.damping
        odds = damped / (damped.sum(axis=1, keepdims=True) + 1e-30) * (belongs * factors) ** TRACKING.damping
        found = odds / (odds.sum(axis=1, keepdims=True) + (1 - belongs) ** TRACKING.damping + 1e-30)
    return rolled_up(_matrix(topics, found, len(fitted.tree)), fitted.tree)


def _about_the_bar(chances: np.ndarray) -> np.ndarray:
    """Topics that do not compete leave a period nothing to tip, and many unlikely ones would add up."""
    yes = (chances / LEAST_CHANCE) ** TRACKING.multi_sharpness
    return yes / (yes + ((1 - chances) / (1 - LEAST_CHANCE)) ** TRACKING.multi_sharpness)


def _arrays(guesses: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    topics, chances, belongs, titled = (
        guesses[name].to_numpy() for name in ("topics", "chances", "belongs", "titled")
    )
    return topics.copy(), chances * (topics >= 0), belongs.clip(0, 1)[:, None], titled.clip(min=0)


def _matrix(topics: np.ndarray, amounts: np.ndarray, topic_count: int) -> csr_array:
    return csr_array(members_of(topics, amounts, amounts > 1e-3, topic_count).T, dtype=np.float64)
