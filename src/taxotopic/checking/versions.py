"""The models of a review: the one that serves, those before it, and a new one that waits for a decision."""

import json
import shutil
import threading
import time
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import handle_of
from taxotopic.checking import editing
from taxotopic.checking.recipe import Recipe
from taxotopic.checking.refitting import Job, Outcome, Refit, appraised
from taxotopic.checking.shelf import Shelf
from taxotopic.checking.survey import Survey
from taxotopic.checking.tagging import warmed
from taxotopic.errors import InputError, TaxotopicError, log
from taxotopic.models import format2
from taxotopic.models.fitted import Fitted
from taxotopic.models.saving import Handle
from taxotopic.taxonomies import Taxonomy

STATE = "review.json"


class Conflict(TaxotopicError):
    """What a request took for granted is no longer so, perhaps because of another tab."""


@dataclass(frozen=True)
class Version:
    """Number 0 is the model that was given, and each refit has the next free one."""

    number: int
    handle: Handle
    fitted: Fitted
    survey: Survey


class Offer(NamedTuple):
    version: Version
    outcome: Outcome


class Running(NamedTuple):
    refit: Refit
    waiter: threading.Thread
    start: float


class Versions:
    """`kept` has the numbers of the models that have served, and last that of `current`."""

    def __init__(self, folder: Path, given: Handle, shelf: Shelf, cache: Path | None, quiet: bool) -> None:
        self.folder, self.given, self.shelf, self._cache = folder, given, shelf, cache
        self._lock = threading.RLock()
        self._identity = _identity(given)
        self.running: Running | None = None
        self.failure: str | None = None
        self.offer: Offer | None = None
        self._earlier: Version | None = None
        self.kept, waiting = self._resumed()
        self._save(self.kept, waiting)
        self.current = self._opened(self.kept[-1], quiet)
        if waiting is not None:
            self._offer(waiting, appraised(self.current.handle, self._handle(waiting), shelf))

    def folder_of(self, number: int) -> Path:
        return self.folder / f"model-{number}"

    def start(self, recipe: Recipe, taxonomy: Taxonomy, examples: pl.DataFrame | None) -> None:
        with self._lock:
            if recipe.obstacle:
                raise InputError(recipe.obstacle)
            self._check_idle()
            number = next(
                number for number in count(self.kept[-1] + 1) if not self.folder_of(number).exists()
            )
            old, refit = replace(self.current.handle, cache=None), Refit()
            job = Job(recipe, taxonomy, examples, self.shelf, old, self.folder_of(number), self._cache)
            waiter = threading.Thread(target=self._wait, args=(refit, job, number), daemon=True)
            self.running, self.failure = Running(refit, waiter, time.monotonic()), None
            waiter.start()

    def cancel(self) -> None:
        if running := self.running:
            running.refit.stop()
            running.waiter.join()
            self.failure = None

    def decide(self, number: int, keep: bool) -> None:
        """Let the new model serve, or delete it."""
        with self._lock:
            if self.offer is None or self.offer.version.number != number:
                raise Conflict("That model is no longer waiting. Another tab may have decided on it.")
            kept = [*self.kept, number] if keep else self.kept
            self._save(kept, None)
            if keep:
                self._earlier, self.current, self.kept = self.current, self.offer.version, kept
            else:
                shutil.rmtree(self.folder_of(number), ignore_errors=True)
            self.offer = None

    def go_back(self, number: int) -> None:
        """Let the model before `number` serve again. The folder of that one stays."""
        with self._lock:
            self._check_idle()
            if number != self.current.number or len(self.kept) < 2:
                raise Conflict("That model is no longer serving. Another tab may have gone back.")
            earlier = self._earlier or self._opened(self.kept[-2], quiet=True)
            self._save(self.kept[:-1], None)
            self._earlier, self.current, self.kept = None, earlier, self.kept[:-1]

    def _check_idle(self) -> None:
        if self.running or self.offer:
            raise Conflict("A refit is running, or waits to be kept or discarded. Settle that one first.")

    def _wait(self, refit: Refit, job: Job, number: int) -> None:
        try:
            self._offer(number, refit.outcome(job))
        except Exception as error:  # Nobody else would hear of it.
            self.failure = f"The refit failed, and the model is as before. {error}"
            shutil.rmtree(job.output, ignore_errors=True)
        finally:
            self.running = None

    def _offer(self, number: int, outcome: Outcome) -> None:
        handle = self._handle(number)
        version = Version(number, handle, warmed(handle), outcome.survey)
        with self._lock:
            self._save(self.kept, number)
            self.offer, self.running = Offer(version, outcome), None

    def _handle(self, number: int) -> Handle:
        given = self.given
        return handle_of(self.folder_of(number), given.fast, self._cache, given.threads) if number else given

    def _opened(self, number: int, quiet: bool) -> Version:
        handle = self._handle(number)
        with Workers(handle.threads, quiet=quiet) as workers:
            return Version(number, handle, warmed(handle), Survey.of(handle, self.shelf, workers))

    def _save(self, kept: list[int], waiting: int | None) -> None:
        with storage.replacing(self.folder / STATE) as scratch:
            scratch.write_text(json.dumps(self._identity | {"kept": kept, "waiting": waiting}))

    def _resumed(self) -> tuple[list[int], int | None]:
        path, draft = self.folder / STATE, self.folder / editing.FILE
        if not path.exists():
            return [0], None
        try:
            state = json.loads(path.read_bytes())
            model, taxonomy, kept, waiting = (state[key] for key in ("model", "taxonomy", "kept", "waiting"))
        except (ValueError, KeyError, TypeError) as error:
            raise storage.damaged(self.folder, f"{STATE} cannot be read") from error
        if model == self._identity["model"] and taxonomy == self._identity["taxonomy"]:
            kept = [number for number in kept if not number or self.folder_of(number).exists()]
            if kept[-1]:
                log.info(f"Resuming with {self.folder_of(kept[-1])}, the refit that was kept last.")
            return kept, waiting if waiting and self.folder_of(waiting).exists() else None
        if taxonomy != self._identity["taxonomy"] and draft.exists():
            edited = Taxonomy.read(draft, language=self.given.saved.analyser.language)
            if editing.edited_titles(edited, self.given.saved.tree.taxonomy):
                raise InputError(
                    f"{draft} was edited from another taxonomy than this model's. "
                    "Move that file away, or choose another --work."
                )
        if kept[-1] or waiting:
            log.warning(f"{self.folder} began with another model. Its answers count, but not its refits.")
        return [0], None


def _identity(handle: Handle) -> dict[str, Any]:
    taxonomy = json.dumps(handle.saved.tree.taxonomy.to_json()).encode()
    model = handle.part.name if handle.part else storage.part_name(format2.write(handle.saved)[1])
    return {"model": model, "taxonomy": storage.fingerprint([taxonomy])}
