"""tf-idf: weight = (1 + ln count) × idf, with each document's weights scaled to length one."""

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.arrays import Float32s
from taxotopic._runtime.kernels import inlined, kernel


def inverse_frequencies(frequencies: np.ndarray | int, documents: int) -> np.ndarray:
    """idf = ln((documents + 1) / (frequency + 0.5)). This is Lucene's, and is always above zero."""
    return np.log((documents + 1) / (frequencies + 0.5))


def tfidf(counts: Csr, idf: np.ndarray) -> Csr:
    """The weights of `counts`, whose starts and columns they share."""
    weights = np.empty(len(counts.values), np.float32)
    _weigh_rows(counts, np.asarray(idf, np.float32), weights)
    return Csr(counts.starts, counts.columns, weights)


@kernel
def _weigh_rows(counts: Csr, idf: Float32s, weights: Float32s) -> None:
    for row in range(len(counts.starts) - 1):
        weigh_row(counts, row, idf, weights)


@inlined
def weigh_row(counts: Csr, row: int, idf: np.ndarray, weights: np.ndarray) -> None:
    """Fill one row's stretch of `weights`. A count below one counts as one."""
    starts, columns, values = counts
    squares = np.float32(0)
    for entry in range(starts[row], starts[row + 1]):
        count = values[entry]
        weights[entry] = idf[columns[entry]] * (1 + np.log(count) if count > 1 else 1)
        squares += weights[entry] * weights[entry]
    for entry in range(starts[row], starts[row + 1]):
        weights[entry] /= np.sqrt(squares)
