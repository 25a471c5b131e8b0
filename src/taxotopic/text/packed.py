"""Many texts as one array of UTF-8 bytes, which kernels can read and files can map."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

# The splitter loads 16 bytes at a time, so it may look this far past the last word.
PADDING = " " * 16
_MANY_TEXTS = 1000  # From here on, a call of Polars costs less than a loop in Python.


@dataclass(frozen=True)
class Texts:
    """Text `n` is `data[offsets[n]:offsets[n + 1]]`."""

    data: np.ndarray
    offsets: np.ndarray

    def __post_init__(self) -> None:
        # Bytes objects give read-only arrays, and Numba would compile each kernel again for a writable one.
        self.data.flags.writeable = False

    @classmethod
    def pack(cls, texts: Iterable[str]) -> Self:
        if isinstance(texts, pl.Series) and len(texts) >= _MANY_TEXTS:
            sizes = texts.str.len_bytes().to_numpy()
            # Unlike `pl.concat`, none of this needs Polars' threads, which a forked child lacks.
            padded = texts.clone().append(pl.Series([PADDING])).rechunk().cast(pl.Binary)
            data = padded.cast(pl.List(pl.UInt8)).explode(empty_as_null=False).to_numpy()  # One copy.
        else:
            encoded = [text.encode(errors="replace") for text in texts]
            sizes = np.array([len(text) for text in encoded], np.int64)
            data = np.frombuffer(b"".join([*encoded, PADDING.encode()]), np.uint8)
        offsets = np.zeros(len(sizes) + 1, np.int64)
        sizes.cumsum(out=offsets[1:])
        return cls(data, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self.data[self.offsets[row] : self.offsets[row + 1]].data, "utf-8")

    def spread(self, most: int = 200) -> list[str]:
        """Some texts, at even steps."""
        return [self[row] for row in range(0, len(self), max(-(-len(self) // most), 1))]

    def to_series(self) -> pl.Series:
        import pyarrow as pa

        array = pa.LargeStringArray.from_buffers(
            len(self), pa.py_buffer(self.offsets), pa.py_buffer(self.data)
        )
        return pl.Series("text", array)
