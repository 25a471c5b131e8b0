"""The k largest values of each row, in descending order. Ties go to the lower column.

In a sparse row, k may be in the thousands. Each entry becomes one 64-bit key: the bits of its positive
float32 value, then its column inverted. A larger key is a better entry, and zero is none. `keep_best`
selects among keys in linear time. Where k is a handful, `insert_best` keeps a sorted list instead.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.arrays import Float32Grid, Int32Grid, Int32s, Int64s, Uint64Grid, Uint64s
from taxotopic._runtime.kernels import inlined, kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_COLUMN_BITS = np.uint64(32)
COLUMN_MASK = np.uint64(0xFFFFFFFF)


def best_in_rows(matrix: "csr_array", most: int) -> "csr_array":
    """Keep each row's `most` largest positive values, as float32."""
    return Csr.typed(*unpack_keys(row_keys(Csr.of(matrix.tocsr()), most))).matrix(matrix.shape[1])


def row_keys(matrix: Csr, most: int) -> np.ndarray:
    """For each row, the keys of its `most` largest entries, in no order."""
    longest = int((matrix.starts[1:] - matrix.starts[:-1]).max(initial=0))
    best = np.zeros((matrix.height, min(most, longest)), np.uint64)
    if best.size:
        _select_keys(
            matrix.starts, matrix.columns, matrix.values.view(np.int32), np.empty(longest, np.uint64), best
        )
    return best


@kernel
def _select_keys(starts: Int32s, columns: Int32s, bits: Int32s, keys: Uint64s, best: Uint64Grid) -> None:
    for row in range(len(best)):
        count = np.uint64(0)
        for entry in range(starts[row], starts[row + 1]):
            keys[count] = key_of(bits[entry], columns[entry])
            count += np.uint64(bits[entry] > 0)
        if count > best.shape[1]:
            keep_best(keys, count, best.shape[1])
        for place in range(min(np.int64(count), best.shape[1])):
            best[row, place] = keys[place]


def unpack_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sort each row of `keys` in place, and give the starts, columns and values that they stand for.

    Columns are int64, since they may number the documents of a whole corpus.
    """
    keys.sort(axis=1)
    starts = np.zeros(len(keys) + 1, np.int64)
    columns, values = np.empty(keys.size, np.int64), np.empty(keys.size, np.float32)
    _unpack(keys, starts, columns, values.view(np.int32))
    return starts, columns[: starts[-1]], values[: starts[-1]]


@kernel
def _unpack(keys: Uint64Grid, starts: Int64s, columns: Int64s, bits: Int32s) -> None:
    """Each row of `keys` ascends."""
    entry = 0
    for row in range(len(keys)):
        for place in range(keys.shape[1] - 1, -1, -1):
            key = keys[row, place]
            if key <= COLUMN_MASK:
                break
            columns[entry], bits[entry] = COLUMN_MASK - (key & COLUMN_MASK), key >> _COLUMN_BITS
            entry += 1
        starts[row + 1] = entry


@inlined
def key_of(bits: Any, column: Any) -> np.uint64:
    return np.uint64(max(bits, 0)) << _COLUMN_BITS | (COLUMN_MASK - np.uint64(column))


@kernel
def keep_best(keys: np.ndarray, count: np.uint64, top: int) -> np.uint64:
    """Move the `top` largest of `count` distinct keys to the front, and return the least of them.

    This is quickselect without a branch on the keys, which the processor could not predict.
    """
    low, high = np.int64(0), np.int64(count) - 1
    while low < high:
        middle = (low + high) >> 1
        pivot, keys[middle] = keys[middle], keys[high]
        boundary = np.uint64(low)
        for place in range(np.uint64(low), np.uint64(high)):
            key = keys[place]
            keys[place], keys[boundary] = keys[boundary], key
            boundary += np.uint64(key > pivot)
        keys[high] = keys[boundary]
        keys[boundary] = pivot
        if np.int64(boundary) >= top - 1:
            high = np.int64(boundary) - 1
        if np.int64(boundary) <= top - 1:
            low = np.int64(boundary) + 1
    return keys[top - 1]


def best_in_grid(values: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's `most` largest."""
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
    # Cut the values into k stretches. At least k values reach the least of their maxima, so nothing
    # below that threshold need be inserted, and maxima cost less than insertions.
    room, threshold = len(columns), np.float32(np.inf)
    for stretch in range(room):
        highest = np.float32(-np.inf)
        for column in range(np.uint64(stretch * count // room), np.uint64((stretch + 1) * count // room)):
            highest = max(highest, values[column])
        threshold = min(threshold, highest)
    kept = 0
    for column in range(count):
        if values[column] >= threshold and (kept < room or values[column] > threshold):
            kept = insert_best(columns, best, kept, column, values[column])
            threshold = best[room - 1] if kept == room else threshold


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
