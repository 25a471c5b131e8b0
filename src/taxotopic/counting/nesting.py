"""Making the shares of a tree agree with each other, since each topic's is estimated alone."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic.counting.intervals import Shares
from taxotopic.tagging.tree import Tree


def overlapping(members: csr_array, tree: Tree) -> np.ndarray:
    """For each topic, and last for the top level: whether one document is in two of its children.

    `members` is documents × topics, with ancestors.
    """
    rows, topics = members.nonzero()
    parents = tree.parents[topics] % (len(tree) + 1)
    children = csr_array((np.ones(len(rows)), (rows, parents)), (members.shape[0], len(tree) + 1))
    return (children > 1).sum(axis=0) > 0


def nested(shares: Shares, tree: Tree, overlaps: np.ndarray) -> Shares:
    """No topic is larger than its parent, nor are siblings together unless their parent `overlaps`.

    Siblings that are too large each give up the same part of the way to their interval's low end, so the
    least certain move most. No interval narrows, so each holds as often as before. Topics are the last axis.
    """
    # The whole corpus is the parent of the top level, and stands where -1 finds it.
    share, least = (np.insert(values, len(tree), 1, axis=-1) for values in (shares.share, shares.low))
    is_apart = ~overlaps[tree.parents]
    levels = [tree.depths == depth for depth in range(1, tree.depths.max() + 1)]

    def by_parent(combine: np.ufunc, values: np.ndarray, is_chosen: np.ndarray) -> np.ndarray:
        combined, topics = np.zeros_like(values), np.flatnonzero(is_chosen)
        combine.at(combined.T, tree.parents[topics], values.T[topics])
        return combined

    for level in reversed(levels[1:]):  # A parent must hold the least that its children can shrink to.
        needed = by_parent(np.add, least, level & is_apart) + by_parent(np.maximum, share, level & ~is_apart)
        least = needed.clip(least, 1)
        share = np.maximum(share, least)
    for level in levels:
        is_chosen, spare = level & is_apart, share - least
        room = share - by_parent(np.add, least, is_chosen)
        kept = (room / np.maximum(by_parent(np.add, spare, is_chosen), 1e-12)).clip(0, 1)
        topics = np.flatnonzero(is_chosen)
        share[..., topics] -= (1 - kept[..., tree.parents[topics]]) * spare[..., topics]
    share = np.maximum(share, least)[..., :-1]  # Rounding may have taken one a hair too far.
    return Shares(share, shares.low, np.maximum(shares.high, share))
