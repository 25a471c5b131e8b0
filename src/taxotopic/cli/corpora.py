"""The `index` command."""

from typing import Annotated, Any

from typer import Option

import taxotopic
from taxotopic.cli import options


@options.shared("id text date date_format keep keep_all encoding language threads cluster quiet")
def index(
    docs: options.Docs,
    output: options.OutputFolder,
    append: Annotated[bool, Option("--append", help="Add to the corpus that is there.")] = False,
    **shared: Any,
) -> None:
    """Analyse documents once, into a corpus that every other command accepts as DOCS."""
    taxotopic.index(**options.given(locals()))
