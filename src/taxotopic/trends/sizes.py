"""Estimating the topics' sizes in a period. In the week of a flood, an unclear text is likelier about it."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._linalg.dense import pair_products
from taxotopic._linalg.sparse import members_of
from taxotopic.models.fitted import Fitted, Judged
from taxotopic.models.verdicts import rolled_up
from taxotopic.tagging.multi.deciding import LEAST_CHANCE
from taxotopic.tagging.tagger import Tagger
from taxotopic.trends.settings import TRACKING
from taxotopic.trends.years import by_year


def guesses_of(judged: Iterable[Judged], fitted: Fitted) -> pl.DataFrame:
    """A row for each document: some `topics`, their `odds` against those of `none`, and their `matches`.

    A match is the chance that the document has the topic and also its title.
    """
    blocks = []
    for batch, posterior in judged:
        topics, belongs = posterior.topics, posterior.belongs.clip(0, 1)
        chances = posterior.chances * (topics >= 0)
        matches = chances * belongs[:, None] * posterior.titled
        if isinstance(fitted.method, Tagger) and not fitted.multi:
            chances = _with_second_opinions(chances, topics, posterior.titled, batch.vectors, fitted.method)
        odds = (chances * belongs[:, None]).astype(np.float32)
        blocks.append(pl.DataFrame({"topics": topics, "odds": odds, "none": 1 - belongs, "matches": matches}))
    return pl.concat(blocks, how="vertical_relaxed", rechunk=True)


def title_matches(guesses: pl.DataFrame, topic_count: int) -> csr_array:
    """The `matches`, as documents × topics."""
    return _matrix(guesses["topics"].to_numpy(), guesses["matches"].to_numpy(), topic_count)


def memberships(
    guesses: pl.DataFrame, periods: np.ndarray, observed: csr_array, totals: np.ndarray, fitted: Fitted
) -> csr_array:
    """Documents × topics: the chance that a document has the topic or one below it, given its period.

    A topic's odds are scaled by a power of (observed + prior) / (expected + prior). `observed` (periods ×
    topics) adds up the title matches, here without the document's own, and `expected` is that sum at the
    rates of the fit. Counting all tags instead would let the tagger's errors reinforce themselves.
    """
    # A copy, since SciPy 1.15 cannot index with arrays that Polars owns.
    topics, odds = guesses["topics"].to_numpy().copy(), guesses["odds"].to_numpy()
    if fitted.multi:  # Topics do not compete, so a period has nothing to tip. The bar for a tag is even odds.
        chances = _sharpened(odds / LEAST_CHANCE, (1 - odds) / (1 - LEAST_CHANCE))
    else:
        seen = observed[periods.repeat(topics.shape[1]), topics.ravel()].reshape(topics.shape)
        others = (seen - guesses["matches"].to_numpy()).clip(min=0)
        expected = fitted.word_models.title_rates[topics] * (totals[periods] - 1)[:, None]
        factors = (others + TRACKING.prior_documents) / (expected + TRACKING.prior_documents)
        odds = by_year(odds * factors**TRACKING.period_power, topics, guesses["period"], fitted.tree)
        some = odds.sum(axis=1)
        chances = odds * (_sharpened(some, guesses["none"].to_numpy()) / (some + 1e-30))[:, None]
    return rolled_up(_matrix(topics, chances, len(fitted.tree)), fitted.tree)


def _with_second_opinions(
    chances: np.ndarray, topics: np.ndarray, titled: np.ndarray, vectors: np.ndarray, tagger: Tagger
) -> np.ndarray:
    """√(chance × the chance by meaning alone) + a weight × the share of its title that the text has.

    A self-trained tagger is sure of its mistakes, which would add up to a steady trend. A catch-all has
    neither meaning nor title, and keeps its chance.
    """
    is_ranked = (topics >= 0) & ~np.isin(topics, tagger.calibration.catch_alls)
    rows, places = np.nonzero(is_ranked)
    scores = np.full(topics.shape, -1e9, np.float32)
    scores[rows, places] = pair_products(vectors, rows, tagger.directions.vectors, topics[rows, places])
    by_meaning = np.exp(scores - scores.max(axis=1, keepdims=True))
    ranked = (chances * is_ranked).sum(axis=1, keepdims=True)
    by_meaning *= ranked / by_meaning.sum(axis=1, keepdims=True)
    votes = np.sqrt(chances * by_meaning) + TRACKING.title_weight * ranked * np.cbrt(titled)
    return np.where(is_ranked, votes, chances)


def _sharpened(yes: np.ndarray, no: np.ndarray) -> np.ndarray:
    """The chance at a power of these odds. Else the many unlikely documents outweigh the likely few."""
    yes, no = (side.astype(np.float64) ** TRACKING.sharpness for side in (yes, no))
    return yes / (yes + no + 1e-200)


def _matrix(topics: np.ndarray, amounts: np.ndarray, topic_count: int) -> csr_array:
    return csr_array(members_of(topics, amounts, amounts > 1e-3, topic_count).T, dtype=np.float64)
