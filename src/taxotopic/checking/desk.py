"""A review: its work folder, and the two queues of documents to answer."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from taxotopic.checking import editing, record
from taxotopic.checking.answers import SKIPPED, Answers, joined, topics_in
from taxotopic.checking.editing import Draft
from taxotopic.checking.finding import described, position_of
from taxotopic.checking.outdated import Outdated
from taxotopic.checking.recipe import Recipe
from taxotopic.checking.shelf import Shelf
from taxotopic.checking.tagging import candidates, marked
from taxotopic.checking.versions import Conflict, Versions
from taxotopic.errors import InputError
from taxotopic.labels.locating import text_key
from taxotopic.labels.reading import MEASURING, PURPOSES, TEACHING
from taxotopic.models.saving import Handle

_CHOICES = 5
_BLIND_CHOICES = 3  # As on the sheet of `review`, unless a document may have several topics.


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the work folder, and keep any other `serve` out of it."""
    if (folder / editing.FILE).exists() and not (folder / record.FILE).exists():
        raise InputError(f"{folder} has a {editing.FILE} that `serve` did not write. Choose another --work.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".serving.lock", thread_local=False).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another `serve` is using {folder}. Stop it, or choose another --work.") from None
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error.strerror}). Choose another --work.") from error
    with lock:
        yield


class Desk:
    """Use it in a `with` block, which lets one thread in at a time, and reads what was edited by hand."""

    def __init__(
        self,
        folder: Path,
        given: Handle,
        shelf: Shelf,
        recipe: Recipe,
        cache: Path | None,
        threads: int | None,
        quiet: bool,
    ) -> None:
        self.folder, self.shelf, self.recipe = folder, shelf, recipe
        self.draft = Draft(folder, given.saved.tree.taxonomy, given.saved.analyser.language)
        self.answers = {purpose: Answers(folder, purpose, shelf) for purpose in PURPOSES}
        self._lock = threading.RLock()
        self._read_edits()
        self.versions = Versions(folder, given, shelf, cache, threads, quiet)
        self.outdated = Outdated(folder, self.answers[MEASURING], self.draft.original, given.saved.multi)
        self.outdated.refresh(self.draft.taxonomy)

    def __enter__(self) -> "Desk":
        with self._lock:
            self._read_edits()
            self.outdated.refresh(self.draft.taxonomy)
            self._lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _read_edits(self) -> None:
        self.draft.refresh()
        for answers in self.answers.values():
            answers.refresh(self.draft.taxonomy)

    def queue(self, purpose: str, name: str | None = None) -> dict[str, Any]:
        """The counts, and the card of the document `name`, or else of the next one."""
        answers = self.answers[purpose]
        if name is not None:
            self._check_belongs(purpose, name)
        waiting = self._waiting(purpose)
        name = next(iter(waiting), None) if name is None else name
        given, again = len(answers.given()), sum(each in answers.rows for each in waiting)
        return {
            "card": None if name is None else self._card(purpose, name),
            "answered": given - again,
            "skipped": len(answers.rows) - given,
            "left": len(waiting),
        }

    def answer(self, purpose: str, name: str, topics: list[str] | None, seen: str | None) -> str:
        """Save a document's topics, or with None skip it. Returns the cell that was saved."""
        self._check_belongs(purpose, name)
        names = [self.draft.lookups.names[self.draft.position(each)] for each in dict.fromkeys(topics or ())]
        cell = SKIPPED if topics is None else joined(names) or "none"
        self.put(purpose, name, cell, seen)
        if purpose == MEASURING:
            self.outdated.answered(name, cell)
        return cell

    def put(self, purpose: str, name: str, cell: str | None, seen: str | None) -> None:
        """`seen` is the cell that the caller believes the document to have. None is no row at all."""
        answers = self.answers[purpose]
        if (saved := answers.cell(name)) == cell:  # A request may be repeated if its reply was lost.
            return
        if saved != seen:
            now = "no answer" if saved is None else f"the answer “{saved}”" if saved else "been skipped"
            raise Conflict(f"This document has {now} now, from another tab or the file. Nothing was changed.")
        answers.put(name, cell)

    def undo(self, purpose: str, name: str, cell: str | None, seen: str | None) -> None:
        """Give a document the cell that it had before."""
        self._check_belongs(purpose, name)
        topics_in(cell or "", self.draft.taxonomy)  # It may name a topic that has been removed since.
        self.put(purpose, name, cell, seen)

    def add_topic(self, title: str, parent_id: str | None, words: str) -> str:
        topic_id = self.draft.add_topic(title, parent_id, words)
        self.outdated.refresh(self.draft.taxonomy)
        return topic_id

    def remove_topic(self, topic_id: str) -> None:
        topic, taxonomy = self.draft.position(topic_id), self.draft.taxonomy
        if position_of(topic_id, self.draft.original) is not None:
            raise InputError("Only a topic that was added here can be removed here.")
        cells = [answer.cell for answers in self.answers.values() for answer in answers.given()]
        if uses := sum(topic in (topics_in(cell, taxonomy) or ()) for cell in cells):
            raise InputError(f"This topic is in {uses:,} of the answers, so it stays. Change those first.")
        self.draft.remove_topic(topic)

    def refit(self) -> None:
        lessons = self.recipe.lessons(self.answers[TEACHING], self.answers[MEASURING])
        self.versions.start(self.recipe, self.draft.taxonomy, lessons)

    def may_teach(self, text: str) -> bool:
        key = text_key(text)
        return key not in self.shelf.reserved and all(key != a.key for a in self.answers[MEASURING].given())

    def _check_belongs(self, purpose: str, name: str) -> None:
        text = self.shelf.text_of(name)
        if purpose == TEACHING and not self.may_teach(text):
            raise InputError("This document is kept for measuring, so it must not teach the model.")
        if purpose == MEASURING and name not in self.shelf.sample:
            raise InputError("This document is not in the random sample, so it cannot measure the model.")

    def _waiting(self, purpose: str) -> list[str]:
        if purpose == MEASURING:
            answers = self.answers[MEASURING]
            again = [name for name in self.outdated.names if answers.cell(name)]
            return again + [name for name in self.shelf.sample if name not in answers.rows]
        seen = {answer.key for answers in self.answers.values() for answer in answers.rows.values()}
        return [name for name, key in self.versions.current.survey.doubtful if key not in seen]

    def _card(self, purpose: str, name: str) -> dict[str, Any]:
        """For measuring, nothing on it tells which choice is the model's."""
        fitted, taxonomy, text = self.versions.current.fitted, self.draft.taxonomy, self.shelf.text_of(name)
        is_blind = purpose == MEASURING
        most = _BLIND_CHOICES if is_blind and not fitted.multi else _CHOICES
        tags, likely = candidates(fitted, text, most)
        tags = [] if is_blind else tags
        choices: dict[str, dict[str, Any]] = {}
        for each in (*tags, *likely):
            if (topic := position_of(each["topic"], taxonomy)) is not None:
                hints = {"score": each["score"], "evidence": each.get("evidence"), "is_tag": each in tags}
                choices.setdefault(each["topic"], described(topic, taxonomy) | ({} if is_blind else hints))
        shown = list(choices.values())[: max(most, len(tags))]
        if is_blind:
            shown.sort(key=lambda choice: (choice["title"].casefold(), choice["above"]))
        saved = self.answers[purpose].cell(name)
        return {"id": name, "pieces": marked(fitted, text, tags), "choices": shown, "saved": saved}
