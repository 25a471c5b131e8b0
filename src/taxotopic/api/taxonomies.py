"""Reading and converting a taxonomy."""

from pathlib import Path
from typing import Any

from taxotopic._runtime.storage import PathLike
from taxotopic.io import replacing_result, write_table
from taxotopic.taxonomies import Taxonomy


def taxonomy(
    taxonomy: Any, *, output: PathLike | None = None, language: str | None = None, encoding: str | None = None
) -> Taxonomy:
    """Read a taxonomy in any format, or a model's. `output` saves it as an outline (.txt) or a table."""
    tree = Taxonomy.read(taxonomy, language=language, encoding=encoding)
    if output is not None and Path(output).suffix.lower() == ".txt":
        with replacing_result(Path(output)) as scratch:
            scratch.write_text(f"{tree}\n", encoding="utf-8")
    elif output is not None:
        write_table(tree.to_frame(), output)
    return tree
