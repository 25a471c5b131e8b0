"""From each topic's own probability to a text's tags."""

import numpy as np

from taxotopic.tagging.calibrating import Posterior
from taxotopic.tagging.deciding import Tags
from taxotopic.tagging.tree import Tree

# A tag raises F1 if its probability is more than half of that F1, so the bar is well below one half.
LEAST_CHANCE = 0.27


def decide_each(posterior: Posterior, tree: Tree, *, leaf: bool = False, top: int | None = None) -> Tags:
    """Every likely topic but the ancestors of others, best first. With `leaf`, at least the best topic."""
    topics, chances = posterior.topics, posterior.chances * posterior.belongs[:, None]
    is_tag = chances >= LEAST_CHANCE
    is_tag[:, 0] |= leaf
    rows, places = np.nonzero(is_tag & (topics >= 0))
    parents = ~tree.is_leaf[topics[rows, places]]
    rows, places = rows[parents], places[parents]
    is_tag[rows, places] = ~_has_below(topics[rows], is_tag[rows], topics[rows, places], tree)
    is_tag &= topics >= 0
    is_untagged = ~is_tag.any(axis=1)
    is_tag[:, 0] |= is_untagged
    rows, places = np.nonzero(is_tag)
    ranks = np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows)
    tags = np.where(is_untagged[rows], -1, topics[rows, places]).astype(np.int64)
    scores = np.where(tags < 0, np.nan, chances[rows, places].astype(np.float64))
    return Tags(*(column[ranks <= (top or topics.shape[1])] for column in (rows, ranks, tags, scores)))


def with_catch_alls(
    topics: np.ndarray, chances: np.ndarray, catch_alls: np.ndarray, tree: Tree
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates, best first, once each catch-all has what fits its parent and none of its siblings.

    `catch_alls` has each topic's such child or -1, and last the one at the top level.
    """
    if (catch_alls < 0).all():
        return topics, chances
    is_rest = (topics >= 0) & (catch_alls[tree.parents[topics]] == topics)
    topics, chances = np.where(is_rest, -1, topics), chances * ~is_rest
    is_likely = chances >= LEAST_CHANCE
    rows, places = np.nonzero(is_likely & (catch_alls[topics] >= 0))
    is_left = ~_has_below(topics[rows], is_likely[rows], topics[rows, places], tree)
    rows, places = rows[is_left], places[is_left]
    topics[rows, places] = catch_alls[topics[rows, places]]
    if catch_alls[-1] >= 0:
        rows = np.flatnonzero(~is_likely.any(axis=1) & ((topics >= 0) | is_rest).any(axis=1))
        topics[rows, -1], chances[rows, -1] = catch_alls[-1], 1 - chances[rows].max(axis=1)
    order = np.argsort(-chances, axis=1, kind="stable")
    return np.take_along_axis(topics, order, 1), np.take_along_axis(chances, order, 1)


def _has_below(topics: np.ndarray, is_tag: np.ndarray, parents: np.ndarray, tree: Tree) -> np.ndarray:
    """Whether each row has a tag below its one of `parents`."""
    return (is_tag & (parents[:, None] < topics) & (topics < tree.ends[parents, None])).any(axis=1)
