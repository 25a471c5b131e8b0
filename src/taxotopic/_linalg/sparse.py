"""`Csr`, the sparse matrix that kernels take, and operations on sparse rows.

Algebra is left to SciPy's `csr_array`: `Csr.of` and `Csr.matrix` convert without copying.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from taxotopic._runtime.arrays import Float32Grid, Float32s, Int32Grid, Int32s
from taxotopic._runtime.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK = 2048  # Rows for one task of a fit.


class Csr(NamedTuple):
    """A CSR matrix without SciPy, whose import and checks would cost more than classifying a text.

    Row `r` has the entries from `starts[r]` up to `starts[r + 1]`.
    """

    starts: Int32s
    columns: Int32s
    values: Float32s

    @classmethod
    def allocate(cls, rows: int, most_values: int) -> "Csr":
        """Room for a kernel to fill. Only the part that it writes takes memory."""
        return cls(
            np.zeros(rows + 1, np.int32), np.empty(most_values, np.int32), np.empty(most_values, np.float32)
        )

    @classmethod
    def typed(cls, starts: np.ndarray, columns: np.ndarray, values: np.ndarray) -> "Csr":
        """From arrays of any type, so that a kernel compiles once. Those of the right type are not copied."""
        return cls(
            np.asarray(starts, np.int32), np.asarray(columns, np.int32), np.asarray(values, np.float32)
        )

    @classmethod
    def of(cls, matrix: "csr_array") -> "Csr":
        return cls.typed(matrix.indptr, matrix.indices, matrix.data)

    @classmethod
    def stacked(cls, blocks: Sequence["Csr"]) -> "Csr":
        starts, columns, values = zip(*blocks, strict=True)
        ends = np.concatenate([[0], *(each[1:] - each[:-1] for each in starts)]).cumsum(dtype=np.int32)
        return cls(ends, np.concatenate(columns), np.concatenate(values))

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def trimmed(self) -> "Csr":
        return Csr(self.starts, self.columns[: self.starts[-1]], self.values[: self.starts[-1]])

    def between(self, first: int, last: int) -> "Csr":
        """A view of some rows."""
        start, end = self.starts[first], self.starts[last]
        return Csr(self.starts[first : last + 1] - start, self.columns[start:end], self.values[start:end])

    def taken(self, rows: np.ndarray) -> "Csr":
        """A copy of some rows, in the order given."""
        sizes, starts = self.starts[rows + 1] - self.starts[rows], np.zeros(len(rows) + 1, np.int32)
        starts[1:] = sizes.cumsum()
        entries = places_of(self.starts[rows], sizes)
        return Csr(starts, self.columns[entries], self.values[entries])

    def matrix(self, width: int) -> "csr_array":
        from scipy.sparse import csr_array

        return csr_array((self.values, self.columns, self.starts), shape=(self.height, width))


def rows_of(starts: np.ndarray) -> np.ndarray:
    """The row of each entry."""
    return np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])


def places_of(firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The place of each entry of the rows that begin at `firsts` and have these `sizes`, row after row."""
    return (firsts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(sizes.sum())


def unit_rows(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The `values` of entries in these `rows`, with each row scaled to length one."""
    return (values / np.sqrt(np.bincount(rows, values**2))[rows]).astype(np.float32)


def row_shares(matrix: "csr_array", totals: np.ndarray | float = 1.0, dtype: Any = np.float32) -> "csr_array":
    """Scale each row to add up to its total. An empty row stays empty."""
    return scale_rows(matrix, totals / (matrix.sum(axis=1) + 1e-20), dtype)


def scale_rows(matrix: "csr_array", scales: np.ndarray, dtype: Any = np.float32) -> "csr_array":
    """The result shares the matrix's columns."""
    from scipy.sparse import csr_array

    values = (matrix.data * np.repeat(scales, np.diff(matrix.indptr))).astype(dtype)
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def members_of(topics: np.ndarray, amounts: np.ndarray, is_kept: np.ndarray, topic_count: int) -> "csr_array":
    """Topics × documents, from each document's row of `topics`, where -1 is none, and their `amounts`."""
    from scipy.sparse import csr_array

    rows, places = np.nonzero((topics >= 0) & is_kept)
    entries = amounts[rows, places].astype(np.float32), (topics[rows, places], rows)
    return csr_array(entries, shape=(topic_count, len(topics)))


def values_at(matrix: Csr, columns: np.ndarray) -> np.ndarray:
    """Each row's values in its own few `columns`, or zero."""
    found = np.zeros(columns.shape, np.float32)
    _look_up(matrix, np.ascontiguousarray(columns), found)
    return found


@kernel
def _look_up(matrix: Csr, wanted: Int32Grid, found: Float32Grid) -> None:
    starts, columns, values = matrix
    for row in range(len(wanted)):
        for entry in range(starts[row], starts[row + 1]):
            for place in range(wanted.shape[1]):
                found[row, place] += values[entry] * (wanted[row, place] == columns[entry])
