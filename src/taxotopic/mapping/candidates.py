"""The few topics of the target that are worth weighing for each topic of the source."""

from typing import NamedTuple

import numpy as np

from taxotopic._linalg.sparse import Csr, values_at
from taxotopic._linalg.topk import best_in_grid
from taxotopic._runtime.workers import Workers
from taxotopic.mapping.likeness import Likeness
from taxotopic.tagging.tree import Tree

_CANDIDATES = 20
_INHERITED = 5  # Of them, the best of the topic's parent.
_NEARBY = 0.12  # Added to the likeness of the topics below the parent's best candidate.
_FALLBACK = 0.55  # A topic whose best likeness is less than this hands on its parent's best candidate.
_PAIRS_A_BLOCK = 1 << 21


class Candidates(NamedTuple):
    """The first three are source × some. `rivals` is the best likeness of each topic of the target."""

    topics: np.ndarray
    likeness: np.ndarray
    same_name: np.ndarray
    rivals: np.ndarray


def levels_of(tree: Tree) -> list[np.ndarray]:
    """The topics at each depth, from the top."""
    return [np.flatnonzero(tree.depths == depth + 1) for depth in range(tree.depths.max())]


def find_candidates(source: Tree, target: Tree, likeness: Likeness, workers: Workers) -> Candidates:
    """From the top down, so that a topic is also tried near its parent's candidates."""
    shape = len(source), min(_CANDIDATES, len(target))
    topics, values = np.empty(shape, np.int32), np.empty(shape, np.float32)
    rivals = np.full(len(target), -1, np.float32)

    def choose(block: np.ndarray) -> np.ndarray:
        alike = likeness.rows(block)
        promise = np.array(alike, np.float32, order="C")
        for row, parent in zip(promise, source.parents[block], strict=True):
            if parent >= 0:
                best = topics[parent, 0]
                row[best : target.ends[best]] += _NEARBY
                row[best] = max(row[best], _FALLBACK)
        forced = promise.copy()
        if source.parents[block[0]] >= 0:
            np.put_along_axis(forced, topics[source.parents[block], :_INHERITED], 2, axis=1)
        chosen, _ = best_in_grid(forced, _CANDIDATES)
        order = np.argsort(-np.take_along_axis(promise, chosen, axis=1), axis=1, kind="stable")
        topics[block] = np.take_along_axis(chosen, order, axis=1)
        values[block] = np.take_along_axis(alike, topics[block], axis=1)
        return alike.max(axis=0)

    for level in levels_of(source):
        blocks = np.array_split(level, min(len(level) * len(target) // _PAIRS_A_BLOCK + 1, len(level)))
        for highest in workers.map(choose, blocks):
            np.maximum(rivals, highest, out=rivals)
    return Candidates(topics, values, values_at(Csr.of(likeness.same_names), topics) > 0, rivals)
