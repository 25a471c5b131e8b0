"""CSR matrices as the three plain arrays that kernels take, and the scaling of their rows."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Where each row starts, then each entry's column and value.
Sparse = tuple[np.ndarray, np.ndarray, np.ndarray]


def typed(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dtype: Any = np.float32) -> Sparse:
    """One set of types, so that a kernel compiles once. Arrays that have them are not copied."""
    return np.asarray(starts, np.int32), np.asarray(columns, np.int32), np.asarray(values, dtype)


def arrays_of(matrix: Any, dtype: Any = np.float32) -> Sparse:
    return typed(matrix.indptr, matrix.indices, matrix.data, dtype)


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
