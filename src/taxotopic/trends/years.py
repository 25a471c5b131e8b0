"""Telling "2020 hurricane season" from "2021 hurricane season", which a text seldom does, by its date."""

import re

import numpy as np
import polars as pl

from taxotopic.tagging.tree import Tree
from taxotopic.trends.settings import TRACKING

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_OPEN_END = re.compile(r"\d{4}\s*[-–/](?!\s*\d{4})")  # As in "2014–present" and "2019–20".


def by_year(odds: np.ndarray, topics: np.ndarray, dates: pl.Series, tree: Tree) -> np.ndarray:
    """Of a document's `topics` that name years, those that name its own get more of their joint `odds`.

    That sum stays, so "2030 climate targets" loses nothing in other years unless it has such a rival.
    """
    first, last = np.array([*map(_span, tree.titles), (0, 0)]).T[:, topics]
    years, named = dates.dt.year().to_numpy()[:, None], odds * (first > 0)
    tipped = named * np.where((first <= years) & (years <= last), TRACKING.year_odds, 1)
    scales = named.sum(axis=1, keepdims=True) / (tipped.sum(axis=1, keepdims=True) + 1e-30)
    return np.where(first > 0, tipped * scales, odds)


def _span(title: str) -> tuple[int, int]:
    years = list(map(int, _YEAR.findall(title))) or [0]
    return min(years), 9999 if _OPEN_END.search(title) else max(years)
