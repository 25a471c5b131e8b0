"""The `serve` command."""

import gc
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options

_REFITS = "For refits, if the model was fitted with these"


@options.shared("fast cache id text encoding seed threads quiet")
def serve(
    model: options.ModelFolder,
    docs: Annotated[
        list[Path] | None, Argument(metavar="DOCS", help=f"To check on the page. {options.DOCS_HELP}")
    ] = None,
    host: Annotated[
        str, Option(help="The address to listen on. Any but this machine's own needs TAXOTOPIC_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(help="0 takes a free one.")] = 8000,
    work: Annotated[
        Path | None,
        Option(metavar="DIR", help="For the answers, the edited taxonomy and refits. Default: MODEL-review."),
    ] = None,
    examples: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Its examples, unless all are among DOCS.", rich_help_panel=_REFITS),
    ] = None,
    reference: Annotated[
        list[str] | None, Option(metavar="SOURCE", help="Its references.", rich_help_panel=_REFITS)
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="Its encoder, if that was a folder.", rich_help_panel=_REFITS)
    ] = None,
    **shared: Any,
) -> None:
    """Tag texts over HTTP, also as Annif does. With DOCS, check and teach the tags in a browser."""
    gc.set_threshold(200_000)  # Unlike other commands, this one may run for months.
    taxotopic.serve(
        **options.given(locals(), docs=docs or None, reference=options.sources(reference) or None)
    )
