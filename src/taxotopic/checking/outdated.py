"""The answers for measuring that are older than a topic, and would deny it its share."""

import json
from pathlib import Path

from taxotopic._runtime import storage
from taxotopic.checking.answers import SKIPPED, Answers, topics_in
from taxotopic.checking.finding import position_of
from taxotopic.taxonomies import Taxonomy

FILE = "outdated.json"


class Outdated:
    """The file has the ids of the `known` topics, and of those `added` since some answers were given.

    Its `cells` are those answers as they were then, so a change by hand settles one, and an undo does not.
    """

    def __init__(self, folder: Path, answers: Answers, original: Taxonomy, is_multi: bool) -> None:
        self._path, self._answers, self._is_multi = folder / FILE, answers, is_multi
        self._taxonomy: Taxonomy | None = None
        self.added: list[str] = []
        self._known: list[str] = list(original.ids)
        self._cells: dict[str, str] = {}
        if self._path.exists():
            try:
                state = json.loads(self._path.read_bytes())
                self._known, self.added, self._cells = state["known"], state["added"], state["cells"]
            except (ValueError, KeyError, TypeError) as error:
                raise storage.damaged(folder, f"{FILE} cannot be read") from error

    @property
    def names(self) -> list[str]:
        """The documents whose answers are still to be given again. To skip one does not settle it."""
        cells = self._cells
        names = (name for name in self._answers.shelf.sample if name in cells)
        return [name for name in names if self._answers.cell(name) in (cells[name], SKIPPED, None)]

    def refresh(self, taxonomy: Taxonomy) -> None:
        """Notice new topics, whether they come from the page, the file or another model."""
        if taxonomy is self._taxonomy:
            return
        known = set(self._known)
        new = [topic for topic, name in enumerate(taxonomy.ids) if name not in known]
        added = [name for name in self.added if position_of(name, taxonomy) is not None] if self.names else []
        cells = dict(self._cells) if added else {}
        for answer in self._answers.given() if new else ():
            if answer.id and self._may_change(answer.cell, new, taxonomy):
                cells[answer.id] = answer.cell
        self._save(list(taxonomy.ids), added + [taxonomy.ids[topic] for topic in new], cells)
        self._taxonomy = taxonomy

    def answered(self, name: str, cell: str) -> None:
        """The same answer stands if it is given again."""
        if self._cells.get(name) == cell:
            self._save(self._known, self.added, {key: own for key, own in self._cells.items() if key != name})

    def _may_change(self, cell: str, new: list[int], taxonomy: Taxonomy) -> bool:
        """With one topic a document, only `none` or a topic above a new one may. The tags have no say."""
        if (topics := topics_in(cell, taxonomy)) is None:
            return False
        if self._is_multi:
            return any(topic not in topics for topic in new)
        return any(all(each < topic < taxonomy.ends[each] for each in topics) for topic in new)

    def _save(self, known: list[str], added: list[str], cells: dict[str, str]) -> None:
        with storage.replacing(self._path) as scratch:
            scratch.write_text(json.dumps({"known": known, "added": added, "cells": cells}))
        self._known, self.added, self._cells = known, added, cells
