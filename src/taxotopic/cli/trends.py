"""The `track`, `events` and `documents` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options

Every = Annotated[
    str, Option(metavar="day|week|month", help="The length of a period. Weeks start on Monday.")
]


def track(
    model: options.ModelFolder,
    docs: options.Docs,
    every: Every = "week",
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
    """Give each topic's popularity, words and rising words in each period."""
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
