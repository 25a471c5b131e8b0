"""The `report` and `chart` commands."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options

Every = Annotated[
    str | None,
    Option(metavar="PERIOD", help="day, week, month, quarter or year. Default: whichever suits the dates."),
]
By = Annotated[str | None, Option(metavar="COLUMN", help="Show each group of this column side by side.")]
Checked = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Labels for a random sample, which measure the tags and correct the shares."),
]


@options.shared("fast cache id text date date_format encoding seed threads cluster quiet")
def report(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that `fit` or `lda` wrote.")],
    docs: options.Docs,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="The page to write.")],
    title: Annotated[str | None, Option(help="The page's heading.")] = None,
    every: Every = None,
    by: By = None,
    checked: Checked = None,
    **shared: Any,
) -> None:
    """Write one offline HTML page of the topics, their trends and their documents."""
    taxotopic.report(**options.given(locals()))


@options.shared("fast cache id text date date_format encoding threads quiet")
def chart(
    source: Annotated[
        Path, Argument(metavar="TABLE|MODEL", help="A table from `track` or `count`, or a model.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.svg|png|pdf", help="The picture to write.")
    ],
    docs: Annotated[
        list[Path] | None,
        Argument(metavar="DOCS", help="Documents to track with the model, or without dates, to count."),
    ] = None,
    topics: Annotated[
        list[str] | None,
        Option("--topic", help="A title or id to show. Repeat for several. Default: the largest."),
    ] = None,
    groups: Annotated[
        list[str] | None, Option("--group", help="A group to show. Repeat for several. Default: the largest.")
    ] = None,
    multiples: Annotated[
        bool, Option("--multiples", help="Give each topic a small chart of its own.")
    ] = False,
    every: Every = None,
    by: By = None,
    checked: Checked = None,
    **shared: Any,
) -> None:
    """Draw topics' shares, over time or as bars with their intervals, as SVG, PNG or PDF."""
    taxotopic.chart(**options.given(locals(), docs=docs or None))
