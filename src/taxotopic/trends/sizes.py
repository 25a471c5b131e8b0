"""Refitting the topics' sizes to a period. In the week of a flood, an unclear text is likelier about it."""

import re

import numpy as np

from taxotopic.guided.tree import Tree
from taxotopic.trends.settings import TRACKING

_YEARS = re.compile(r"\b((?:19|20)\d\d)(?:\s*[-–/]\s*(\d{4}|\d\d|present)\b)?")
_QUALIFIED = re.compile(r"\d+\s*\(")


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


def heed_years(
    years: np.ndarray, topics: np.ndarray, chances: np.ndarray, titled: np.ndarray, tree: Tree
) -> np.ndarray:
    """Outside the years that its title names, a topic needs that title in the text."""
    first, last = np.array(list(map(_span, tree.titles))).T
    is_outside = (years[:, None] < first[topics]) | (years[:, None] > last[topics])
    return _scaled(chances, np.where(is_outside, np.maximum(titled, TRACKING.other_years), 1))


def _span(title: str) -> tuple[int, int]:
    """A number is a year in brackets or at the start of a title: not in "Windows 2000" or "1984 (novel)"."""
    found = _YEARS.match(title.rpartition("(")[2]) or (not _QUALIFIED.match(title) and _YEARS.match(title))
    if not found:
        return 0, 9999
    first, last = found[1], found[2] or found[1]
    return int(first), 9999 if last == "present" else int(first[: 4 - len(last)] + last)


def _scaled(chances: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """What a row lacks of one is the chance of no topic, whose odds stay."""
    none = (1 - chances.sum(axis=1, keepdims=True)).clip(min=1e-6)
    scaled = chances * factors
    return scaled / (scaled.sum(axis=1, keepdims=True) + none)
