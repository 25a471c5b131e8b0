"""Finding an id that comes twice, with 8 bytes of memory for each row."""

from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.files import quoted


class UniqueIds:
    """Keeps only a hash of each id. If two are the same, `rescan` gives every batch of ids again, each after
    its source's name and the number of its first row there."""

    def __init__(self, rescan: Callable[[], Iterable[tuple[str, int, pl.Series]]]) -> None:
        self._rescan = rescan
        self._hashes = bytearray()
        self._checked = 0

    def add(self, ids: pl.Series) -> None:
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
        if len(repeated := hashes[1:][hashes[1:] == hashes[:-1]]):
            self._refuse(repeated[:100_000])

    def _refuse(self, suspects: np.ndarray) -> None:
        seen: dict[str, tuple[str, int]] = {}
        for source, first_row, ids in self._rescan():
            for offset in np.flatnonzero(np.isin(ids.hash().to_numpy(), suspects)).tolist():
                value, row = ids[offset], first_row + offset
                if value in seen:
                    other, earlier = seen[value]
                    where = f"row {earlier:,} of {other} and again in row {row:,} of {source}"
                    if other == source:
                        where = f"row {earlier:,} and again in row {row:,}"
                    raise InputError(
                        f"{source + ': ' if other == source else ''}the id {quoted(value)} is in {where}. "
                        "Remove one, or name a column of unique ids with --id."
                    )
                seen[value] = source, row
