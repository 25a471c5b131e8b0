"""The models of a review: the one that serves, the one before, and a new one that waits for a decision."""

import shutil
import threading
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import handle_of
from taxotopic.checking.recipe import Recipe
from taxotopic.checking.record import Record
from taxotopic.checking.refitting import Job, Refit
from taxotopic.checking.shelf import Shelf
from taxotopic.checking.survey import Survey
from taxotopic.checking.tagging import warmed
from taxotopic.errors import InputError, TaxotopicError
from taxotopic.models.fitted import Fitted
from taxotopic.models.saving import Handle
from taxotopic.taxonomies import Taxonomy


class Conflict(TaxotopicError):
    """What a request took for granted is no longer so, perhaps because of another tab."""


@dataclass(frozen=True)
class Version:
    """`warnings` are those of its refit, if that ran since the service started."""

    number: int
    fitted: Fitted
    survey: Survey
    warnings: list[str]


class Running(NamedTuple):
    refit: Refit
    waiter: threading.Thread
    start: float


class Versions:
    """`current` is replaced in one step by a model that is warm, so requests need no lock to read it."""

    def __init__(
        self, folder: Path, given: Handle, shelf: Shelf, cache: Path | None, threads: int | None, quiet: bool
    ) -> None:
        self._given, self._shelf, self._cache, self._threads = given, shelf, cache, threads
        self._lock = threading.Lock()
        self.running: Running | None = None
        self.failure: str | None = None
        self.offer: Version | None = None
        self._earlier: Version | None = None
        self.record = record = Record(folder, given)
        record.save(record.kept, record.waiting)
        self.current = self._opened(record.kept[-1], quiet)
        if record.waiting is not None:
            self.offer = self._opened(record.waiting, quiet=True)

    def start(self, recipe: Recipe, taxonomy: Taxonomy, examples: pl.DataFrame | None) -> None:
        with self._lock:
            if recipe.obstacle:
                raise InputError(recipe.obstacle)
            self._check_idle()
            folder_of = self.record.folder_of
            number = next(
                number for number in count(self.current.number + 1) if not folder_of(number).exists()
            )
            options = self._given.fast, self._cache, self._threads
            refit = Refit(Job(recipe, taxonomy, examples, self._shelf, folder_of(number), *options))
            waiter = threading.Thread(target=self._wait, args=(refit, number), daemon=True)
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
            if self.offer is None or self.offer.number != number:
                raise Conflict("That model is no longer waiting. Another tab may have decided on it.")
            self.record.save(self.record.kept + [number] * keep, None)
            if keep:
                self._earlier, self.current = self.current, self.offer
            else:
                shutil.rmtree(self.record.folder_of(number), ignore_errors=True)
            self.offer = None

    def go_back(self, number: int) -> None:
        """Let the model before `number` serve again. No folder is deleted."""
        with self._lock:
            self._check_idle()
            if number != self.current.number or not number:
                raise Conflict("That model is no longer serving. Another tab may have gone back.")
            earlier = self._earlier or self._opened(self.record.kept[-2], quiet=True)
            self.record.save(self.record.kept[:-1], None)
            self._earlier, self.current = None, earlier

    def _check_idle(self) -> None:
        if self.running or self.offer:
            raise Conflict("A refit is running, or waits to be kept or discarded. Settle that one first.")

    def _wait(self, refit: Refit, number: int) -> None:
        try:
            survey, warnings = refit.outcome()
            version = Version(number, warmed(self._handle(number)), survey, warnings)
            with self._lock:
                self.record.save(self.record.kept, number)
                self.offer, self.running = version, None
        except Exception as error:  # Nobody else would hear of it.
            shutil.rmtree(self.record.folder_of(number), ignore_errors=True)
            self.failure, self.running = f"The refit failed, and the model is as before. {error}", None

    def _handle(self, number: int) -> Handle:
        return (
            handle_of(self.record.folder_of(number), self._given.fast, self._cache) if number else self._given
        )

    def _opened(self, number: int, quiet: bool) -> Version:
        handle = self._handle(number)
        with Workers(self._threads, quiet=quiet) as workers:
            return Version(number, warmed(handle), Survey.of(handle, self._shelf, workers), [])
