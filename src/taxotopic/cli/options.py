"""Arguments and options that several commands share. Each has the name of its Python parameter."""

import inspect
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from taxotopic.errors import log

_READING = "Reading the documents"
_RUNNING = "Running"


def _hush(quiet: bool) -> bool:
    if quiet:
        log.setLevel(logging.WARNING)
    return quiet


def _share_cores(threads: int | None) -> int | None:
    from taxotopic._runtime import compilers
    from taxotopic._runtime.workers import Workers

    compilers.allow(Workers(threads).threads - 1)
    if threads is not None:
        os.environ.setdefault("POLARS_MAX_THREADS", str(threads))
    return threads


def sources(references: list[str] | None) -> list[str | Path]:
    """What is typed after --reference is a service or a path, never a text."""
    from taxotopic.sources import is_service

    return [name if is_service(name) else Path(name) for name in references or ()]


DOCS_HELP = "Files of documents, a folder of texts, a corpus made by `index`, or - for standard input."

Docs = Annotated[list[Path], Argument(metavar="DOCS", help=DOCS_HELP)]
TaxonomyFile = Annotated[Path, Argument(metavar="TAXONOMY", help="An outline, table or SKOS file of topics.")]
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder that `fit` or `run` wrote.")]
OutputTable = Annotated[
    Path | None,
    Option(
        "--output", "-o", help="Write the table here, in the format of the extension, not to the terminal."
    ),
]
OutputFolder = Annotated[Path, Option("--output", "-o", help="The folder to write.")]
Method = Annotated[str, Option(metavar="default|thesis", help="`thesis` runs the algorithm as published.")]

Examples = Annotated[
    list[Path] | None,
    Option(
        metavar="FILE",
        help="Labels to learn from: a table of `topic` and `id` or `text`. Repeat for several.",
    ),
]
References = Annotated[
    list[str] | None,
    Option(
        metavar="SOURCE",
        help="Find examples also in these DOCS, or at wikipedia:LANG, mediawiki:URL or searxng:URL.",
    ),
]
EncoderName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The sentence encoder: a Hugging Face name, a folder, or `none`. Default: one for the language.",
    ),
]
Multi = Annotated[bool, Option("--multi", help="Give a document any number of topics.")]
Fast = Annotated[
    bool, Option("--fast", help="The encoder reads no document. Much faster, and a little less accurate.")
]
Cache = Annotated[
    Path | None,
    Option(metavar="DIR", help="Keep the encoder's vectors here between runs.", rich_help_panel=_RUNNING),
]

IdColumn = Annotated[
    str | None, Option("--id", metavar="COLUMN", help="The column of ids.", rich_help_panel=_READING)
]
TextColumns = Annotated[
    list[str] | None,
    Option(
        "--text", metavar="COLUMN", help="A column of text. Repeat to join several.", rich_help_panel=_READING
    ),
]
Keep = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="Carry this column along. Repeat for several.", rich_help_panel=_READING),
]
KeepAll = Annotated[bool, Option("--keep-all", help="Carry every column along.", rich_help_panel=_READING)]
DateColumn = Annotated[
    str | None, Option("--date", metavar="COLUMN", help="The column of dates.", rich_help_panel=_READING)
]
DateFormat = Annotated[
    str | None, Option(help="How dates are written, such as %d/%m/%Y.", rich_help_panel=_READING)
]
Encoding = Annotated[
    str | None, Option(help="The files' encoding if not UTF-8, such as cp1252.", rich_help_panel=_READING)
]
Language = Annotated[
    str | None,
    Option(
        help="The texts' language as an ISO 639-1 code. Default: found from the texts.",
        rich_help_panel=_READING,
    ),
]

Seed = Annotated[int, Option(help="The same seed gives the same result.", rich_help_panel=_RUNNING)]
Threads = Annotated[
    int | None,
    Option(help="Default: one for each core, up to 8.", callback=_share_cores, rich_help_panel=_RUNNING),
]
Cluster = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.", rich_help_panel=_RUNNING),
]
Quiet = Annotated[
    bool,
    Option("--quiet", "-q", help="Show only warnings and errors.", callback=_hush, rich_help_panel=_RUNNING),
]

_SHARED = {
    "fast": (Fast, False),
    "cache": (Cache, None),
    "id": (IdColumn, None),
    "text": (TextColumns, None),
    "date": (DateColumn, None),
    "date_format": (DateFormat, None),
    "keep": (Keep, None),
    "keep_all": (KeepAll, False),
    "encoding": (Encoding, None),
    "language": (Language, None),
    "seed": (Seed, 0),
    "threads": (Threads, None),
    "cluster": (Cluster, None),
    "quiet": (Quiet, False),
}

Command = Callable[..., None]


def shared(names: str) -> Callable[[Command], Command]:
    """Give a command these options, which it gets in its last parameter, `**shared`."""

    def extend(command: Command) -> Command:
        signature = inspect.signature(command)
        *parameters, _ = signature.parameters.values()
        for name in names.split():
            kind, default = _SHARED[name]
            parameters.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
            )
        vars(command)["__signature__"] = signature.replace(parameters=parameters)
        return command

    return extend


def given(arguments: dict[str, Any], **changed: Any) -> dict[str, Any]:
    """A command's `locals()` as the keywords of its Python function."""
    own = {name: value for name, value in arguments.items() if name != "shared"}
    return own | arguments["shared"] | changed
