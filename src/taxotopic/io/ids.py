"""Finding an id that comes twice, with 8 bytes of memory for each row."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

import numpy as np
import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.files import quoted


class UniqueIds:
    """Keeps a hash of each id in memory. The ids wait on disk, in case two hashes are the same."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._latest: pl.Series | None = None
        self._spill: IO[bytes] | None = None
        self._sizes: list[int] = []
        self._starts: list[tuple[str, int]] = []  # Each batch's source, and its first row there.
        self._hashes = bytearray()
        self._checked = 0

    def add(self, ids: pl.Series, source: str, first_row: int) -> None:
        if self._latest is not None:
            self._put_away(self._latest)
        self._latest = ids
        self._starts.append((source, first_row))
        self._hashes += ids.hash().to_numpy().tobytes()
        # Checking at each doubling finds a fault early, and costs no more than two checks at the end.
        if len(self._hashes) >= 2 * self._checked:
            self.check()

    def check(self) -> None:
        if self._checked == len(self._hashes):
            return
        self._checked = len(self._hashes)
        hashes = np.frombuffer(self._hashes, np.uint64)
        hashes.sort()
        repeated = hashes[1:][hashes[1:] == hashes[:-1]]
        if len(repeated):
            self._refuse(repeated[:100_000])

    def _refuse(self, suspects: np.ndarray) -> None:
        seen: dict[str, str] = {}
        several = len({source for source, _ in self._starts}) > 1
        for ids, (source, first_row) in zip(self._batches(), self._starts, strict=True):
            for row in np.flatnonzero(np.isin(ids.hash().to_numpy(), suspects)).tolist():
                value, place = ids[row], f"row {first_row + row:,}" + f" of {source}" * several
                if value in seen:
                    raise InputError(
                        f"{'' if several else source + ': '}the id {quoted(value)} is in {seen[value]} and "
                        f"again in {place}. Remove one, or name a column of unique ids with --id."
                    )
                seen[value] = place

    def _put_away(self, ids: pl.Series) -> None:
        if self._spill is None:
            from tempfile import TemporaryFile

            self._spill = self._stack.enter_context(TemporaryFile())  # noqa: SIM115
        packed = ids.to_frame().write_ipc_stream(None, compat_level=pl.CompatLevel.oldest())
        self._spill.seek(0, 2)
        self._sizes.append(self._spill.write(packed.getbuffer()))

    def _batches(self) -> Iterator[pl.Series]:
        if self._spill is not None:
            self._spill.seek(0)
            for size in self._sizes:
                yield pl.read_ipc_stream(self._spill.read(size)).to_series()
        if self._latest is not None:
            yield self._latest
