"""The `index` command."""

from typing import Annotated

from typer import Option

import taxotopic
from taxotopic.cli import options


def index(
    docs: options.Docs,
    output: options.OutputFolder,
    append: Annotated[bool, Option("--append", help="Add to the corpus that is there.")] = False,
    id: options.IdColumn = None,
    text: options.TextColumns = None,
    date: options.DateColumn = None,
    date_format: options.DateFormat = None,
    keep: options.Keep = None,
    keep_all: options.KeepAll = False,
    encoding: options.Encoding = None,
    language: options.Language = None,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    quiet: options.Quiet = False,
) -> None:
    """Analyse documents once, into a corpus that every other command accepts as DOCS."""
    taxotopic.index(**locals())
