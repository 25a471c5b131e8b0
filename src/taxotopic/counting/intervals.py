"""Prediction-powered shares (Angelopoulos et al. 2023), with intervals that hold in small samples too."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaincinv, gammaincinv, ndtri

_TAIL = 0.025
# The weight of one made-up mistake of the worst kind, so that a sample with no mistake proves no perfection.
# Without a tagger, 1 is about Clopper and Pearson's interval, and this about the mid-p one.
_MADE_UP = 0.7
_LEAST_SKEW = 1e-3  # Below this, a gamma distribution is a normal one.


class Shares(NamedTuple):
    """One value for each topic."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


def corrected_shares(truth: csr_array, chances: csr_array, expected: np.ndarray, size: int) -> Shares:
    """Each topic's share of `size` documents, with a 95% interval.

    `truth` and the tagger's `chances` are a random sample × topics, and `expected` is the sum of the chances
    over all documents. With the errors r = truth − λ chances, share = λ expected / size + mean(r).
    """
    checked = truth.shape[0]
    if not checked:
        return Shares(expected / max(size, 1), np.zeros_like(expected), np.ones_like(expected))
    trust, hits = _trust(truth, chances), truth.sum(axis=0)
    errors = truth - chances * trust
    powers = np.array([errors.power(power).sum(axis=0) for power in (1, 2, 3)])
    mean = powers[0] / checked
    share = trust * expected / size + mean
    unseen = math.sqrt(1 - checked / size)  # The sample is drawn without replacement.
    low = share + unseen * (_quantile(powers, checked, -trust * (expected > 0), _TAIL) - mean)
    high = share + unseen * (_quantile(powers, checked, np.ones_like(trust), 1 - _TAIL) - mean)
    # What was seen is certain. An interval that this cuts off keeps the room of a sample with no hit.
    least, most = hits / size, 1 - (checked - hits) / size
    room = unseen * (1 - (2 * _TAIL) ** (1 / checked))
    low, high = np.minimum(low, most - room), np.maximum(high, least + room)
    return Shares(*(np.clip(values, least, most) for values in (share, low, high)))


def exact_interval(right: np.ndarray | int, total: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """Clopper and Pearson's 95% interval for the rate of `right` in `total`."""
    low = np.where(right > 0, betaincinv(right, total - right + 1, _TAIL), 0)
    return low, np.where(right < total, betaincinv(right + 1, total - right, 1 - _TAIL), 1)


def documents_to_check(margin: float, size: int) -> int:
    """Enough for intervals of ± `margin`, even for a share of a half and a tagger that is no help."""
    endless = (ndtri(_TAIL) / 2 / margin) ** 2 + 1 / margin
    return min(math.ceil(endless / (1 + (endless - 1) / size)), size)


def _trust(truth: csr_array, chances: csr_array) -> np.ndarray:
    """λ: the slope of the truth on the chances, which makes the errors least (PPI++).

    It is drawn towards a half as by one more document, or a single hit would settle it.
    """
    means = chances.sum(axis=0) / truth.shape[0]
    covariance = (truth * chances).sum(axis=0) - means * truth.sum(axis=0)
    variance = chances.power(2).sum(axis=0) - means * chances.sum(axis=0)
    return np.clip((covariance + 0.5) / (variance + 1), 0, 1)


def _quantile(powers: np.ndarray, count: int, worst: np.ndarray, level: float) -> np.ndarray:
    """Of the mean error under the Bayesian bootstrap, with a made-up error of `worst` in the sample.

    `powers` has the sums of the errors, their squares and their cubes. The mean's first three moments are
    exact, and a gamma distribution with the same gives the quantile.
    """
    total = count + _MADE_UP
    mean, square, cube = (powers + _MADE_UP * worst ** np.arange(1, 4)[:, None]) / total
    deviation = np.sqrt(np.maximum(square - mean**2, 1e-18) / (total + 1))
    skew = 2 * (cube - 3 * mean * square + 2 * mean**3) / ((total + 1) * (total + 2)) / deviation**3
    shape, sign = 4 / np.maximum(abs(skew), _LEAST_SKEW) ** 2, np.where(skew < 0, -1, 1)
    quantile = gammaincinv(shape, np.where(skew < 0, 1 - level, level))
    return mean + deviation * sign * (quantile - shape) / np.sqrt(shape)
