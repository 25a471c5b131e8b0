"""Tracking a stream in two passes: classify it shard by shard, then refit it period by period."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard
from taxotopic.errors import InputError
from taxotopic.models.saving import Handle
from taxotopic.models.wording import headlines_of
from taxotopic.trends.calendar import all_periods, partial_periods, period_of, without_wild
from taxotopic.trends.candidates import Spill
from taxotopic.trends.refitting import Refitter
from taxotopic.trends.results import Trends
from taxotopic.trends.settings import TRACKING
from taxotopic.trends.thesis import ThesisRefitter

REFITTERS = {"default": Refitter, "thesis": ThesisRefitter}


class Tracker:
    """Takes each shard's candidates, in any order of dates. Many spill to `near`, until `close`."""

    def __init__(self, refitter: Refitter, near: Path | None = None) -> None:
        self.refitter = refitter
        self._spill = Spill(near)
        self._summaries: list[pl.DataFrame] = []

    def add(self, candidates: pl.DataFrame | None) -> None:
        if candidates is not None:
            self._spill.add(candidates)
            self._summaries.append(_summary(candidates, pl.len(), "date", "date"))

    def trends(self, every: str, workers: Workers, window: int = 1) -> Trends | None:
        """Refit the periods of `every`, as in the candidates. None if no document had a date."""
        if not self._summaries:
            return None
        refitter, tree = self.refitter, self.refitter.fitted.tree
        counts = without_wild(
            _summary(pl.concat(self._summaries), pl.col("total").sum(), "earliest", "latest")
        )
        periods = all_periods(counts["period"][0], counts["period"][-1], every)
        spans = _spans(counts, refitter.documents_at_once)
        refitted = workers.map(partial(_refit, refitter, self._spill), spans)
        cells = pl.concat(workers.progress(refitted, "Refitting the periods", len(spans)))
        totals = np.zeros(len(periods), np.int64)
        totals[periods.search_sorted(counts["period"])] = counts["total"]
        places = periods.search_sorted(cells["period"]).to_numpy(), cells["number"].to_numpy()
        popularity = csr_array((cells["popularity"].to_numpy(), places), shape=(len(periods), len(tree)))
        partials = partial_periods(periods, counts["earliest"][0], counts["latest"][-1], every)
        cells = cells.drop("popularity")
        return Trends(
            tree, every, periods, totals, partials, popularity, cells, window, refitter.looks_forward
        )

    def close(self) -> None:
        self._spill.close()


def track_stream(
    handle: Handle,
    shards: Iterable[Shard],
    *,
    every: str,
    window: int,
    method: str,
    seed: int,
    workers: Workers,
) -> Trends | None:
    kind = REFITTERS[method]
    with closing(Tracker(kind(handle.fitted, seed))) as tracker:
        for found in _candidates(kind, handle, shards, every, workers):
            tracker.add(found)
        return tracker.trends(every, workers, window)


def documents_behind(
    handle: Handle, shards: Iterable[Shard], topic: int, day: date, every: str, workers: Workers
) -> pl.DataFrame:
    """`id date score headline` of the documents behind a topic's popularity in the period of `day`."""
    period = period_of(pl.Series([day]), every)[0]
    frames = [found.filter(period=period) for found in _candidates(Refitter, handle, shards, every, workers)]
    if not sum(map(len, frames)):
        raise InputError(f"No document is dated in the {every} of {period}. Check --period and the dates.")
    documents = pl.concat(frames)
    members = Refitter(handle.fitted, 0).memberships(documents, np.zeros(len(documents), np.int64))
    within = members.filter(pl.col("topic").is_between(topic, int(handle.fitted.tree.ends[topic]) - 1))
    scores = within.group_by("row").agg(score=pl.col("chance").sum().round(4)).sort(-pl.col("score"), "row")
    chosen = documents[scores["row"]]
    return chosen.select("id", "date", scores["score"], headline=headlines_of(chosen["text"]))


def _candidates(
    kind: type[Refitter], handle: Handle, shards: Iterable[Shard], every: str, workers: Workers
) -> Iterator[pl.DataFrame]:
    results = workers.map_shards(partial(_find, kind, handle, every), shards)
    return (
        found
        for _, found in workers.progress(results, "Tracking", size=lambda done: done[0])
        if found is not None
    )


def _find(kind: type[Refitter], handle: Handle, every: str, shard: Shard) -> tuple[int, pl.DataFrame | None]:
    return len(shard), kind.candidates(handle.fitted, shard, every)


def _summary(rows: pl.DataFrame, total: pl.Expr, earliest: str, latest: str) -> pl.DataFrame:
    spans = {"earliest": pl.col(earliest).min(), "latest": pl.col(latest).max()}
    return rows.group_by("period").agg(total=total.cast(pl.Int64), **spans).sort("period")


def _spans(counts: pl.DataFrame, documents: int) -> list[tuple[date, date]]:
    """Runs of periods with about this many documents, or one period if it has more."""
    group = (pl.col("total").cum_sum() - pl.col("total")) // documents
    spans = counts.group_by(group.alias("group")).agg(
        first=pl.col("period").min(), last=pl.col("period").max()
    )
    return spans.sort("first").select("first", "last").rows()


def _refit(refitter: Refitter, spill: Spill, span: tuple[date, date]) -> pl.DataFrame:
    documents, count = spill.between(*span), len(refitter.fitted.tree)
    first_day = date.min.toordinal() - date(1970, 1, 1).toordinal()  # So that no period's number is negative.
    cells = refitter.refit(documents, documents["period"].cast(pl.Int64).to_numpy() - first_day)
    sure = cells.select("cell", "rows").explode("rows").drop_nulls()
    rows = sure["rows"].unique().sort()
    lines = headlines_of(documents["text"].gather(rows)).gather(rows.search_sorted(sure["rows"]))
    distinct = pl.col("headlines").unique(maintain_order=True).head(TRACKING.headlines)
    headlines = sure.with_columns(headlines=lines).group_by("cell").agg(distinct)
    return cells.join(headlines, "cell", "left", maintain_order="left").select(
        (pl.col("cell") // count + first_day).cast(pl.Date).alias("period"),
        (pl.col("cell") % count).cast(pl.Int32).alias("number"),
        *("popularity", "words", "rising", "headlines"),
    )
