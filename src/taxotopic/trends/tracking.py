"""Tracking in two passes: tally each shard, then put the periods together. Neither holds a whole period."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard, numbered_shards
from taxotopic.counting.census import Census
from taxotopic.errors import InputError
from taxotopic.models.fitted import Fitted
from taxotopic.models.saving import Handle
from taxotopic.models.verdicts import Verdicts
from taxotopic.trends import examples, sizes
from taxotopic.trends.calendar import all_periods, partial_periods, places_in, without_wild
from taxotopic.trends.correcting import corrected
from taxotopic.trends.differences import differences
from taxotopic.trends.results import Trends
from taxotopic.trends.settings import TRACKING
from taxotopic.trends.spill import Spill
from taxotopic.trends.tallying import REFITTERS, Plan, Tally

_CELLS = pl.Schema(
    {"slice": pl.Int64(), "topic": pl.Int32(), "headlines": pl.List(pl.String)}
    | {"words": pl.String(), "rising": pl.String(), "weight": pl.Float64()}
)


class Tracker:
    """Takes each shard's tally in the corpus's order. Large ones spill to `near`, until `close`."""

    def __init__(self, fitted: Fitted, plan: Plan, near: Path | None = None) -> None:
        self.fitted, self.plan, self._refitter = fitted, plan, REFITTERS[plan.method](fitted, plan.seed)
        self._guesses, self._examples = Spill(near), Spill(near)
        self._tagged: list[tuple[pl.DataFrame, csr_array]] = []
        self._censuses: list[tuple[pl.DataFrame, Census]] = []

    def add(self, tally: Tally) -> None:
        self._guesses.add(tally.guesses)
        self._examples.add(tally.examples)
        self._tagged.append((tally.slices, tally.tagged))
        if tally.census is not None:
            self._censuses.append((tally.slices, tally.census))

    def trends(self, workers: Workers, window: int = 1) -> Trends | None:
        """None if no document had a date."""
        plan, tree = self.plan, self.fitted.tree
        if not any(slices["period"].count() for slices, _ in self._tagged):
            return None
        slices = pl.concat([slices for slices, _ in self._tagged]).drop_nulls("period")
        spans = pl.col("total").sum(), pl.col("earliest").min(), pl.col("latest").max()
        counts = without_wild(slices.group_by("period").agg(spans).sort("period"))
        periods = all_periods(counts["period"][0], counts["period"][-1], plan.every)
        if len(periods) * (plan.series - 1) > TRACKING.most_slices:
            raise InputError(
                f"{plan.series - 1:,} groups in {len(periods):,} {plan.every}s are more than the limit of "
                f"{TRACKING.most_slices:,} pairs. Choose a longer --every, or a coarser column."
            )
        slices = slices.filter(pl.col("period").is_between(periods[0], periods[-1]))
        partials = partial_periods(periods, counts["earliest"][0], counts["latest"][-1], plan.every)

        totals = plan.sums(slices, csr_array(slices.select("total").to_numpy()), periods)
        totals = totals.toarray().ravel().astype(np.int64)
        documents, cells = self._sums(self._tagged, periods), self._cells(slices, periods, workers)
        if self._refitter.is_published:
            weights = cells["weight"].to_numpy(), (cells["row"].to_numpy(), cells["number"].to_numpy())
            popularity = csr_array(weights, documents.shape) @ tree.subtrees.T
        else:
            popularity = self._estimate(periods, totals, workers)
        if len(cells):
            # Copies, since SciPy 1.15 cannot index with arrays that Polars owns.
            tagged = documents[cells["row"].to_numpy().copy(), cells["number"].to_numpy().copy()]
            is_enough = pl.Series(tagged >= TRACKING.least_documents)
            cells = cells.with_columns(pl.when(is_enough).then(pl.col("words", "rising")))

        def series(number: int) -> Trends:
            own = slice(number * len(periods), (number + 1) * len(periods))
            rows = cells.filter(pl.col("row") // len(periods) == number).drop("row", "weight")
            figures = totals[own], partials, documents[own], popularity[own], rows
            return Trends(tree, plan.every, periods, *figures, window, self._refitter.is_published)

        curves = list(map(series, range(plan.series)))
        whole, *groups = curves if plan.sample is None else corrected(curves, self._censuses, plan.sample)
        if plan.groups is None:
            return whole
        signs = differences([group.documents for group in groups], [group.totals for group in groups])
        named = (
            replace(group, group=plan.groups[number : number + 1], differences=signs[number])
            for number, group in enumerate(groups)
        )
        return replace(whole, groups=tuple(named))

    def close(self) -> None:
        self._guesses.close()
        self._examples.close()

    def _sums(self, parts: Iterable[tuple[pl.DataFrame, csr_array]], periods: pl.Series) -> csr_array:
        return csr_array(sum(self.plan.sums(rows, amounts, periods) for rows, amounts in parts))

    def _estimate(self, periods: pl.Series, totals: np.ndarray, workers: Workers) -> csr_array:
        def matches(guesses: pl.DataFrame) -> tuple[pl.DataFrame, csr_array]:
            return guesses, sizes.title_matches(guesses, len(self.fitted.tree))

        def members(guesses: pl.DataFrame) -> tuple[pl.DataFrame, csr_array]:
            places = places_in(periods, guesses["period"])
            return guesses, sizes.memberships(guesses, places, observed, totals, self.fitted)

        observed = self._sums(workers.map(matches, filter(len, self._guesses.frames())), periods)
        observed.sum_duplicates()  # Sorted rows are quick to look into.
        return self._sums(workers.map(members, filter(len, self._guesses.frames())), periods)

    def _cells(self, slices: pl.DataFrame, periods: pl.Series, workers: Workers) -> pl.DataFrame:
        """`period number words rising headlines weight` for each cell, with its `row` in the sums."""
        plan, spans = self.plan, self._spans(slices)
        refitted = workers.progress(workers.map(self._refit, spans), "Refitting the periods", len(spans))
        cells = pl.concat(refitted).with_columns(period=plan.period_in(pl.col("slice")))
        rows = (cells["slice"] % plan.series).to_numpy() * len(periods) + places_in(periods, cells["period"])
        return cells.select("period", "words", "rising", "headlines", "weight", number="topic", row=rows)

    def _spans(self, slices: pl.DataFrame) -> list[tuple[int, int]]:
        """Runs of slices with about as many documents as are refitted at once, or one larger slice."""
        counts = slices.select("total", "group", slice=self.plan.slice_of(pl.col("period")))
        if self.plan.groups is not None:
            counts = counts.vstack(counts.with_columns(pl.col("slice") + 1 + pl.col("group")))
        counts = counts.group_by("slice").agg(pl.col("total").sum()).sort("slice")
        run = (pl.col("total").cum_sum() - pl.col("total")) // self._refitter.documents_at_once
        ends = counts.group_by(run=run).agg(first=pl.col("slice").min(), last=pl.col("slice").max())
        return ends.sort("first").select("first", "last").rows()

    def _refit(self, span: tuple[int, int]) -> pl.DataFrame:
        parts = self._examples.frames(pl.col("slice").is_between(*span))
        found = examples.merged(parts, self._refitter.most_examples)
        if found.is_empty():
            return _CELLS.to_frame()
        sample = found.filter(pl.col("weight") > 0)
        words, shares = self._refitter.refit(sample)
        weights = sample.with_columns(pl.col("weight") * shares).group_by(examples.CELL).agg(pl.sum("weight"))
        cells = examples.headlines(found, self.fitted.tree)
        for part in (words, weights):
            cells = cells.join(part, examples.CELL, "left", maintain_order="left")
        return cells.with_columns(pl.col("weight").fill_null(0))


def track_stream(
    handle: Handle, shards: Iterable[Shard], plan: Plan, window: int, workers: Workers
) -> Trends | None:
    with closing(Tracker(handle.fitted, plan)) as tracker:
        tallied = workers.map_shards(partial(_tally, handle, plan), numbered_shards(shards))
        for _, tallies in workers.progress(tallied, "Tracking", size=lambda done: done[0]):
            for tally in tallies:
                tracker.add(tally)
        return tracker.trends(workers, window)


def _tally(handle: Handle, plan: Plan, placed: tuple[int, Shard]) -> tuple[int, list[Tally]]:
    """A shard of short texts is taken in pieces, since each thread would hold the vectors of all of it."""
    (first, shard), step = placed, TRACKING.judged_at_once
    if len(shard) <= step:
        return len(shard), [plan.tally(Verdicts(handle.fitted, shard), first)]
    pieces = shard.table.with_columns(shard.text_column).iter_slices(step)
    return len(shard), [
        plan.tally(Verdicts(handle.fitted, Shard(piece, shard.analyser)), first + number * step)
        for number, piece in enumerate(pieces)
    ]
