"""Dense vectors, one a row: their products, their lengths and their clusters."""

import numpy as np

from taxotopic._linalg.sparse import BLOCK, Csr
from taxotopic._runtime.arrays import Float32Grid, Float32s, Int32s
from taxotopic._runtime.kernels import kernel
from taxotopic._runtime.workers import Workers

_CLUSTER_ROUNDS = 6
_PAIRS_A_TASK = 8192


def product(rows: Csr, dense: np.ndarray, workers: Workers | None = None) -> np.ndarray:
    """rows @ dense. Unlike SciPy's, it uses the widest vector instructions that the CPU has."""
    result = np.empty((rows.height, dense.shape[1]), np.float32)

    def fill(first: int, last: int) -> None:
        _multiply(rows.between(first, last), dense, result[first:last])

    if workers is None:
        _multiply(rows, dense, result)
    else:  # Many blocks, since rows of common words, or of large topics, are far longer than others.
        workers.map_blocks(fill, rows.height, min(rows.height // 16 + 1, BLOCK))
    return result


@kernel
def _multiply(rows: Csr, dense: Float32Grid, product: Float32Grid) -> None:
    starts, columns, values = rows
    for row in range(len(starts) - 1):
        for place in range(dense.shape[1]):
            product[row, place] = 0
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column, value = np.uint32(columns[entry]), values[entry]
            for place in range(dense.shape[1]):
                product[row, place] += value * dense[column, place]


def transposed_product(rows: Csr, width: int, dense: np.ndarray) -> np.ndarray:
    """rows.T @ dense, which reads `dense` once and in order."""
    result = np.zeros((width, dense.shape[1]), np.float32)
    _multiply_transposed(rows, dense, result)
    return result


@kernel
def _multiply_transposed(rows: Csr, dense: Float32Grid, product: Float32Grid) -> None:
    starts, columns, values = rows
    for row in range(len(starts) - 1):
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column, value = np.uint32(columns[entry]), values[entry]
            for place in range(dense.shape[1]):
                product[column, place] += value * dense[row, place]


def pair_products(left: np.ndarray, rows: np.ndarray, right: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The product of `left[row]` and `right[other]` for each pair, without copying those rows."""
    products = np.empty(len(rows), np.float32)

    def fill(first: int, last: int) -> None:
        some, their = rows[first:last].astype(np.int32), others[first:last].astype(np.int32)
        _multiply_pairs(left, some, right, their, products[first:last])

    Workers.current().map_blocks(fill, len(rows), _PAIRS_A_TASK)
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


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length one, in place."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-9)
    return vectors


def cluster(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each unit vector's cluster, by spherical k-means. scikit-learn's import would take longer than this."""
    centres = points[np.random.default_rng(seed).choice(len(points), count, replace=False)]
    rows, points = np.arange(len(points) + 1), np.ascontiguousarray(points)
    for _ in range(_CLUSTER_ROUNDS):
        nearest = (points @ centres.T).argmax(axis=1)
        centres = unit(transposed_product(Csr.typed(rows, nearest, np.ones(len(points))), count, points))
    return nearest
