"""Sparse rows as three plain arrays, and the kernels that several steps apply to them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from taxotopic.arrays import Float32Grid, Float32s, Int32s
from taxotopic.csr import arrays_of
from taxotopic.kernels import inlined, kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK = 2048  # Rows for one task of a fit.


class Rows(NamedTuple):
    """A CSR matrix without SciPy, whose import and checks would cost more than classifying a text."""

    starts: Int32s
    columns: Int32s
    values: Float32s

    @classmethod
    def allocate(cls, rows: int, most_values: int) -> "Rows":
        """Room for a kernel to fill. Only the part that it writes takes memory."""
        return cls(
            np.zeros(rows + 1, np.int32), np.empty(most_values, np.int32), np.empty(most_values, np.float32)
        )

    @classmethod
    def of(cls, matrix: "csr_array") -> "Rows":
        return cls(*arrays_of(matrix))

    @classmethod
    def stacked(cls, blocks: Sequence["Rows"]) -> "Rows":
        starts, columns, values = zip(*blocks, strict=True)
        ends = np.cumsum(np.concatenate([[0], *map(np.diff, starts)]), dtype=np.int32)
        return cls(ends, np.concatenate(columns), np.concatenate(values))

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def trimmed(self) -> "Rows":
        return Rows(self.starts, self.columns[: self.starts[-1]], self.values[: self.starts[-1]])

    def between(self, first: int, last: int) -> "Rows":
        """A view of some rows."""
        start, end = self.starts[first], self.starts[last]
        return Rows(self.starts[first : last + 1] - start, self.columns[start:end], self.values[start:end])

    def matrix(self, width: int) -> "csr_array":
        from scipy.sparse import csr_array

        return csr_array((self.values, self.columns, self.starts), shape=(self.height, width))


@kernel
def multiply(rows: Rows, dense: Float32Grid, product: Float32Grid) -> None:
    """Write rows @ dense to `product`. Unlike SciPy's, it uses the widest vectors that the CPU has."""
    starts, columns, values = rows
    for row in range(len(starts) - 1):
        for place in range(dense.shape[1]):
            product[row, place] = 0
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column, value = np.uint32(columns[entry]), values[entry]
            for place in range(dense.shape[1]):
                product[row, place] += value * dense[column, place]


@inlined
def insert_best(items: np.ndarray, scores: np.ndarray, count: int, item: Any, score: Any) -> int:
    """Put `item` among the `count` best so far, which are in descending order. Returns the new count.

    The caller has checked that there is room, or that it beats the last. Ties go to the lower item.
    """
    place = min(count, len(items) - 1)
    while place > 0 and (
        scores[place - 1] < score or (scores[place - 1] == score and items[place - 1] > item)
    ):
        items[place], scores[place] = items[place - 1], scores[place - 1]
        place -= 1
    items[place], scores[place] = item, score
    return min(count + 1, len(items))
