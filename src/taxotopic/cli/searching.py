"""The `search` command."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options
from taxotopic.errors import CONTROLS, InputError


@options.shared("id text encoding language cache seed threads cluster quiet")
def search(
    docs: Annotated[
        list[str],
        Argument(
            metavar='DOCS "QUERY"', help=f"{options.DOCS_HELP} Then the query, unless --queries is given."
        ),
    ],
    queries: Annotated[Path | None, Option(help="A file of queries: id, tab, text on each line.")] = None,
    top: Annotated[int, Option(help="Hits for each query.")] = 10,
    feedback: Annotated[
        str, Option(metavar="topic|rm3|none", help="How the first hits add words. `none` is plain BM25.")
    ] = "topic",
    method: options.Method = "default",
    rerank: Annotated[
        bool, Option("--rerank", help="Let an encoder read the best hits and reorder them. Slower.")
    ] = False,
    encoder: options.EncoderName = None,
    show: Annotated[
        str,
        Option(
            metavar="hits|words|lucene", help="The hits, the expanded query's words, or its boosted form."
        ),
    ] = "hits",
    snippets: Annotated[
        bool | None, Option(help="Add a passage with the matches marked. Default: only on a terminal.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write a table, or a TREC run (.trec), not to the terminal."),
    ] = None,
    **shared: Any,
) -> None:
    """Find documents, also those that use other words than the query's."""
    arguments = options.given(locals())
    paths, query = (docs, None) if queries else (docs[:-1], docs[-1])
    _check_arguments(paths, query)
    on_terminal = output is None and sys.stdout.isatty()
    arguments.update(docs=list(map(Path, paths)), snippets=on_terminal if snippets is None else snippets)
    table = taxotopic.search(query=query, **arguments)
    if output is not None:
        return
    import polars as pl

    from taxotopic.io.writing import write_table

    if show == "lucene":  # Whole and unquoted, ready to paste.
        for name, boosted in table.iter_rows():
            print(f"{re.sub(CONTROLS, ' ', name)}\t{boosted}" if queries else boosted)
    elif len(table) or not on_terminal:
        table = table.with_columns(pl.col(pl.Float32).round_sig_figs(4))  # Files keep every digit.
        write_table(table.drop("query") if on_terminal and not queries else table, None)


def _check_arguments(paths: list[str], query: str | None) -> None:
    usage = 'as in: taxotopic search news.csv "interest rates"'
    if not paths:
        raise InputError(f"Give the documents and then a query, {usage}")
    if query is not None and Path(query).suffix and os.path.isfile(query):  # noqa: PTH113
        raise InputError(
            f"{query} is a file, but the last argument is the query. For a file of them, use --queries."
        )
    for path in paths[1:]:
        if path != "-" and not Path(path).suffix and not os.path.exists(path):  # noqa: PTH110
            remedy = (
                "Leave out the query or --queries." if query is None else f"Put the query in quotes, {usage}"
            )
            raise InputError(f"{path!r} is not a file or folder. {remedy}")
