"""Where a group's share of a topic differs from the other groups' by more than chance."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic.trends.settings import TRACKING


def differences(documents: list[csr_array], totals: list[np.ndarray]) -> list[csr_array]:
    """For each group, periods × topics: 1 where its share is higher than the rest's, and -1 where lower.

    Each group has its `documents` (periods × topics) and its `totals` (periods). The test is Fisher's exact
    one, two-sided. Benjamini and Hochberg's rule then allows for all comparisons of all the groups.
    """
    from scipy.stats import hypergeom

    pooled, everything = sum(documents[1:], documents[0]).tocoo(), np.sum(totals, axis=0)
    if not pooled.nnz:
        return documents
    hits, size = pooled.data.astype(np.int64), everything[pooled.row]
    compared, suspects = 0, []
    for counts, total in zip(documents, totals, strict=True):
        own, drawn = counts[pooled.row, pooled.col].astype(np.int64), total[pooled.row]
        compared += int(((drawn > 0) & (drawn < size) & (hits < size)).sum())
        mean = drawn * hits / size
        variance = mean * (1 - hits / size) * (1 - drawn / size)
        # The exact test is slow, and what lies within a deviation and a half of the mean cannot pass it.
        far = np.flatnonzero((own - mean) ** 2 > 2.25 * variance + 1e-9)
        is_higher, law = own[far] > mean[far], hypergeom(size[far], hits[far], drawn[far])
        tails = np.where(is_higher, law.sf(own[far] - 1), law.cdf(own[far]))
        suspects.append((far, np.where(is_higher, 1, -1), 2 * tails))
    ranked = np.sort(np.concatenate([chances for *_, chances in suspects]))
    passes = ranked * compared <= TRACKING.false_discoveries * np.arange(1, len(ranked) + 1)
    bar = ranked[passes].max(initial=-1)
    return [
        csr_array((signs * (chances <= bar), (pooled.row[far], pooled.col[far])), shape=pooled.shape)
        for far, signs, chances in suspects
    ]
