"""A table in the work folder, which the page rewrites and its owner may edit too."""

import shutil
from itertools import count
from pathlib import Path

import polars as pl

from taxotopic._runtime.storage import replacing
from taxotopic.errors import log
from taxotopic.io import inert

Stamp = tuple[int, int] | None


class WorkFile:
    """It gets no receipt: it is a person's work, which no command's -o may replace."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen: Stamp = None
        self._holds_more = False

    @property
    def has_changed(self) -> bool:
        return self._stamp() != self._seen

    def was_read(self, table: pl.DataFrame) -> None:
        """`table` is what was understood. A file that holds more, such as notes, is copied before a write."""
        self._seen = self._stamp()
        self._holds_more = self.path.exists() and self.path.read_bytes() != _encoded(table)

    def write(self, table: pl.DataFrame) -> None:
        """All or nothing, and on the disk when this returns."""
        if self._holds_more:
            names = (self.path.with_suffix(f".edited-{number}.csv") for number in count(1))
            aside = next(name for name in names if not name.exists())
            with replacing(aside) as scratch:
                shutil.copy(self.path, scratch)
            self._holds_more = False
            log.warning(f"{self.path} was edited by hand. The edits count, and a copy is kept as {aside}.")
        if table.is_empty():
            self.path.unlink(missing_ok=True)
        else:
            with replacing(self.path) as scratch:
                scratch.write_bytes(_encoded(table))
        self._seen = self._stamp()

    def _stamp(self) -> Stamp:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_mtime_ns, status.st_size


def _encoded(table: pl.DataFrame) -> bytes:
    return inert(table).write_csv().encode()
