"""`track`, `events` and `documents`: topics over time."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.storage import PathLike
from taxotopic._runtime.workers import Workers
from taxotopic.api.delivery import check_destination, deliver, deliver_whole
from taxotopic.errors import InputError, check_choice, check_count, log
from taxotopic.evaluation.curves import read_periods
from taxotopic.evaluation.inputs import name_of, numbers
from taxotopic.io import read_table
from taxotopic.io.files import naming
from taxotopic.trends.calendar import PERIODS
from taxotopic.trends.events import find_events

# Whatever loads Numba is imported where it is used, since reading a table of trends runs no kernel.
if TYPE_CHECKING:
    from taxotopic.api.applying import ModelSource
    from taxotopic.api.corpora import Documents, ReadingOptions

RUN_TRENDS = "trends.csv"  # The table's name in the folder that `run` writes.


def track(
    model: ModelSource,
    docs: Documents,
    *,
    every: str = "week",
    window: int = 1,
    method: str = "default",
    fast: bool = False,
    cache: PathLike | None = None,
    output: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`period topic title popularity share total words rising low high partial`, for every topic and period.

    `popularity` is the expected number of documents about the topic or one below it, and `low` and
    `high` bound its `share` at 95%. `window` averages each period with that many up to it.
    With `output`, rows stream into that file and the result has none.
    """
    from taxotopic.api.applying import handle_of, paced
    from taxotopic.api.corpora import stream
    from taxotopic.trends.results import TRENDS
    from taxotopic.trends.tracking import REFITTERS, track_stream

    check_not_forked()
    check_choice("every", every, PERIODS)
    check_choice("method", method, REFITTERS)
    check_count("window", window)
    check_count("seed", seed, least=0)
    check_destination(output)
    handle = handle_of(model, fast, cache, threads)
    with Workers(threads, cluster, quiet) as workers:
        shards = paced(handle, stream(docs, handle.fitted.analyser, reading, dates=True), workers)
        trends = track_stream(
            handle, shards, every=every, window=window, method=method, seed=seed, workers=workers
        )
    if trends is None:
        raise InputError("No document has a date. Name the column of dates with --date.")
    log.info(f"Tracked {trends.totals.sum():,} dated documents over {len(trends.periods):,} {every}s.")
    return deliver(trends.tables(), output, TRENDS)


def events(
    trends: Any,
    *,
    output: PathLike | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """`topic title start peak decline share usual documents rising`: each topic's main burst.

    `trends` is the table that `track` made, its file, or the folder that `run` wrote.
    """
    check_destination(output)
    table = read_trends(trends, ("popularity", "total"), "rising", date_format, encoding)
    return deliver_whole(find_events(table), output)


def read_trends(
    source: Any, figures: Sequence[str], other: str, date_format: str | None, encoding: str | None
) -> pl.DataFrame:
    """`period topic title`, these columns of numbers and one of text, from a table that `track` made.

    A spreadsheet may have saved it again, with its own spelling of dates and decimals.
    """
    if isinstance(source, str | Path) and Path(source, RUN_TRENDS).is_file():
        source = Path(source, RUN_TRENDS)
    table = read_table(source, required=("period", "topic", "title", *figures, other), encoding=encoding)
    with naming(name_of(source, "trends")):
        table = read_periods(table, date_format)
        return table.with_columns(
            numbers(table[name].fill_null("0")).set(table[name].is_null(), None) for name in figures
        )


def documents(
    model: ModelSource,
    docs: Documents,
    *,
    topic: str,
    period: str | date,
    every: str = "week",
    fast: bool = False,
    cache: PathLike | None = None,
    output: PathLike | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`id date score headline`: the documents behind one point of a trend, whose scores add up to it.

    `period` is any day in the period, as a date or as YYYY-MM-DD.
    """
    from taxotopic.api.applying import handle_of, paced
    from taxotopic.api.corpora import stream
    from taxotopic.trends.tracking import documents_behind

    check_not_forked()
    check_choice("every", every, PERIODS)
    check_destination(output)
    try:
        day = date.fromisoformat(str(period).strip()[:10])
    except ValueError:
        raise InputError(f"period is {period!r}; give a day as YYYY-MM-DD.") from None
    handle = handle_of(model, fast, cache, threads)
    number = int(handle.fitted.tree.number_of[handle.fitted.tree.taxonomy.find(topic)])
    with Workers(threads, cluster, quiet) as workers:
        shards = paced(handle, stream(docs, handle.fitted.analyser, reading, dates=True), workers)
        found = documents_behind(handle, shards, number, day, every, workers)
    return deliver_whole(found, output)
