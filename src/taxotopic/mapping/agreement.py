"""Each candidate's probability, given the shape of both trees.

This is a hidden Markov model on the source's tree. A topic's state is its match, or none. From its parent's
match it takes one of a few steps, each to a topic drawn evenly from a region of the target. How often each
step is taken is how far the trees agree, and is learnt for the pair by expectation-maximisation.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from taxotopic.mapping import settings
from taxotopic.mapping.candidates import Candidates, levels_of
from taxotopic.tagging.tree import Tree

_ROUNDS = 4
_PRIOR_TOPICS = 3  # The first guess of the rates counts as this many topics.
_TINY = 1e-30


class Step(IntEnum):
    """From CHILD to ANYWHERE, each region holds the one before."""

    STAY = 0
    CHILD = 1
    DESCENDANT = 2
    RELATIVE = 3  # Under the same parent.
    BRANCH = 4  # Under the same top-level topic.
    ANYWHERE = 5
    NOWHERE = 6


class Origin(IntEnum):
    """What the parent's match is. Each has its own rates of steps."""

    INNER = 0
    LEAF = 1
    NONE = 2
    TOP = 3  # There is no parent.


_NESTED = slice(Step.CHILD, Step.NOWHERE)


class Beliefs(NamedTuple):
    """Source × candidates: the probability of each, and the part of it that is as the parent's match."""

    matches: np.ndarray
    shared: np.ndarray
    none: np.ndarray
    agreement: float | None  # The share of subtopics whose match is at or below that of their parent.


class _Steps(NamedTuple):
    """For each topic and each state of its parent. The last state is no match."""

    origins: np.ndarray
    sizes: np.ndarray  # × steps: the topics in each region.
    shortest: np.ndarray  # × the topic's own states: the first step that leads there.


def weigh(source: Tree, target: Tree, candidates: Candidates) -> Beliefs:
    steps = _steps(source, target, candidates.topics)
    # Where each pair of states finds its step in an array that is shaped like `steps.sizes`.
    places = np.arange(0, steps.sizes.size, len(Step)).reshape(*steps.origins.shape, 1) + steps.shortest
    topics, _, columns = stays = np.nonzero(steps.shortest == Step.STAY)
    rates, usual = _first_rates(), settings.USUAL
    for _ in range(_ROUNDS):
        chances = rates.astype(np.float32)[steps.origins] / steps.sizes
        reach = chances.copy()  # A topic may be reached by its shortest step, or any longer one.
        reach[..., _NESTED] = np.cumsum(chances[..., _NESTED][..., ::-1], axis=2)[..., ::-1]
        own_odds, shared_odds = _odds(candidates, usual)
        pairs = reach.take(places)
        staying = pairs[stays] * shared_odds[topics, columns]
        pairs[..., :-1] *= own_odds[:, None, :]
        pairs[stays] = staying
        states = _propagate(source, pairs)
        shared = np.zeros_like(own_odds)
        shared[topics, columns] = pairs[stays]

        taken = np.bincount(places.ravel(), pairs.ravel(), reach.size).reshape(reach.shape) / (reach + _TINY)
        taken[..., _NESTED] = np.cumsum(taken[..., _NESTED], axis=2)
        counts = np.array([(taken * chances)[steps.origins == origin].sum(axis=0) for origin in Origin])
        rates = _learnt_rates(counts)
        own = states[:, :-1] - shared
        usual = max(settings.USUAL, float((own * candidates.likeness).sum() / (own.sum() + _PRIOR_TOPICS)))
    matched = counts[: Origin.NONE, : Step.NOWHERE].sum(axis=0)
    agreement = float(matched[: Step.RELATIVE].sum() / matched.sum()) if matched.sum() >= 1 else None
    return Beliefs(states[:, :-1], shared, states[:, -1], agreement)


def _odds(candidates: Candidates, usual: float) -> tuple[np.ndarray, np.ndarray]:
    """The formulas are in `settings`."""
    likeness = candidates.likeness
    rivals = np.maximum(candidates.rivals, settings.LEAST_RIVAL)[candidates.topics]
    bar = settings.BAR + settings.STRICTNESS * (usual - settings.USUAL)
    own = settings.SLOPE * likeness - settings.RIVALRY * (rivals - likeness) - bar
    behind = likeness.max(axis=1, keepdims=True) - likeness
    shared = settings.SHARED_SLOPE * likeness - settings.SHARED_RIVALRY * behind - settings.SHARED_BAR
    return np.exp(own), np.exp(shared)


