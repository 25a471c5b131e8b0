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

_ROUNDS = 6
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
    SHARED = 2  # The parent has it only from its own parent.
    NONE = 3
    TOP = 4  # There is no parent.


_NESTED = slice(Step.CHILD, Step.NOWHERE)


class Beliefs(NamedTuple):
    """Source × candidates: the probability of each, and the part of it that is as the parent's match."""

    matches: np.ndarray
    shared: np.ndarray
    none: np.ndarray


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
    shared_odds = _shared_odds(candidates.likeness)[topics, columns]
    rates, origins, own = _first_rates(), steps.origins, np.zeros_like(candidates.likeness)
    for _ in range(_ROUNDS):
        chances = rates.astype(np.float32)[origins] / steps.sizes
        reach = chances.copy()  # A topic may be reached by its shortest step, or any longer one.
        reach[..., _NESTED] = np.cumsum(chances[..., _NESTED][..., ::-1], axis=2)[..., ::-1]
        pairs = reach.take(places)
        staying = pairs[stays]
        pairs[..., :-1] *= _own_odds(candidates, own)[:, None, :]
        upward = pairs.copy()
        pairs[stays], upward[stays] = staying * shared_odds, staying * shared_odds**settings.SHARED_ECHO
        states = _propagate(source, pairs, upward)

        shared = np.zeros_like(own)
        shared[topics, columns] = pairs[stays]
        own = states[:, :-1] - shared
        taken = np.bincount(places.ravel(), pairs.ravel(), reach.size).reshape(reach.shape) / (reach + _TINY)
        taken[..., _NESTED] = np.cumsum(taken[..., _NESTED], axis=2)
        taken *= chances
        rates = _learnt_rates(np.array([taken[origins == origin].sum(axis=0) for origin in Origin]))
        is_shared = np.pad(shared > own, ((0, 1), (0, 1)))  # The padding is for no parent, and no match.
        origins = np.where(is_shared[source.parents], Origin.SHARED, steps.origins)
    return Beliefs(states[:, :-1], shared, states[:, -1])


def _own_odds(candidates: Candidates, beliefs: np.ndarray) -> np.ndarray:
    """See `settings`. The last round's `beliefs` show what this pair's counterparts are like."""
    likeness, same_name = candidates.likeness, candidates.same_name
    weights = beliefs / (beliefs.sum() + _PRIOR_TOPICS)
    usual = max(float((weights * likeness).sum()), settings.USUAL)
    named = max(float(weights[same_name].sum()), settings.NAMED)
    rivals = np.maximum(candidates.rivals, settings.LEAST_RIVAL)[candidates.topics]
    odds = np.exp(
        settings.SLOPE * (likeness - np.maximum(settings.FAINT - likeness, 0))
        - settings.RIVALRY * (rivals - likeness)
        - settings.STRICTNESS * (usual - settings.USUAL)
    )
    return odds * np.where(same_name, named / settings.NAMED, (1 - named) / (1 - settings.NAMED))


def _shared_odds(likeness: np.ndarray) -> np.ndarray:
    behind = likeness.max(axis=1, keepdims=True) - likeness
    return np.exp(settings.SHARED_SLOPE * likeness - settings.SHARED_RIVALRY * behind - settings.SHARED_BAR)


def _first_rates() -> np.ndarray:
    rates = np.zeros((len(Origin), len(Step)))
    rates[Origin.INNER] = 0.2, 0.3, 0.15, 0.1, 0.1, 0.15, settings.LONE_ORPHANS
    rates[Origin.LEAF] = rates[Origin.SHARED] = 0.5, 0, 0, 0.2, 0.1, 0.2, settings.LONE_ORPHANS
    rates[Origin.NONE] = 0, 0.25, 0.25, 0, 0, 0, 0.5
    rates[Origin.TOP] = 0, 0.45, 0.45, 0, 0, 0, 0.1
    return rates / rates.sum(axis=1, keepdims=True)


def _learnt_rates(counts: np.ndarray) -> np.ndarray:
    counts = counts + _PRIOR_TOPICS * _first_rates()
    rates = counts / counts.sum(axis=1, keepdims=True)
    # Where topics seldom stray from a matched parent, they seldom find a match under an unmatched one.
    matched = counts[: Origin.NONE, : Step.NOWHERE]
    escapes = min(settings.ESCAPE * matched[:, Step.BRANCH :].sum() / matched.sum(), settings.MOST_ESCAPES)
    unmatched = np.full(len(Origin), settings.LONE_ORPHANS)
    unmatched[Origin.NONE] = 1 - escapes
    unmatched[Origin.TOP] = min(rates[Origin.TOP, Step.NOWHERE], settings.MOST_UNMATCHED)
    moves = rates[:, : Step.NOWHERE]
    return np.column_stack([moves * ((1 - unmatched) / moves.sum(axis=1))[:, None], unmatched])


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


def _propagate(source: Tree, pairs: np.ndarray, upward: np.ndarray) -> np.ndarray:
    """The probability of each topic's states. `pairs` comes with a weight for each state of the parent and
    each of the topic, and is left with their joint probability. The parent hears those in `upward`.
    """
    levels, shape = levels_of(source), (len(source) + 1, pairs.shape[2])  # The last row is the top's parent.
    children = np.bincount(source.parents + 1, minlength=len(source) + 1)[1:, None]
    trust = (np.maximum(children, 1) ** -settings.CHILDREN_POWER).astype(np.float32)
    from_below = np.zeros(shape, np.float32)
    for level in reversed(levels):
        evidence = from_below[level] * trust[level]
        evidence = np.maximum(evidence - evidence.max(axis=1, keepdims=True), -40)
        odds = np.exp(evidence)
        weights = pairs[level] * odds[:, None, :]
        pairs[level] = weights / (weights.sum(axis=2, keepdims=True) + _TINY)
        totals = np.einsum("tps,ts->tp", upward[level], odds) + _TINY
        np.add.at(from_below, source.parents[level], np.log(totals))
    states = np.zeros(shape, np.float32)
    states[-1, -1] = 1
    for level in levels:
        pairs[level] *= states[source.parents[level], :, None]
        states[level] = pairs[level].sum(axis=1)
    return states[:-1]
