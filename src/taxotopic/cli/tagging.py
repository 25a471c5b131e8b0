"""The `fit`, `topics` and `classify` commands."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options


@options.shared("fast cache id text encoding language seed threads cluster quiet")
def fit(
    taxonomy: options.TaxonomyFile,
    output: options.OutputFolder,
    docs: Annotated[list[Path] | None, Argument(metavar="DOCS", help=options.DOCS_HELP)] = None,
    multi: options.Multi = False,
    examples: options.Examples = None,
    reference: options.References = None,
    encoder: options.EncoderName = None,
    method: options.Method = "default",
    **shared: Any,
) -> None:
    """Learn each topic of a taxonomy from unlabelled documents."""
    taxotopic.fit(**options.given(locals(), docs=docs or None, reference=options.sources(reference)))


@options.shared("fast cache id text encoding threads quiet")
def topics(
    model: options.ModelFolder,
    topic: Annotated[
        str | None, Argument(metavar="TOPIC", help="Only this topic, and those below it.")
    ] = None,
    untagged: Annotated[
        bool, Option("--untagged", help="Show the themes of the documents that got no topic.")
    ] = False,
    docs: Annotated[
        list[Path] | None, Option("--docs", metavar="DOCS", help="Show typical ones of these documents.")
    ] = None,
    output: options.OutputTable = None,
    **shared: Any,
) -> None:
    """Show each topic's words, support and warnings, and with --docs its typical documents."""
    given = options.given(locals(), docs=docs or None)
    from taxotopic.cli.profiles import show_topics

    show_topics(**given)


@options.shared("fast cache id text keep keep_all encoding threads cluster quiet")
def classify(
    model: options.ModelFolder,
    docs: options.Docs,
    leaf: Annotated[
        bool, Option("--leaf", help="Always give the best leaf, never a parent or none.")
    ] = False,
    top: Annotated[
        int | None,
        Option(help="Up to this many topics for a document. Without it one, or all from a --multi model."),
    ] = None,
    wide: Annotated[
        bool, Option("--wide", help="One row a document, and a column of 1 or 0 for each topic.")
    ] = False,
    output: options.OutputTable = None,
    **shared: Any,
) -> None:
    """Tag each document with the deepest topic that the evidence supports, or with none."""
    taxotopic.classify(**options.given(locals(), output=output or "-"))
