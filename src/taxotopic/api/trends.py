"""`track`, `events` and `documents`: topics over time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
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
from taxotopic.evaluation.inputs import numbers
from taxotopic.io import Reading
from taxotopic.io.columns import Header, Places, locate, named
from taxotopic.io.files import name_of, naming
from taxotopic.io.keeping import unused_name
from taxotopic.io.small import read_columns
from taxotopic.trends.calendar import PERIODS
from taxotopic.trends.events import find_events
from taxotopic.trends.settings import COLUMNS

# Whatever loads Numba is imported where it is used, since reading a table of trends runs no kernel.
if TYPE_CHECKING:
    from taxotopic.api.applying import ModelSource
    from taxotopic.api.corpora import Documents, ReadingOptions
    from taxotopic.corpus import Shard
    from taxotopic.models.saving import Handle
    from taxotopic.trends.tallying import Plan

RUN_TRENDS = "trends.csv"  # The table's name in the folder that `run` writes.

_COUNTS = named(("topic", "title", "documents", "share", "low", "high"))


def track(
    model: ModelSource,
    docs: Documents,
    *,
    every: str = "week",
    by: str | None = None,
    checked: Any = None,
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
    """`period topic title popularity share total words rising low high partial documents`.

    There is a row for every topic and period. `documents` is the number that `classify` tags with the topic
    or one below it. `popularity` is an estimate of the true number, and `low` and `high` bound its `share` at
    95%. `checked` is a table of labels for a random sample, which corrects those four. `window` averages
    each period with that many up to it.

    With `by`, each group of that column has its own rows. The column comes first, and a last one, `differs`,
    says where a group's share is `higher` or `lower` than the others' by more than chance.
    With `output`, rows stream into that file and the result has none.
    """
    from taxotopic.api.applying import handle_of, paced
    from taxotopic.trends.tallying import REFITTERS, Plan
    from taxotopic.trends.tracking import track_stream

    check_not_forked()
    check_choice("every", every, PERIODS)
    check_choice("method", method, REFITTERS)
    check_count("window", window)
    check_count("seed", seed, least=0)
    check_destination(output)
    if checked is not None and method == "thesis":
        raise InputError(
            "--method thesis estimates no share for --checked to correct. Leave one of them out."
        )
    handle = handle_of(model, fast, cache)
    with Workers(threads, cluster, quiet) as workers:
        shards, plan = _planned(handle, docs, Plan(every, method, seed), by, checked, reading, workers)
        trends = track_stream(handle, paced(handle, shards, workers), plan, window, workers)
    if trends is None:
        raise InputError("No document has a date. Name the column of dates with --date.")
    periods = len(trends.periods)
    log.info(
        f"Tracked {trends.totals.sum():,} dated documents over {periods:,} {every}{'s' * (periods != 1)}."
    )
    if trends.groups:
        marked = sum(
            group.differences.count_nonzero() for group in trends.groups if group.differences is not None
        )
        log.info(f"{len(trends.groups):,} groups. Rows that differ from the rest beyond chance: {marked:,}.")
    return deliver(trends.tables(), output)


def _planned(
    handle: Handle,
    docs: Documents,
    plan: Plan,
    by: str | None,
    checked: Any,
    reading: ReadingOptions,
    workers: Workers,
) -> tuple[Iterable[Shard], Plan]:
    """Groups and checked documents must be found before the pass. Otherwise the documents are read once."""
    from taxotopic.api.corpora import collect, stream
    from taxotopic.labels.reading import read_checked

    tree, analyser = handle.saved.tree, handle.saved.analyser
    if by is None and checked is None:
        return stream(docs, analyser, reading, dates=True), plan
    reading = reading | {"keep": by}
    labels = read_checked(checked, Reading(**reading), tree.taxonomy)
    corpus = collect(docs, analyser.language, reading, workers, dates=True)
    return corpus, plan.over(corpus, tree, by, labels)


def events(
    trends: Any,
    *,
    output: PathLike | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """`topic title start peak decline share usual documents rising`: each topic's main burst.

    `trends` is the table that `track` made, its file, or the folder that `run` wrote. If it has groups, each
    has its own bursts, and their column comes first.
    """
    check_destination(output)
    table = read_trends(trends, ("popularity", "total"), "rising", date_format, encoding)
    return deliver_whole(find_events(table, group_column(table)), output)


def read_trends(
    source: Any,
    figures: Sequence[str],
    other: str,
    date_format: str | None,
    encoding: str | None,
    *,
    or_counts: bool = False,
) -> pl.DataFrame:
    """`period topic title`, these columns of numbers and one of text, from a table that `track` made.

    Its groups, intervals and `documents` come too, if it has them. A spreadsheet may have saved it again,
    with its own spelling of dates and decimals. With `or_counts`, it may be a table from `count`.
    """
    if isinstance(source, str | Path) and Path(source, RUN_TRENDS).is_file():
        source = Path(source, RUN_TRENDS)
    wanted = named(("period", "topic", "title", *figures, other), ("documents", "differs", "low", "high"))

    def pick(header: Header) -> Places:
        is_count = or_counts and not locate(header, ["period"])
        places = (_COUNTS if is_count else wanted).pick(header)
        if places and (is_count or "differs" in places):
            before = places["topic" if is_count else "period"] - 1
            if before >= 0 and before not in places.values():
                places[unused_name(header[before], COLUMNS)] = before
        return places

    table = read_columns(source, replace(wanted, pick=pick, takes_all=True), encoding)
    with naming(name_of(source, "trends")):
        table = table.with_columns(
            numbers(table[name].fill_null("0")).set(table[name].is_null(), None)
            for name in {*figures, "documents", "low", "high"} & set(table.columns)
        )
        if "period" not in table:
            return table
        table = read_periods(table, date_format)
        if table.select("period", "topic", *filter(None, [group_column(table)])).is_duplicated().any():
            raise InputError(
                "a topic has several rows for one period. If those are groups, keep their column just before "
                "`period`, and keep the column `differs`."
            )
    return table


def group_column(trends: pl.DataFrame) -> str | None:
    """The name of the column of `track --by`, in a table from `track` or `read_trends`."""
    return next((name for name in trends.columns if name not in (*COLUMNS, "differs")), None)


def documents(
    model: ModelSource,
    docs: Documents,
    *,
    topic: str,
    period: str | date,
    every: str = "week",
    by: str | None = None,
    group: object = None,
    fast: bool = False,
    cache: PathLike | None = None,
    output: PathLike | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`id date score headline`: the documents behind one point of a trend, as many as its `documents`.

    `period` is any day in the period, as a date or as YYYY-MM-DD. With `by`, only those of one `group`.
    """
    from taxotopic.api.applying import handle_of, paced
    from taxotopic.trends.listing import documents_behind
    from taxotopic.trends.tallying import Plan

    check_not_forked()
    check_choice("every", every, PERIODS)
    check_destination(output)
    if (by is None) != (group is None):
        raise InputError(
            "Give --by and --group together. An empty --group names the documents that have none."
        )
    try:
        day = date.fromisoformat(str(period).strip()[:10])
    except ValueError:
        raise InputError(f"period is {period!r}; give a day as YYYY-MM-DD.") from None
    handle = handle_of(model, fast, cache)
    number = int(handle.fitted.tree.number_of[handle.fitted.tree.taxonomy.find(topic)])
    with Workers(threads, cluster, quiet) as workers:
        shards, plan = _planned(handle, docs, Plan(every), by, None, reading, workers)
        found = documents_behind(handle, paced(handle, shards, workers), plan, number, day, group, workers)
    return deliver_whole(found, output)
