"""The file that says which of a work folder's models serves, so that a restart resumes."""

import json
from pathlib import Path

from taxotopic._runtime import storage
from taxotopic.checking import editing
from taxotopic.errors import InputError, log
from taxotopic.models import format2
from taxotopic.models.saving import Handle
from taxotopic.taxonomies import Taxonomy

FILE = "review.json"


class Record:
    """Models go by number: 0 is the `given` one, and each refit has the next that is free.

    `kept` are those that have served, the present one last. One more may be `waiting` for a decision.
    """

    def __init__(self, folder: Path, given: Handle) -> None:
        self.folder, self._given = folder, given
        self._model = given.part.name if given.part else storage.part_name(format2.write(given.saved)[1])
        self._taxonomy = storage.fingerprint([json.dumps(given.saved.tree.taxonomy.to_json()).encode()])
        self.kept, self.waiting = self._read() if (folder / FILE).exists() else ([0], None)

    def folder_of(self, number: int) -> Path:
        return self.folder / f"model-{number}"

    def save(self, kept: list[int], waiting: int | None) -> None:
        state = {"model": self._model, "taxonomy": self._taxonomy, "kept": kept, "waiting": waiting}
        with storage.replacing(self.folder / FILE) as scratch:
            scratch.write_text(json.dumps(state))
        self.kept, self.waiting = kept, waiting

    def _read(self) -> tuple[list[int], int | None]:
        try:
            state = json.loads((self.folder / FILE).read_bytes())
            model, taxonomy, waiting = state["model"], state["taxonomy"], state["waiting"]
            kept = [0, *(number for number in state["kept"] if self.folder_of(number).exists())]
        except (ValueError, KeyError, TypeError) as error:
            raise storage.damaged(self.folder, f"{FILE} cannot be read") from error
        if (model, taxonomy) == (self._model, self._taxonomy):
            if kept[-1]:
                log.info(f"Resuming with {self.folder_of(kept[-1])}, the refit that was kept last.")
            return kept, waiting if waiting and self.folder_of(waiting).exists() else None
        draft, fitted = self.folder / editing.FILE, self._given.saved
        if taxonomy != self._taxonomy and draft.exists():
            edited = Taxonomy.read(draft, language=fitted.analyser.language)
            if editing.edited_titles(edited, fitted.tree.taxonomy):
                raise InputError(
                    f"{draft} was edited from another taxonomy than this model's. "
                    "Move that file away, or choose another --work."
                )
        if kept[-1] or waiting:
            log.warning(f"{self.folder} began with another model. Its answers count, but not its refits.")
        return [0], None
