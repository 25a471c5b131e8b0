"""Logistic regressions on the same rows, one for each column, which start from given log odds."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.dense import product
from taxotopic._linalg.sparse import Csr
from taxotopic.tagging.calibrating import logistic

_STEPS = 25
_LONGEST_STEP = 4.0  # In any row's log odds. A Newton step overshoots where the curve is flat.


def regress(
    dense: np.ndarray,
    sparse: csr_array,
    log_odds: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    is_free: np.ndarray,
) -> np.ndarray:
    """The W (inputs × columns) with the least |W|² / 2 + weighted log loss of log_odds + [dense sparse] W.

    `log_odds`, `targets` and `weights` are rows × columns. W's part for `dense` is zero unless `is_free`.
    The method is nonlinear conjugate gradients, with a step for each column.
    """
    rows, columns, size = Csr.of(sparse), Csr.of(sparse.T.tocsr()), dense.shape[1]
    found, direction, before = np.zeros((3, size + sparse.shape[1], targets.shape[1]), np.float32)
    for _ in range(_STEPS):
        chances = logistic(log_odds)
        errors = weights * (targets - chances)
        descent = np.concatenate([dense.T @ errors * is_free, product(columns, errors)]) - found
        kept = np.maximum(_dots(descent, descent - before), 0) / (_dots(before, before) + np.float32(1e-6))
        direction, before = descent + kept * direction, descent
        moved = dense @ direction[:size] + product(rows, direction[size:])
        curves = np.maximum(weights * chances * (1 - chances), np.abs(errors) / 4)
        step = _dots(descent, direction) / (
            _dots(curves * moved, moved) + _dots(direction, direction) + 1e-20
        )
        step /= np.maximum(np.abs(step * moved).max(axis=0) / _LONGEST_STEP, 1)
        found += step * direction
        log_odds = log_odds + step * moved
    return found


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)
