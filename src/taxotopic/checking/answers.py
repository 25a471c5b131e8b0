"""One queue's answers, as an ordinary labels file."""

import json
from pathlib import Path
from typing import NamedTuple

import polars as pl

from taxotopic.checking.files import WorkFile
from taxotopic.checking.shelf import Shelf
from taxotopic.errors import InputError
from taxotopic.io import Reading
from taxotopic.io.files import naming, quoted
from taxotopic.labels.cells import NONE, label_of, names_in
from taxotopic.labels.locating import text_key
from taxotopic.labels.reading import read_labels
from taxotopic.taxonomies import Taxonomy

SKIPPED = ""  # To every reader of labels, an empty topic is "not checked yet".
_SAVED_CHARACTERS = 4000  # Enough to know the document by. Its id stands for the whole.


class Answer(NamedTuple):
    """`cell` is what the column `topic` holds, and `key` the `text_key` of the whole document."""

    id: str | None
    text: str
    cell: str
    key: int


class Answers:
    """`rows` is replaced and never changed, so other threads may read it."""

    def __init__(self, folder: Path, purpose: str, shelf: Shelf) -> None:
        self.file, self.purpose, self.shelf = WorkFile(folder / f"{purpose}.csv"), purpose, shelf
        self.rows: dict[str | int, Answer] = {}  # By id, or by its number for a row that has only a text.

    def refresh(self, taxonomy: Taxonomy) -> None:
        """Read the file if anything else has written it."""
        if self.file.has_changed:
            self.rows = self._read(taxonomy) if self.file.path.exists() else {}
            self.file.was_read(self._table(self.rows))

    def cell(self, name: str) -> str | None:
        return self.rows[name].cell if name in self.rows else None

    def put(self, name: str, cell: str | None) -> None:
        """Save a document's answer, or with None remove it."""
        rows = dict(self.rows)
        if cell is None:
            rows.pop(name, None)
        else:
            text = self.shelf.text_of(name)
            rows[name] = Answer(name, _opening(text), cell, text_key(text))
        self._save(rows)

    def forget_skipped(self) -> None:
        self._save({name: answer for name, answer in self.rows.items() if answer.cell != SKIPPED})

    def given(self) -> list[Answer]:
        return [answer for answer in self.rows.values() if answer.cell != SKIPPED]

    def _save(self, rows: dict[str | int, Answer]) -> None:
        self.file.write(self._table(rows))
        self.rows = rows

    def _table(self, rows: dict[str | int, Answer]) -> pl.DataFrame:
        cells = [(row.id, row.text or None, row.cell or None, self.purpose) for row in rows.values()]
        return pl.DataFrame(cells, dict.fromkeys(["id", "text", "topic", "for"], pl.String), orient="row")

    def _read(self, taxonomy: Taxonomy) -> dict[str | int, Answer]:
        table = read_labels(self.file.path, "answers", Reading()).rows
        known = self.shelf.positions(table["id"].drop_nulls())
        rows: dict[str | int, Answer] = {}
        for row, name, saved, purpose, cells in table.iter_rows():
            with naming(f"{self.file.path}, row {row:,}"):
                if purpose not in (None, self.purpose):
                    raise InputError(f"it is for {purpose}. Move it to {purpose}.csv.")
                text = self.shelf.text(known[name]) if name in known else saved
                if text is None:
                    raise InputError("it has neither a text nor the id of a document. Mend or remove it.")
                if saved and text_key(saved) not in (text_key(_opening(text)), text_key(text)):
                    raise InputError(
                        f"the document {quoted(name)} has another text now. Give the DOCS that were "
                        "reviewed, choose another --work, or remove the row."
                    )
                cells = [rows[name].cell, *cells] if name in rows else cells
                names = [each for cell in filter(None, cells) for each in names_in(cell, taxonomy)]
                for each in names:
                    label_of(each, taxonomy)
            rows[name or row] = Answer(name, saved or _opening(text), joined(names), text_key(text))
        return rows


def _opening(text: str) -> str:
    return text[:_SAVED_CHARACTERS].strip()


def joined(names: list[str]) -> str:
    """The cell that holds these labels. A title may itself have a semicolon."""
    is_plain = len(names) == 1 or not any(";" in name for name in names)
    return "; ".join(names) if is_plain else json.dumps(names, ensure_ascii=False)


def topics_in(cell: str, taxonomy: Taxonomy) -> list[int] | None:
    """All of a document's topics, or None if the cell leaves them open."""
    labels = [label_of(name, taxonomy) for name in names_in(cell, taxonomy)] if cell else []
    stated = [label.topic for label in labels if not label.is_ruled_out]
    return [topic for topic in stated if topic != NONE] if stated else None
