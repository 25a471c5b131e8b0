"""The `track`, `events` and `documents` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options

Every = Annotated[
    str, Option(metavar="PERIOD", help="day, week, month, quarter or year. Weeks start on Monday.")
]


def track(
    model: options.ModelFolder,
    docs: options.Docs,
    every: Every = "week",
    by: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Track each group of this column, and mark where they differ."),
    ] = None,
    checked: Annotated[
        Path | None, Option(metavar="FILE", help="Labels for a random sample, which correct the curves.")
    ] = None,
    window: Annotated[int, Option(help="Smooth over this many periods.")] = 1,
    method: options.Method = "default",
    output: options.OutputTable = None,
    fast: options.Fast = False,
    cache: options.Cache = None,
    id: options.IdColumn = None,
    text: options.TextColumns = None,
    date: options.DateColumn = None,
    date_format: options.DateFormat = None,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    quiet: options.Quiet = False,
) -> None:
    """Give each topic's documents, estimated share, words and rising words in each period."""
    taxotopic.track(**{**locals(), "output": output or "-"})


def events(
    trends: Annotated[Path, Argument(metavar="TRENDS", help="A table that `track` or `run` wrote.")],
    output: options.OutputTable = None,
    date_format: options.DateFormat = None,
    encoding: options.Encoding = None,
    quiet: options.Quiet = False,
) -> None:
    """Show when each topic's main burst started, peaked and declined."""
    taxotopic.events(trends, output=output or "-", date_format=date_format, encoding=encoding)


def documents(
    model: options.ModelFolder,
    docs: options.Docs,
    topic: Annotated[str, Option(help="The topic's title, path or id.")],
    period: Annotated[str, Option(metavar="YYYY-MM-DD", help="Any day in the period.")],
    every: Every = "week",
    by: Annotated[str | None, Option(metavar="COLUMN", help="The column of groups, as in `track`.")] = None,
    group: Annotated[str | None, Option(metavar="VALUE", help="With --by, the group to list.")] = None,
    output: options.OutputTable = None,
    fast: options.Fast = False,
    cache: options.Cache = None,
    id: options.IdColumn = None,
    text: options.TextColumns = None,
    date: options.DateColumn = None,
    date_format: options.DateFormat = None,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    quiet: options.Quiet = False,
) -> None:
    """List the documents behind one point of a trend."""
    taxotopic.documents(**{**locals(), "output": output or "-"})
