"""Figures by period as the page holds them, and their sums over longer periods."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csc_array, csr_array

from taxotopic.counting.groups import summed
from taxotopic.reporting.settings import DAY, PAGE, is_thin
from taxotopic.trends.calendar import PERIODS
from taxotopic.trends.results import Trends

_LENGTHS = PERIODS | {"4 weeks": "4w", "13 weeks": "13w"}
# Weeks do not add up to months, so they have longer periods of their own.
_LONGER = {
    "day": ("week", "month", "quarter", "year"),
    "week": ("4 weeks", "13 weeks"),
    "month": ("quarter", "year"),
    "quarter": ("year",),
}
_PARTS = 1000  # Of a document, as in the table of `track`.
NO_CELLS = pl.Schema(
    {"number": pl.Int32, "words": pl.String, "rising": pl.String, "place": pl.Int64, "weight": pl.Int64}
).to_frame()
_LEAST_PERIODS = 4  # For a longer period to be worth a chart.


@dataclass(frozen=True)
class Timeline:
    """`amounts` are whole numbers, periods × topics, which add up over periods.

    They are the `counts` of tags, the estimated `curves` in thousandths of a document, and with a checked
    sample the `lows` and `highs` of those. `cells` has `place number weight words rising`. `place` is a
    period's position, and `weight` the count behind the row: a longer period has a row for each of its parts.
    """

    every: str
    periods: pl.Series
    totals: np.ndarray
    partial: np.ndarray
    amounts: dict[str, csc_array]
    cells: pl.DataFrame

    @classmethod
    def of(cls, trends: Trends) -> Self:
        cells = trends.cells.drop_nulls("words")
        places = trends.periods.search_sorted(cells["period"]).cast(pl.Int64)
        # Copies, since SciPy 1.15 cannot index with arrays that Polars owns.
        at = places.to_numpy().copy(), cells["number"].to_numpy().copy()
        weights = pl.Series(trends.documents[at] if len(cells) else []).cast(pl.Int64)
        cells = cells.select("number", "words", "rising", place=places, weight=weights)
        amounts = amounts_of(trends.documents, trends.popularity, *(trends.bounds or ()))
        return cls(trends.every, trends.periods, trends.totals, trends.partial, amounts, cells)

    def __len__(self) -> int:
        return len(self.periods)

    @cached_property
    def longer(self) -> list["Timeline"]:
        """The same timeline by each longer period that still gives a chart."""
        return [
            timeline
            for timeline in map(self.by, _LONGER.get(self.every, ()))
            if len(timeline) >= _LEAST_PERIODS
        ]

    @cached_property
    def readable(self) -> "Timeline":
        """By the period that charts open with."""
        return self.at_most(PAGE.readable_periods)

    @cached_property
    def uncorrected(self) -> "Timeline":
        """With the tags in place of corrected curves. Those wobble with their few checked documents, which a
        test for bursts or shifts would take for real changes.
        """
        return (
            replace(self, amounts=amounts_of(*[self.amounts["counts"]] * 2))
            if "lows" in self.amounts
            else self
        )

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

    @cached_property
    def popularity(self) -> csc_array:
        return self.amounts["curves"] / _PARTS

    def shares(self, topic: int) -> np.ndarray:
        return np.minimum(self.popularity[:, [topic]].toarray().ravel() / np.maximum(self.totals, 1), 1)

    def places_in(self, longer: "Timeline") -> np.ndarray:
        """The position in a longer timeline of each period of this one."""
        return longer.periods.search_sorted(self.periods, "right").to_numpy().astype(np.int64) - 1

    def by(self, every: str) -> "Timeline":
        if every == self.every:
            return self
        starts = self.periods.dt.truncate(_LENGTHS[every])
        periods, places = starts.unique(maintain_order=True), starts.rle_id().to_numpy().astype(np.int64)
        cells = self.cells.with_columns(place=pl.Series(places).gather(self.cells["place"]))
        totals, partial = (summed(each, places, len(periods)) for each in (self.totals, self.partial))
        amounts = {name: csc_array(summed(grid, places, len(periods))) for name, grid in self.amounts.items()}
        longer = Timeline(every, periods, totals, partial > 0, amounts, cells)
        longer.partial[0] |= periods[0] < self.periods[0]
        longer.partial[-1] |= longer.ends[-1] > self.ends[-1]
        return longer


def amounts_of(documents: csr_array, *estimates: csr_array | np.ndarray) -> dict[str, csc_array]:
    """A timeline's amounts, from the tags, the popularity and perhaps its low and high ends."""
    grids = [csc_array(documents, copy=True), *(csc_array(grid, dtype=float) * _PARTS for grid in estimates)]
    for grid in grids:
        grid.data = np.rint(grid.data).astype(np.int64)
        grid.eliminate_zeros()
    return dict(zip(("counts", "curves", "lows", "highs"), grids, strict=False))