def _first_rates() -> np.ndarray:
    rates = np.zeros((len(Origin), len(Step)))
    rates[Origin.INNER] = 0.2, 0.3, 0.15, 0.1, 0.1, 0.15, settings.LONE_ORPHANS
    rates[Origin.LEAF] = 0.5, 0, 0, 0.2, 0.1, 0.2, settings.LONE_ORPHANS
    rates[Origin.NONE] = rates[Origin.TOP] = 0, 0.45, 0.45, 0, 0, 0, 0.1
    return rates / rates.sum(axis=1, keepdims=True)


def _learnt_rates(counts: np.ndarray) -> np.ndarray:
    counts = counts + _PRIOR_TOPICS * _first_rates()
    rates = counts / counts.sum(axis=1, keepdims=True)
    # Where topics seldom stray from a matched parent, they seldom find a match under an unmatched one.
    matched = counts[: Origin.NONE, : Step.NOWHERE]
    escapes = min(settings.ESCAPE * matched[:, Step.BRANCH :].sum() / matched.sum(), 0.9)
    unmatched_tops = min(rates[Origin.TOP, Step.NOWHERE], settings.MOST_UNMATCHED)
    for origin, unmatched in ((Origin.NONE, 1 - escapes), (Origin.TOP, unmatched_tops)):
        rates[origin] *= (1 - unmatched) / rates[origin, : Step.NOWHERE].sum()
        rates[origin, Step.NOWHERE] = unmatched
    return rates


def _steps(source: Tree, target: Tree, candidates: np.ndarray) -> _Steps:
    """No match, like no parent, is a root above the whole target, whose number is `root`."""
    root, every = len(target), np.arange(len(target))
    states = np.column_stack([candidates, np.full(len(source), root)])
    is_top = source.parents[:, None] < 0
    starts = np.where(is_top, root, states[source.parents])
    kinds = np.append(np.where(target.is_leaf, Origin.LEAF, Origin.INNER), Origin.NONE)
    parents = np.where(target.parents < 0, root, target.parents)
    firsts, ends = np.append(every, 0), np.append(target.ends, root)
    regions = [  # The top of each, for DESCENDANT, RELATIVE and BRANCH.
        np.append(tops, root)[starts]
        for tops in (every, np.where(target.parents < 0, every, parents), target.lineages[:, 0])
    ]
    goals = candidates[:, None, :]
    shortest = np.full((*starts.shape, starts.shape[1]), Step.NOWHERE, np.int8)
    shortest[..., :-1] = np.select(
        [
            goals == starts[..., None],
            parents[goals] == starts[..., None],
            *((firsts[tops, None] <= goals) & (goals < ends[tops, None]) for tops in regions),
        ],
        list(np.arange(Step.ANYWHERE, dtype=np.int8)),
        np.int8(Step.ANYWHERE),
    )
    sizes = np.ones((*starts.shape, len(Step)), np.float32)
    sizes[..., Step.CHILD] = np.maximum(np.bincount(parents, minlength=root + 1), 1)[starts]
    sizes[..., Step.DESCENDANT : Step.ANYWHERE] = np.stack(
        [(ends - firsts)[tops] for tops in regions], axis=2
    )
    sizes[..., Step.ANYWHERE] = root
    return _Steps(np.where(is_top, Origin.TOP, kinds[starts]), sizes, shortest)


def _propagate(source: Tree, pairs: np.ndarray) -> np.ndarray:
    """The probability of each topic's states. `pairs` comes with a weight for each state of the parent and
    each of the topic, and is left with their joint probability.
    """
    levels, shape = levels_of(source), (len(source) + 1, pairs.shape[2])  # The last row is the top's parent.
    children = np.bincount(source.parents + 1, minlength=len(source) + 1)[1:, None]
    trust = (np.maximum(children, 1) ** -settings.CHILDREN_POWER).astype(np.float32)
    from_below = np.zeros(shape, np.float32)
    for level in reversed(levels):
        evidence = from_below[level] * trust[level]
        evidence = np.maximum(evidence - evidence.max(axis=1, keepdims=True), -40)
        weights = pairs[level] * np.exp(evidence)[:, None, :]
        totals = weights.sum(axis=2) + _TINY
        pairs[level] = weights / totals[..., None]
        np.add.at(from_below, source.parents[level], np.log(totals))
    states = np.zeros(shape, np.float32)
    states[-1, -1] = 1
    for level in levels:
        pairs[level] *= states[source.parents[level], :, None]
        states[level] = pairs[level].sum(axis=1)
    return states[:-1]
