"""The first pass: the little that tracking keeps of each shard.

A slice is the documents of one period: all of them, or those of one group. Its number is the period's
first day, counted from the year 1, times `Plan.series`, plus 0 for all or else 1 + the group's number.
"""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic.corpus import Collection, Shard
from taxotopic.counting.census import Census
from taxotopic.counting.groups import group_numbers, groups_of, summed
from taxotopic.counting.sample import Checked
from taxotopic.errors import InputError
from taxotopic.labels.reading import Labels
from taxotopic.models.verdicts import Verdicts
from taxotopic.tagging.tree import Tree
from taxotopic.trends.calendar import period_of, places_in
from taxotopic.trends.examples import keys_of, thinned
from taxotopic.trends.refitting import Refitter
from taxotopic.trends.settings import TRACKING
from taxotopic.trends.sizes import guesses_of
from taxotopic.trends.thesis import ThesisRefitter

REFITTERS = {"default": Refitter, "thesis": ThesisRefitter}
_FIRST_DAY = (date.min - date(1970, 1, 1)).days


class Tally(NamedTuple):
    """`slices` has `period group total earliest latest`, where the period of undated documents is null.

    `tagged` (those rows × topics) counts their tags, and `census` has the same rows. `guesses` has the
    `period` and `group` of each dated document, and what it may be about.
    """

    slices: pl.DataFrame
    tagged: csr_array
    census: Census | None
    guesses: pl.DataFrame
    examples: pl.DataFrame


@dataclass(frozen=True)
class Plan:
    """What to track. It holds no model, so it is cheap to send to a worker."""

    every: str
    method: str = "default"
    seed: int = 0
    groups: pl.Series | None = None
    sample: Checked | None = None

    def over(self, corpus: Collection, tree: Tree, by: str | None, labels: Labels | None) -> Self:
        """The same for each group of the kept column `by`, and corrected by checked `labels`."""
        groups = groups_of(corpus, by, len(tree))
        if groups is not None and len(groups) > TRACKING.most_groups:
            raise InputError(
                f"--by {by} makes {len(groups):,} groups; the limit is {TRACKING.most_groups:,}. "
                "Choose a coarser column."
            )
        sample = None if labels is None else Checked.of(labels, corpus, tree)
        return type(self)(self.every, self.method, self.seed, groups, sample)

    @property
    def series(self) -> int:
        """The number of curves for a topic: that of all documents, and each group's."""
        return 1 if self.groups is None else 1 + len(self.groups)

    def slice_of(self, period: pl.Expr) -> pl.Expr:
        """The number of the slice with all of a period's documents. Its groups' slices follow it."""
        return (period.cast(pl.Int64) - _FIRST_DAY) * self.series

    def period_in(self, number: pl.Expr) -> pl.Expr:
        return (number // self.series + _FIRST_DAY).cast(pl.Date)

    def places(self, shard: Shard) -> pl.DataFrame:
        """Each document's `date`, `period` and `group`."""
        dates = shard.rows.get_column("date", default=pl.Series("date").clear(len(shard)))
        places = pl.DataFrame([dates.cast(pl.Datetime("us")), period_of(dates, self.every)])
        return places.with_columns(group=group_numbers(shard, self.groups))

    def sums(self, rows: pl.DataFrame, amounts: csr_array, periods: pl.Series) -> csr_array:
        """Add up `amounts` by their rows' `period` and `group`: all documents' periods, then each group's."""
        places, height = places_in(periods, rows["period"]), len(periods) * self.series
        sums = summed(amounts, places, height)
        if self.groups is None:
            return sums
        own = places + len(periods) * (1 + rows["group"].to_numpy())
        return sums + summed(amounts, np.where(places < 0, -1, own), height)

    def tally(self, verdicts: Verdicts, first: int) -> Tally:
        """`first` is the position of the shard's first document in the corpus."""
        places = self.places(verdicts.shard)
        slices = (
            places.group_by("period", "group")
            .agg(total=pl.len().cast(pl.Int64), earliest=pl.col("date").min(), latest=pl.col("date").max())
            .sort("period", "group")
        )
        numbered = slices.select("period", "group").with_row_index()
        rows = places.join(numbered, ["period", "group"], nulls_equal=True, maintain_order="left")["index"]
        numbers, census = rows.to_numpy().astype(np.int64), None
        if self.sample is not None:
            census = Census.of(verdicts, first, self.sample.documents, numbers, len(slices))
        guesses = (
            places.drop("date").hstack(guesses_of(verdicts.judged, verdicts.fitted)).drop_nulls("period")
        )
        tagged = summed(verdicts.tagged, numbers, len(slices))
        return Tally(slices, tagged, census, guesses, self._examples(verdicts, places))

    def _examples(self, verdicts: Verdicts, places: pl.DataFrame) -> pl.DataFrame:
        shard, refitter = verdicts.shard, REFITTERS[self.method](verdicts.fitted, self.seed)
        found = refitter.candidates(verdicts)
        known = places.select("group", keys_of(shard.rows["id"]), slice=self.slice_of(pl.col("period")))
        found = found.hstack(known[found["row"]]).drop_nulls("slice").with_columns(weight=1.0)
        if self.groups is not None:
            found = found.vstack(found.with_columns(pl.col("slice") + 1 + pl.col("group")))
        found = thinned(found.drop("group"), refitter.most_examples)
        texts = shard.text_column.gather(found["row"])
        if refitter.example_length:
            texts = texts.str.head(refitter.example_length)
        # Joining copies the texts, which would otherwise keep all of the shard's in memory.
        return found.drop("row").with_columns(text=texts + "")
