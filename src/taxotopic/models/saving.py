"""Models on disk, and on their way to a cluster's workers."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from taxotopic._runtime import storage
from taxotopic._runtime.workers import lazy
from taxotopic.errors import InputError
from taxotopic.models import format1, format2
from taxotopic.models.fitted import Fitted
from taxotopic.text.encoder import VectorCache


def save(fitted: Fitted, folder: storage.PathLike) -> Path:
    """Returns the part that holds the model's arrays."""
    return storage.save(folder, "model", *format2.write(fitted))


def load(folder: Path) -> "Handle":
    settings, (part,) = storage.read_manifest(folder, "model")
    reader = format1 if storage.format_of(folder) == 1 else format2
    return Handle(reader.read(settings, part.read_all()), folder / part.folder.name)


@dataclass(frozen=True)
class Handle:
    """A model for tasks, with a run's options.

    A saved one travels to a cluster as the path of its `part`, and each worker maps it once.
    """

    saved: Fitted
    part: Path | None = None
    fast: bool = False
    cache: VectorCache | None = field(default=None, compare=False)

    @lazy
    def fitted(self) -> Fitted:
        return self.saved.using(fast=self.fast, cache=self.cache)

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        # The folder may hold another model by now, or none.
        if self.part is None or not self.part.is_dir():
            return Handle, (self.saved, None, self.fast, self.cache)
        return _mapped, (self.part.absolute(), self.fast, self.cache)


def _mapped(part: Path, fast: bool, cache: VectorCache | None) -> Handle:
    return Handle(_mapped_once(part), part, fast, cache)


@lru_cache(maxsize=2)
def _mapped_once(part: Path) -> Fitted:
    handle = load(part.parent)
    if handle.part != part:
        raise InputError(f"{part.parent} was replaced while it was in use. Run the command again.")
    return handle.saved
