"""The `evaluate` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options
from taxotopic.errors import log

_CONFUSIONS_SHOWN = 5


@options.shared("date_format encoding quiet")
def evaluate(
    kind: Annotated[str, Argument(metavar="labels|search|trends", help="What kind of result FOUND is.")],
    found: Annotated[Path, Argument(metavar="FOUND", help="What `classify`, `search` or `track` wrote.")],
    gold: Annotated[Path, Argument(metavar="GOLD", help="The right labels, judgements or trends.")],
    output: options.OutputTable = None,
    details: Annotated[
        Path | None, Option(help="Write the confusions, or the values of each query or topic, here.")
    ] = None,
    topics: Annotated[
        Path | None, Option(help="Labels: write each topic's precision and recall, with intervals, here.")
    ] = None,
    docs: Annotated[
        list[Path] | None,
        Option("--docs", metavar="DOCS", help="Labels: find GOLD's texts in these documents."),
    ] = None,
    taxonomy: Annotated[
        Path | None, Option(help="Labels and trends: the taxonomy or model that gives the hierarchy.")
    ] = None,
    top: Annotated[int | None, Option(help="Labels: score at most this many tags of a document.")] = None,
    against: Annotated[Path | None, Option(help="Search: a second run, compared by a paired t-test.")] = None,
    measure: Annotated[
        list[str] | None, Option(help="Search: a measure such as nDCG@20. Repeat for several.")
    ] = None,
    language: Annotated[str | None, Option(help="Which of the taxonomy's languages to use.")] = None,
    **shared: Any,
) -> None:
    """Score tags, a search run or trends against a gold standard."""
    arguments = options.given(locals(), docs=docs or None)
    del arguments["quiet"]  # It has hushed the log, and there is no progress to show.
    result = taxotopic.evaluate(**arguments)
    import polars as pl

    from taxotopic.io import write_table

    if output is None:
        write_table(result.measures.with_columns(pl.col(pl.Float64).round_sig_figs(4)), None)
    if kind == "labels" and topics is None:
        log.info("--topics FILE gives each topic's precision and recall, with intervals.")
    if kind == "labels" and len(result.details):
        log.info("Worst confusions (documents, gold topic, best tag):")
        for wanted, given, documents in result.details.head(_CONFUSIONS_SHOWN).iter_rows():
            wanted, given = (repr(path) if path else "none" for path in (wanted, given))
            log.info(f"{documents:>7,}  {wanted} as {given}")
