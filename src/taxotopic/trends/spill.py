"""Tables that wait for the second pass, on disk once they are large."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

_BYTES_IN_MEMORY = 100 << 20


@dataclass
class Spill:
    """Past a bound, the frames go to a temporary folder in `near`, which lasts until `close`."""

    near: Path | None = None
    _frames: list[pl.DataFrame] = field(default_factory=list)
    _files: list[Path] = field(default_factory=list)
    _folder: tempfile.TemporaryDirectory[str] | None = None

    def add(self, frame: pl.DataFrame) -> None:
        self._frames.append(frame)
        if self._folder is None and sum(held.estimated_size() for held in self._frames) > _BYTES_IN_MEMORY:
            self._folder = tempfile.TemporaryDirectory(prefix=".taxotopic-", dir=self.near)
        while self._folder is not None and self._frames:
            self._files.append(Path(self._folder.name, f"{len(self._files)}.parquet"))
            self._frames.pop(0).write_parquet(self._files[-1], compression="lz4", row_group_size=2048)

    def frames(self, *conditions: pl.Expr) -> Iterator[pl.DataFrame]:
        """The rows that meet the conditions, a frame at a time and in the order of `add`."""
        for frame in self._frames:
            yield frame.filter(*conditions, True)
        for file in self._files:
            yield pl.scan_parquet(file, glob=False).filter(*conditions, True).collect()

    def close(self) -> None:
        if self._folder is not None:
            self._folder.cleanup()
