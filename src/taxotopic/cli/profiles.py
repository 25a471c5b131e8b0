"""Printing `topics` for a person. Six columns of long text would not fit a terminal as a table."""

import re
import sys
from pathlib import Path
from typing import Any

import polars as pl
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

import taxotopic
from taxotopic._runtime import storage
from taxotopic.errors import CONTROLS

_MOST_TOPICS = 100  # A thousand topics would scroll out of a terminal's memory.


def show_topics(model: Path, topic: str | None, untagged: bool, output: Path | None, **given: Any) -> None:
    if output is not None or not sys.stdout.isatty() or storage.kind_of(model) == "lda":
        taxotopic.topics(model, topic, untagged=untagged, output=output or "-", **given)
        return
    console, loaded = Console(), taxotopic.load(model)
    assert isinstance(loaded, taxotopic.Model)
    if given["docs"]:  # They may be a pipe, and are wanted twice.
        reading = {name: given[name] for name in ("id", "text", "encoding", "threads", "quiet")}
        given["docs"] = taxotopic.Corpus.read(given["docs"], language=loaded.language, **reading)
    if not untagged:
        depths = dict(zip(loaded.taxonomy.ids, loaded.taxonomy.depths, strict=True))
        table = loaded.topics(topic, **given)
        shown = _largest(table) if len(table) > _MOST_TOPICS else table
        _show(console, shown, depths, typical=3 if topic else 1)
        if len(shown) < len(table):
            console.print(
                f"\nThese are the {len(shown):,} largest of {len(table):,} topics. "
                "Name a topic to see those below it, or add -o FILE for all.",
                highlight=False,
            )
    if topic is None and len(themes := loaded.topics(untagged=True, **given)):
        console.print("\nThemes of the untagged documents, which you may want as topics:", style="bold")
        _show(console, themes, {}, typical=3 if untagged else 1)


def _largest(table: pl.DataFrame) -> pl.DataFrame:
    """In the tree's order. A parent counts its children's documents and comes first, so it is kept too."""
    places = pl.col("documents").rank("ordinal", descending=True)
    return table.filter(places <= _MOST_TOPICS, (pl.col("documents") > 0) | (places == 1))


def _show(console: Console, table: pl.DataFrame, depths: dict[str, int], typical: int) -> None:
    for row in table.iter_rows(named=True):
        indent = 2 * depths.get(row["topic"], 1) - 2
        size = f"{row['documents']:,} document{'s' * (row['documents'] != 1)}"
        heading = Text.assemble((_plain(row["title"]), "bold"), f"  {size}  ")
        lines = [(indent, heading.append(_plain(row["warning"] or ""), "yellow"))]
        if row["words"]:
            lines.append((indent + 2, Text(_plain(row["words"]))))
        if row["typical"]:
            lines += [
                (indent + 2, Text(f"“{_plain(line)}”", "dim"))
                for line in row["typical"].split(" | ")[:typical]
            ]
        for left, line in lines:
            console.print(Padding(line, (0, 0, 0, left), expand=False))


def _plain(text: str) -> str:
    return re.sub(CONTROLS, " ", text)
