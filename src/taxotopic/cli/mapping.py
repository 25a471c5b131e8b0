"""The `map` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options


@options.shared("cache id text encoding language seed threads quiet")
def map(
    source: Annotated[Path, Argument(metavar="SOURCE", help="The taxonomy whose topics need counterparts.")],
    target: Annotated[Path, Argument(metavar="TARGET", help="The taxonomy in which to find them.")],
    docs: Annotated[list[Path] | None, Argument(metavar="[DOCS]", help=options.DOCS_HELP)] = None,
    top: Annotated[int, Option(help="The number of matches for each topic, best first. At most 20.")] = 1,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write here: SKOS triples to a .ttl, or a table by its extension."),
    ] = None,
    encoder: options.EncoderName = None,
    **shared: Any,
) -> None:
    """Find each topic's counterpart in another taxonomy. Or, with one twice and DOCS, topics to merge."""
    taxotopic.map(**options.given(locals(), docs=docs or None, output=output or "-"))
