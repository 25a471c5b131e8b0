"""The `report` and `chart` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options


def report(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that `fit` or `lda` wrote.")],
    docs: options.Docs,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="The page to write.")],
    title: Annotated[str | None, Option(help="The page's heading.")] = None,
    every: options.EveryOrSuited = None,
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
    """Write one offline HTML page of the topics, their trends and their documents."""
    taxotopic.report(**locals())


def chart(
    source: Annotated[Path, Argument(metavar="TRENDS|MODEL", help="A table that `track` wrote, or a model.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.svg|png", help="The picture to write.")],
    docs: Annotated[
        list[Path] | None, Argument(metavar="DOCS", help="Dated documents to track with the model.")
    ] = None,
    topics: Annotated[
        list[str] | None,
        Option("--topic", help="A title or id to show. Repeat for several. Default: the largest."),
    ] = None,
    every: options.EveryOrSuited = None,
    fast: options.Fast = False,
    cache: options.Cache = None,
    id: options.IdColumn = None,
    text: options.TextColumns = None,
    date: options.DateColumn = None,
    date_format: options.DateFormat = None,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Draw topics' shares over time, or a model's topic sizes, as SVG or PNG."""
    taxotopic.chart(**{**locals(), "docs": docs or None})
