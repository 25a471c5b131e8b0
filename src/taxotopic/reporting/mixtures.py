"""The findings of an LDA model. A document has its main topic, and curves show shares of the words."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import row_shares
from taxotopic._linalg.topk import best_in_rows
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection, Shard, numbered_shards
from taxotopic.reporting.compiling import compile_findings
from taxotopic.reporting.findings import Findings
from taxotopic.reporting.survey import Survey, count_days, survey_shard
from taxotopic.reporting.timeline import NO_CELLS, Timeline, amounts_of
from taxotopic.trends.calendar import all_periods, partial_periods, period_of, without_wild
from taxotopic.trends.tallying import Plan

Mixtures = Callable[[Shard], csr_array]


def lda_findings(
    table: pl.DataFrame, mixtures: Mixtures, collection: Collection, plan: Plan, workers: Workers
) -> Findings:
    """`table` is the model's `topics`."""
    days, periods = count_days(collection), pl.Series("period", dtype=pl.Date)
    if len(days):
        days = without_wild(days)
        starts = period_of(days["period"], plan.every)
        periods = all_periods(starts[0], starts[-1], plan.every)
    task = partial(_survey, mixtures, table["words"], periods, plan, len(collection))
    results = workers.map(task, numbered_shards(collection))
    survey, sums = next(results)
    for more, others in workers.progress(results, "Reading for the report", len(collection.shards) - 1):
        survey, sums = survey + more, [mine + theirs for mine, theirs in zip(sums, others, strict=True)]
    timelines = []
    for number in range(plan.series if len(days) else 0):
        # Midnight at both ends says that only days are known.
        first, last = days["period"].cast(pl.Datetime).gather([0, -1])
        is_partial = partial_periods(periods, first, last, plan.every)
        totals, *grids = (grid[number * len(periods) : (number + 1) * len(periods)] for grid in sums)
        figures = totals.toarray().ravel().astype(np.int64), is_partial, amounts_of(*grids)
        timelines.append(Timeline(plan.every, periods, *figures, NO_CELLS))
    topics = table.select("topic", "title", "warning", pl.col("words").str.split(", ")).with_columns(
        parent=-1, description=pl.lit("")
    )
    return compile_findings(collection.analyser, topics, survey, plan.groups, timelines, [])


def _survey(
    mixtures: Mixtures,
    words: pl.Series,
    periods: pl.Series,
    plan: Plan,
    size: int,
    numbered: tuple[int, Shard],
) -> tuple[Survey, list[csr_array]]:
    """A shard's survey, and its totals, main topics and shares: in each period, and then in each group's."""
    first, shard = numbered
    places = plan.places(shard)
    shares = row_shares(mixtures(shard))  # Shares too small to list go to the others.
    main = (best := best_in_rows(shares, 1)) > 0
    numbers = np.where(main.sum(axis=1), main @ np.arange(len(words)), -1).astype(np.int32)
    scores = best.sum(axis=1).astype(float).round(4)
    tags = pl.DataFrame(
        {"number": numbers, "score": scores, "merit": scores, "evidence": words.gather(numbers)}
    )
    survey = survey_shard(shard, first, size, plan.groups, tags.with_row_index("row"), main)
    sums = [plan.sums(places, rows, periods) for rows in (csr_array(np.ones((len(shard), 1))), main, shares)]
    # Its topic's words are what is marked in a typical document, but they are no evidence for listing it.
    return replace(survey, listing=survey.listing.with_columns(evidence=pl.lit(None, pl.String))), sums
