"""What the sparse vectors of a page and an ad share, and how much it is worth."""

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.topk import insert_best
from taxotopic._runtime.kernels import kernel

_REASONS = 3  # The most shared words, and shared topics, that are shown.


def overlap(
    pages: Csr, ads: Csr, starts: np.ndarray, found: np.ndarray, first_topic: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's product, and its reasons. Page `p` is paired with the ads `found[starts[p]:starts[p + 1]]`.

    reasons[0, pair] has the words that add most to the product, and reasons[1, pair] the topics, or -1.
    """
    products, reasons = np.zeros(len(found), np.float32), np.full((2, len(found), _REASONS), -1, np.int32)
    scratch = np.zeros(width, np.float32), np.zeros(reasons.shape, np.float32)
    _compare(pages, ads, starts, found, first_topic, *scratch, products, reasons)
    return products, reasons


@kernel
def _compare(
    pages: Csr,
    ads: Csr,
    starts: np.ndarray,
    found: np.ndarray,
    first_topic: int,
    weights: np.ndarray,
    parts: np.ndarray,
    products: np.ndarray,
    reasons: np.ndarray,
) -> None:
    """`weights`, one for each column, and `parts`, shaped as `reasons`, start as zeros."""
    for page in range(len(starts) - 1):
        for entry in range(pages.starts[page], pages.starts[page + 1]):
            weights[pages.columns[entry]] = pages.values[entry]
        for hit in range(starts[page], starts[page + 1]):
            for entry in range(ads.starts[found[hit]], ads.starts[found[hit] + 1]):
                column = ads.columns[entry]
                kind, part = int(column >= first_topic), weights[column] * ads.values[entry]
                products[hit] += part
                if part > parts[kind, hit, -1]:
                    insert_best(reasons[kind, hit], parts[kind, hit], reasons.shape[2], column, part)
        for entry in range(pages.starts[page], pages.starts[page + 1]):
            weights[pages.columns[entry]] = 0
