"""From a posterior over topics to tags: walk down the tree for as long as the evidence holds."""

from typing import NamedTuple

import numpy as np

from taxotopic._runtime.arrays import Float64Grid, Float64s, Int32Grid, Int32s, Int64s
from taxotopic._runtime.kernels import kernel
from taxotopic.tagging.calibrating import Posterior
from taxotopic.tagging.tree import Tree

# Below this, a further topic for a document is noise, unless the user asked for leaves whatever the odds.
_LEAST_FURTHER_SCORE = 0.02
_MAJORITY = 0.6  # More than half, or noise would always choose between two like children.


class Tags(NamedTuple):
    """One or more entries for each document, in order. An untagged document has the topic -1."""

    rows: np.ndarray
    ranks: np.ndarray
    topics: np.ndarray
    scores: np.ndarray


def decide(posterior: Posterior, tree: Tree, *, leaf: bool = False, top: int = 1) -> Tags:
    top = min(int(top), posterior.topics.shape[1])
    most = len(posterior.topics) * top
    rows, ranks, topics = np.empty((3, most), np.int64)
    tags = Tags(rows, ranks, topics, np.empty(most))
    given = posterior.topics, posterior.chances.astype(np.float64), posterior.belongs.astype(np.float64)
    count = _descend(*given, tree.lineages, tree.ends, leaf, top, _MAJORITY, *tags)
    return Tags(*(column[:count] for column in tags))


@kernel
def _descend(
    candidates: Int32Grid,
    chances: Float64Grid,
    belongs: Float64s,
    lineages: Int32Grid,
    ends: Int32s,
    leaf: bool,
    top: int,
    majority: float,
    rows: Int64s,
    ranks: Int64s,
    topics: Int64s,
    scores: Float64s,
) -> int:
    """Fill the columns of `Tags`, and return their length. `chances` is used up.

    A tag starts at the likeliest top-level subtree, and moves to a child that has a clear
    majority of the chance. Its subtree is then set aside, and the next tag comes from what is left.
    """
    filled, room = 0, candidates.shape[1]
    for document in range(len(candidates)):
        first, left = filled, 1.0
        while filled - first < min(top, room) and (leaf or belongs[document] > 0.5):
            tag, mass, repeats = -1, 0.0, False
            for level in range(lineages.shape[1]):
                best, best_mass = -1, 0.0
                for place in range(room):
                    candidate = candidates[document, place]
                    if candidate < 0 or chances[document, place] == 0:
                        continue
                    node = candidate if leaf else lineages[candidate, level]
                    if node >= 0 and (tag < 0 or tag < node < ends[tag]):
                        below = 0.0
                        for other in range(room):
                            below += chances[document, other] * (
                                node <= candidates[document, other] < ends[node]
                            )
                        if below > best_mass:
                            best, best_mass = node, below
                    if best_mass > left / 2:
                        break
                if best < 0 or not (tag < 0 or repeats or best_mass > mass * majority):
                    break
                # An ancestor of an earlier tag would say nothing new, so the walk goes on past it.
                tag, mass, repeats = best, best_mass, False
                for earlier in range(first, filled):
                    repeats |= tag < topics[earlier] < ends[tag]
            score = mass if leaf else mass * belongs[document]
            if tag < 0 or (filled > first and not leaf and (repeats or score < _LEAST_FURTHER_SCORE)):
                break
            rows[filled], ranks[filled], topics[filled] = document, filled - first + 1, tag
            scores[filled] = score
            filled += 1
            left -= mass
            for place in range(room):
                if tag <= candidates[document, place] < ends[tag]:
                    chances[document, place] = 0
        if filled == first:
            rows[filled], ranks[filled], topics[filled], scores[filled] = document, 1, -1, np.nan
            filled += 1
    return filled
