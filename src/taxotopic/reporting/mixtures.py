"""The findings of an LDA model, in which a document counts towards each topic by its share of the words."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection, Shard
from taxotopic.models.wording import headlines_of
from taxotopic.reporting.findings import Findings
from taxotopic.reporting.settings import PAGE
from taxotopic.reporting.survey import Survey, best_of, count_days, survey_shard, texts_at
from taxotopic.reporting.timeline import Timeline
from taxotopic.trends.calendar import all_periods, partial_periods, period_of, without_wild
from taxotopic.trends.settings import TRACKING

Mixtures = Callable[[Shard], csr_array]
_LEAST_SHARE = 0.25  # Of a document's words, for its headline to stand for a topic.
_CELL = ["place", "number"]


def lda_findings(
    table: pl.DataFrame, mixtures: Mixtures, collection: Collection, every: str | None, workers: Workers
) -> Findings:
    """`table` is the model's `topics`. `every` is None if no document has a date."""
    periods = None
    if every is not None:
        days = without_wild(count_days(collection))
        starts = period_of(days["period"], every)
        periods = all_periods(starts[0], starts[-1], every)
    results = workers.map(partial(_survey, mixtures, table["words"], periods, every), collection)
    survey, popularity, lines = next(results)
    for more in workers.progress(results, "Reading for the report", len(collection.shards) - 1):
        survey, popularity = survey + more[0], popularity + more[1]
        lines = best_of(pl.concat([lines, more[2]]), _CELL, TRACKING.headlines)
    timeline = None
    if every is not None and periods is not None:
        totals = np.bincount(periods.search_sorted(starts), days["total"], len(periods)).astype(np.int64)
        # Midnight at both ends says that only days are known.
        first, last = days["period"].cast(pl.Datetime).gather([0, -1])
        nothing = pl.lit(None, pl.String)
        cells = lines.group_by(_CELL, maintain_order=True).agg(
            pl.col("headlines").unique(maintain_order=True)
        )
        cells = cells.with_columns(words=nothing, rising=nothing)
        is_partial = partial_periods(periods, first, last, every)
        timeline = Timeline.rounded(every, periods, totals, is_partial, popularity, cells)
    topics = table.select("topic", "title", "warning", pl.col("words").str.split(", ")).with_columns(
        parent=-1, description=pl.lit(""), documents=survey.sizes.round().astype(np.int64)
    )
    unknown = survey.read - round(survey.sizes.sum())
    return Findings(
        False, collection.analyser, topics, survey.typical, survey.read, unknown, [], survey.days, timeline
    )


def _survey(
    mixtures: Mixtures, words: pl.Series, periods: pl.Series | None, every: str | None, shard: Shard
) -> tuple[Survey, csr_array, pl.DataFrame]:
    """A shard's survey, its periods × topics popularity, and `place number merit headlines`."""
    found = mixtures(shard).tocoo()
    shares = found.data / found.sum(axis=1)[found.row]  # Shares too small to list go to the others.
    members = pl.DataFrame({"row": found.row, "number": found.col.astype(np.int32), "score": shares})
    members = members.with_columns(evidence=words.gather(found.col))
    sizes = np.bincount(found.col, shares, len(words))
    survey = survey_shard(shard, sizes, members, np.zeros(0, np.int64))

    places = np.full(len(shard), -1)
    if periods is not None and every is not None and "date" in shard.rows.columns:
        own = period_of(shard.rows["date"], every)
        places = own.replace_strict(
            periods, range(len(periods)), default=-1, return_dtype=pl.Int64
        ).to_numpy()
    fullness = np.minimum(np.diff(shard.analysis.offsets)[found.row] / PAGE.full_length, 1)
    dated = members.with_columns(place=places[found.row], merit=shares * fullness).filter(
        pl.col("place") >= 0
    )
    popularity = csr_array(
        (dated["score"].to_numpy(), (dated["place"].to_numpy(), dated["number"].to_numpy())),
        shape=(0 if periods is None else len(periods), len(words)),
    )
    best = best_of(dated.filter(pl.col("score") >= _LEAST_SHARE), _CELL, TRACKING.headlines)
    lines = best.select(*_CELL, "merit", headlines=headlines_of(texts_at(shard, best["row"].to_numpy())))
    return survey, popularity, lines
