"""Sparse rows as three plain arrays, and the kernels that several steps apply to them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from taxotopic._linalg.sparse import arrays_of
from taxotopic._runtime.arrays import Float32Grid, Float32s, Int32Grid, Int32s
from taxotopic._runtime.kernels import inlined, kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK = 2048  # Rows for one task of a fit.


class Csr(NamedTuple):
    """A CSR matrix without SciPy, whose import and checks would cost more than classifying a text."""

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
    def of(cls, matrix: "csr_array") -> "Csr":
        return cls(*arrays_of(matrix))

    @classmethod
    def stacked(cls, blocks: Sequence["Csr"]) -> "Csr":
        starts, columns, values = zip(*blocks, strict=True)
        ends = np.cumsum(np.concatenate([[0], *map(np.diff, starts)]), dtype=np.int32)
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

    def matrix(self, width: int) -> "csr_array":
        from scipy.sparse import csr_array

        return csr_array((self.values, self.columns, self.starts), shape=(self.height, width))


@kernel
def multiply(rows: Csr, dense: Float32Grid, product: Float32Grid) -> None:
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


def members_of(topics: np.ndarray, amounts: np.ndarray, is_kept: np.ndarray, topic_count: int) -> "csr_array":
    """Topics × documents, from each document's row of `topics`, where -1 is none, and their `amounts`."""
    from scipy.sparse import csr_array

    rows, places = np.nonzero((topics >= 0) & is_kept)
    entries = amounts[rows, places].astype(np.float32), (topics[rows, places], rows)
    return csr_array(entries, shape=(topic_count, len(topics)))


def best_in_rows(matrix: "csr_array", most: int) -> "csr_array":
    """Keep each row's `most` largest positive values, in descending order. Ties go to the lower column."""
    from scipy.sparse import csr_array

    matrix = csr_array(matrix).sorted_indices()
    kept = [
        first + _largest(matrix.data[first:last], most) for first, last in pairwise(matrix.indptr.tolist())
    ]
    places, starts = np.concatenate(kept), np.cumsum([0, *map(len, kept)])
    return csr_array((matrix.data[places], matrix.indices[places], starts), shape=matrix.shape)


def _largest(values: np.ndarray, most: int) -> np.ndarray:
    least = np.partition(values, -most)[-most] if len(values) > most else -np.inf
    places = np.flatnonzero((values >= least) & (values > 0))
    return places[np.argsort(-values[places], kind="stable")[:most]]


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


def pair_products(left: np.ndarray, rows: np.ndarray, right: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The product of `left[row]` and `right[other]` for each pair, without copying those rows."""
    products = np.empty(len(rows), np.float32)
    _multiply_pairs(left, rows.astype(np.int32), right, others.astype(np.int32), products)
    return products


@kernel
def _multiply_pairs(
    left: Float32Grid, rows: Int32s, right: Float32Grid, others: Int32s, products: Float32s
) -> None:
    for pair in range(len(rows)):
        row, other, product = rows[pair], others[pair], np.float32(0)
        for axis in range(left.shape[1]):
            product += left[row, axis] * right[other, axis]
        products[pair] = product


def best_in_grid(values: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's `most` largest, in descending order. Ties go to the lower one."""
    shape = len(values), min(most, values.shape[1])
    columns, best = np.empty(shape, np.int32), np.empty(shape, np.float32)
    _select_rows(values, columns, best)
    return columns, best


@kernel
def _select_rows(values: Float32Grid, columns: Int32Grid, best: Float32Grid) -> None:
    for row in range(len(values)):
        select_best(values[row], values.shape[1], columns[row], best[row])


@inlined
def select_best(values: np.ndarray, count: int, columns: np.ndarray, best: np.ndarray) -> None:
    """Fill `columns` and `best` with the largest of the first `count` values."""
    # Cut the values into as many stretches as there are places. The least of their maxima is a bar that
    # every wanted value reaches and most others miss, and maxima cost less than insertions.
    room, bar = len(columns), np.float32(np.inf)
    for stretch in range(room):
        highest = np.float32(-np.inf)
        for column in range(np.uint64(stretch * count // room), np.uint64((stretch + 1) * count // room)):
            highest = max(highest, values[column])
        bar = min(bar, highest)
    kept = 0
    for column in range(count):
        if values[column] >= bar and (kept < room or values[column] > bar):
            kept = insert_best(columns, best, kept, column, values[column])
            bar = best[room - 1] if kept == room else bar
