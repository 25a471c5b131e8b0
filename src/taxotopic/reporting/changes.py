"""What stands out: bursts, lasting rises and falls, and what a group has more of than the others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from taxotopic.reporting.findings import Findings, Group
from taxotopic.reporting.settings import PAGE
from taxotopic.reporting.timeline import Timeline
from taxotopic.trends.events import Burst, main_burst

_LEAST_DOCUMENTS = 4  # No topic with fewer documents in all can have a burst worth telling.


@dataclass(frozen=True)
class Shift:
    topic: int
    before: float
    after: float


def find_bursts(timeline: Timeline) -> dict[int, Burst]:
    """The main burst of each topic that has one."""
    topics = np.flatnonzero(timeline.amounts["counts"].sum(axis=0) >= _LEAST_DOCUMENTS)
    curves = np.minimum(timeline.popularity[:, topics].toarray().T, timeline.totals)
    # An estimate is never quite zero, so the tags say whether the usual period has the topic at all.
    is_usual = 2 * (timeline.totals @ (timeline.amounts["counts"] > 0)) >= timeline.totals.sum()
    return {
        topic: burst._replace(usual=burst.usual * is_usual[topic])
        for topic, curve in zip(topics.tolist(), curves, strict=True)
        if (burst := main_burst(curve, timeline.totals))
    }


def main_bursts(findings: Findings, bursts: dict[int, Burst]) -> list[int]:
    """The few topics that rose most, with each story told once. Those with a warning come last."""
    is_doubtful = findings.topics["warning"].is_not_null().to_list()

    def excess(topic: int, parent: int) -> float:
        return bursts[topic].rise if topic in bursts and bursts[topic].peak == bursts[parent].peak else 0

    def order(topic: int) -> tuple[bool, float, int]:
        return is_doubtful[topic], -bursts[topic].rise, topic

    # Narrowing a topic to its cause may move it down, so all are narrowed before the first are taken.
    causes = sorted({_cause(findings, topic, excess) for topic in bursts}, key=order)
    return _unrelated(findings, causes, PAGE.cards)


def find_shifts(findings: Findings, timeline: Timeline) -> tuple[int, list[Shift], list[Shift]]:
    """The period in which the documents' second half starts, and the topics that rose and fell most in it."""
    running = np.cumsum(timeline.totals)
    middle = int(np.abs(running[:-1] - running[-1] / 2).argmin()) + 1
    halves = np.stack([np.arange(len(timeline)) < middle, np.arange(len(timeline)) >= middle]).astype(float)
    totals, counts = halves @ timeline.totals, halves @ timeline.popularity
    before, after = np.minimum(counts / totals[:, None], 1)
    pooled = np.minimum(counts.sum(axis=0) / totals.sum(), 1)
    errors = (after - before) / np.sqrt(pooled * (1 - pooled) * (1 / totals).sum() + 1e-12)
    is_large = np.maximum(before, after) >= PAGE.least_shift * np.minimum(before, after)
    # The median periods must differ too, or one burst would pass for a lasting change.
    shares = timeline.popularity.toarray() / np.maximum(timeline.totals, 1)[:, None]
    early, late = (np.median(shares[(half > 0) & (timeline.totals > 0)], axis=0) for half in halves)
    is_large &= (late - early) * (after - before) >= (after - before) ** 2 / 2

    def towards(sign: int) -> list[Shift]:
        is_clear = is_large & (sign * errors >= PAGE.least_errors)
        changes = np.where(is_clear, sign * (after - before), 0)
        return [
            Shift(topic, before[topic], after[topic]) for topic in _largest(findings, changes, PAGE.shifts)
        ]

    return middle, towards(1), towards(-1)


def find_leanings(findings: Findings, group: Group) -> list[Shift]:
    """The topics whose share of the tags is furthest above that in the other groups, beyond chance."""
    assert group.differences is not None
    others = (findings.sizes - group.sizes) / max(findings.whole.total - group.total, 1)
    own = group.sizes / group.total
    chosen = _largest(findings, np.where(group.differences > 0, own - others, 0), PAGE.group_topics)
    return [Shift(topic, others[topic], own[topic]) for topic in chosen]


def _largest(findings: Findings, changes: np.ndarray, most: int) -> list[int]:
    """The topics with the largest of the `changes` above zero, each narrowed to its main cause."""
    causes = {
        _cause(findings, topic, lambda part, _: changes[part])
        for topic in np.flatnonzero(changes > 0).tolist()
    }
    return _unrelated(findings, sorted(causes, key=lambda topic: (-changes[topic], topic)), most)


def _cause(findings: Findings, topic: int, change: Callable[[int, int], float]) -> int:
    """The deepest topic that makes most of this one's change.

    `change(topic, parent)` measures a topic's part in the change of `parent`, which may be itself.
    """
    while children := findings.children[topic]:
        cause = children[int(np.argmax([change(child, topic) for child in children]))]
        if change(cause, topic) < PAGE.main_cause * change(topic, topic):
            break
        topic = cause
    return topic


def _unrelated(findings: Findings, ranked: Iterable[int], most: int) -> list[int]:
    """The first few topics that are not above or below each other."""
    chosen: list[int] = []
    for topic in ranked:
        above = findings.ancestors(topic)
        if not any(other in above or topic in findings.ancestors(other) for other in chosen):
            chosen.append(topic)
        if len(chosen) == most:
            break
    return chosen
