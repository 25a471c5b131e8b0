"""The `taxonomy` command."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from taxotopic.cli import options
from taxotopic.errors import CONTROLS, log


def taxonomy(
    taxonomy: options.TaxonomyFile,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Convert it: to an outline (.txt), or to a table.")
    ] = None,
    language: Annotated[
        str | None, Option(help="Which labels to take from a file that has several languages. Default: en.")
    ] = None,
    encoding: Annotated[str | None, Option(help="The file's encoding if not UTF-8, such as cp1252.")] = None,
    quiet: options.Quiet = False,
) -> None:
    """Show a taxonomy as it was read, or convert it."""
    from taxotopic.api import taxonomies

    tree = taxonomies.taxonomy(taxonomy, output=output, language=language, encoding=encoding)
    if output is None:
        print("\n".join(re.sub(CONTROLS, " ", line) for line in str(tree).split("\n")), flush=True)
    log.info("%s.", tree.summary())
