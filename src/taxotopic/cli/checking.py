"""The `review`, `count` and `compare` commands."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options


@options.shared("fast cache id text encoding seed threads cluster quiet")
def review(
    model: options.ModelFolder,
    docs: options.Docs,
    output: options.OutputTable = None,
    size: Annotated[int, Option(help="The number of documents.")] = 100,
    for_: Annotated[
        str,
        Option("--for", metavar="teaching|measuring", help="The most useful documents, or a random sample."),
    ] = "teaching",
    **shared: Any,
) -> None:
    """Write a sheet of documents for a person to check. An .xlsx has a drop-down of the topics."""
    taxotopic.review(**options.given(locals(), output=output or "-"))


@options.shared("fast cache id text encoding threads cluster quiet")
def count(
    model: options.ModelFolder,
    docs: options.Docs,
    by: Annotated[str | None, Option(metavar="COLUMN", help="Count in each group of this column.")] = None,
    checked: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Labels for a random sample, which correct the shares."),
    ] = None,
    margin: Annotated[float, Option(help="Say how many documents to check for intervals of ± this.")] = 0.05,
    output: options.OutputTable = None,
    **shared: Any,
) -> None:
    """Give each topic's share of the documents, and with --checked its 95% interval."""
    taxotopic.count(**options.given(locals(), output=output or "-"))


@options.shared("fast cache id text encoding threads cluster quiet")
def compare(
    old: Annotated[Path, Argument(metavar="OLD", help="The earlier model.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The later model.")],
    docs: options.Docs,
    output: options.OutputTable = None,
    **shared: Any,
) -> None:
    """Show how many documents each topic gained and lost between two models."""
    taxotopic.compare(**options.given(locals(), output=output or "-"))
