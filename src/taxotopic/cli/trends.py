"""The `track`, `events` and `documents` commands."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options

Every = Annotated[
    str, Option(metavar="PERIOD", help="day, week, month, quarter or year. Weeks start on Monday.")
]


@options.shared("fast cache id text date date_format encoding seed threads cluster quiet")
def track(
    model: options.ModelFolder,
    docs: options.Docs,
    every: Every = "week",
    by: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Track each group of this column, and mark where they differ."),
    ] = None,
    checked: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Labels for a random sample, which correct the curves."),
    ] = None,
    window: Annotated[int, Option(help="Smooth over this many periods.")] = 1,
    method: options.Method = "default",
    output: options.OutputTable = None,
    **shared: Any,
) -> None:
    """Give each topic's documents, estimated share, words and rising words in each period."""
    taxotopic.track(**options.given(locals(), output=output or "-"))


@options.shared("date_format encoding quiet")
def events(
    trends: Annotated[Path, Argument(metavar="TRENDS", help="A table that `track` or `run` wrote.")],
    output: options.OutputTable = None,
    **shared: Any,
) -> None:
    """Show when each topic's main burst started, peaked and declined."""
    taxotopic.events(
        trends, output=output or "-", date_format=shared["date_format"], encoding=shared["encoding"]
    )


@options.shared("fast cache id text date date_format encoding threads cluster quiet")
def documents(
    model: options.ModelFolder,
    docs: options.Docs,
    topic: Annotated[str, Option(help="The topic's title, path or id.")],
    period: Annotated[str, Option(metavar="YYYY-MM-DD", help="Any day in the period.")],
    every: Every = "week",
    by: Annotated[str | None, Option(metavar="COLUMN", help="The column of groups, as in `track`.")] = None,
    group: Annotated[str | None, Option(metavar="VALUE", help="With --by, the group to list.")] = None,
    output: options.OutputTable = None,
    **shared: Any,
) -> None:
    """List the documents behind one point of a trend."""
    taxotopic.documents(**options.given(locals(), output=output or "-"))
