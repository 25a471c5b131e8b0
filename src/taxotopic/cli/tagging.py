"""The `fit`, `topics` and `classify` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options


def fit(
    taxonomy: options.TaxonomyFile,
    output: options.OutputFolder,
    docs: Annotated[list[Path] | None, Argument(metavar="DOCS", help=options.DOCS_HELP)] = None,
    multi: options.Multi = False,
    examples: options.Examples = None,
    reference: options.References = None,
    encoder: options.EncoderName = None,
    method: options.Method = "default",
    fast: options.Fast = False,
    cache: options.Cache = None,
    id: options.IdColumn = None,
    text: options.TextColumns = None,
    encoding: options.Encoding = None,
    language: options.Language = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    quiet: options.Quiet = False,
) -> None:
    """Learn each topic of a taxonomy from unlabelled documents."""
    taxotopic.fit(**{**locals(), "docs": docs or None, "reference": options.sources(reference)})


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
    fast: options.Fast = False,
    cache: options.Cache = None,
    id: options.IdColumn = None,
    text: options.TextColumns = None,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Show each topic's words, support and warnings, and with --docs its typical documents."""
    given = {**locals(), "docs": docs or None}
    from taxotopic.cli.profiles import show_topics

    show_topics(**given)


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
    fast: options.Fast = False,
    cache: options.Cache = None,
    id: options.IdColumn = None,
    text: options.TextColumns = None,
    keep: options.Keep = None,
    keep_all: options.KeepAll = False,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    quiet: options.Quiet = False,
) -> None:
    """Tag each document with the deepest topic that the evidence supports, or with none."""
    taxotopic.classify(**{**locals(), "output": output or "-"})
