"""Popularity by period as the page holds it, and its sums over longer periods."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csc_array, csr_array

from taxotopic.reporting.settings import DAY, PAGE, is_thin
from taxotopic.trends.results import Trends

_LENGTHS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
_LENGTHS |= {"4 weeks": "4w", "13 weeks": "13w"}
# Weeks do not add up to months, so they have longer periods of their own.
_LONGER = {
    "day": ("week", "month", "year"),
    "week": ("4 weeks", "13 weeks"),
    "4 weeks": (),
    "month": ("quarter", "year"),
    "quarter": ("year",),
}
_LEAST_PERIODS = 4  # For a longer period to be worth a chart.


@dataclass(frozen=True)
class Timeline:
    """`tenths` is the popularity in tenths of a document, periods × topics.

    `cells` has `place number weight words rising headlines`. `place` is a period's position, and `weight`
    the popularity behind the row: a longer period has a row for each of its parts.
    """

    every: str
    periods: pl.Series
    totals: np.ndarray
    partial: np.ndarray
    tenths: csc_array
    cells: pl.DataFrame

    @classmethod
    def of(cls, trends: Trends) -> Self | None:
        places = trends.periods.search_sorted(trends.cells["period"])
        cells = trends.cells.select("number", "words", "rising", "headlines", place=places)
        return cls.rounded(
            trends.every, trends.periods, trends.totals, trends.partial, trends.popularity, cells
        )

    @classmethod
    def rounded(
        cls,
        every: str,
        periods: pl.Series,
        totals: np.ndarray,
        partial: np.ndarray,
        popularity: csr_array,
        cells: pl.DataFrame,
    ) -> Self | None:
        """None if all documents are in one period, which is no trend."""
        if np.count_nonzero(totals) < 2:
            return None
        cells = cells.filter(pl.col("words").is_not_null() | (pl.col("headlines").list.len() > 0))
        # Copies, since SciPy 1.15 cannot index with arrays that Polars owns.
        places, numbers = (cells[name].to_numpy().copy() for name in ("place", "number"))
        weights = popularity[places, numbers] if len(cells) else []
        # Rounding the running sum keeps the sum over any span right, however small its parts are.
        tenths = popularity.tocsc(copy=True)
        tenths.data = np.diff(np.rint(np.cumsum(tenths.data * 10.0)), prepend=0).astype(np.int64)
        tenths.eliminate_zeros()
        cells = cells.with_columns(
            pl.col("place").cast(pl.Int64), weight=pl.Series(weights, dtype=pl.Float64)
        )
        return cls(every, periods, totals, partial, tenths, cells)

    def __len__(self) -> int:
        return len(self.periods)

    @cached_property
    def longer(self) -> list["Timeline"]:
        """The same timeline by each longer period that still gives a chart."""
        summed = (self._by(every) for every in _LONGER.get(self.every, ()))
        return [timeline for timeline in summed if len(timeline) >= _LEAST_PERIODS]

    @cached_property
    def readable(self) -> "Timeline":
        """By the period that charts open with."""
        return self.at_most(PAGE.readable_periods)

    @cached_property
    def thin(self) -> np.ndarray:
        return is_thin(self.totals)

    @cached_property
    def ends(self) -> pl.Series:
        """The last day of each period."""
        return self.periods.dt.offset_by(_LENGTHS[self.every]).dt.offset_by("-1d")

    @cached_property
    def labels(self) -> list[str]:
        if self.every.endswith("weeks"):
            return (self.periods.dt.strftime(DAY) + " to " + self.ends.dt.strftime(DAY)).to_list()
        formats = {"day": DAY, "week": f"week of {DAY}", "month": "%B %Y", "quarter": "Q%q %Y", "year": "%Y"}
        return self.periods.dt.strftime(formats[self.every]).to_list()

    def at_most(self, periods: int) -> "Timeline":
        """By the shortest period that gives a line of no more than this many, or else by the longest."""
        for scale in (self, *self.longer):
            # Dates that name only a year or a month leave every shorter period without a neighbour.
            is_joined = (scale.totals[:-1] * scale.totals[1:]).any()
            usual = np.median(scale.totals[scale.totals > 0])
            if len(scale) <= periods and is_joined and usual >= PAGE.readable_documents:
                break
        return scale

    def popularity(self, topic: int) -> np.ndarray:
        return np.minimum(self.tenths[:, [topic]].toarray().ravel() / 10, self.totals)

    def places_in(self, longer: "Timeline") -> np.ndarray:
        """The position in a longer timeline of each period of this one."""
        return longer.periods.search_sorted(self.periods, "right").to_numpy().astype(np.int64) - 1

    def _by(self, every: str) -> "Timeline":
        starts = self.periods.dt.truncate(_LENGTHS[every])
        periods, places = starts.unique(maintain_order=True), starts.rle_id().to_numpy().astype(np.int64)
        sums = csr_array((np.ones(len(self), np.int64), (places, np.arange(len(self)))))
        cells = self.cells.with_columns(place=pl.Series(places).gather(self.cells["place"]))
        partial = sums @ self.partial > 0
        summed = Timeline(every, periods, sums @ self.totals, partial, csc_array(sums @ self.tenths), cells)
        partial[0] |= periods[0] < self.periods[0]
        partial[-1] |= summed.ends[-1] > self.ends[-1]
        return summed
