"""What changed most: bursts, and lasting rises and falls."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from taxotopic.reporting.findings import Findings
from taxotopic.reporting.settings import PAGE
from taxotopic.reporting.timeline import Timeline
from taxotopic.trends.events import find_events

_LEAST_TENTHS = 40  # No topic with fewer documents in all can have a burst worth telling.


@dataclass(frozen=True)
class Burst:
    """`start`, `peak` and `last` are positions of periods."""

    topic: int
    start: int
    peak: int
    last: int
    share: float
    usual: float


@dataclass(frozen=True)
class Shift:
    topic: int
    before: float
    after: float


def find_bursts(timeline: Timeline) -> dict[int, Burst]:
    """The main burst of each topic that has one, strongest first."""
    topics = np.flatnonzero(timeline.tenths.sum(axis=0) >= _LEAST_TENTHS)
    periods = np.tile(np.arange(len(timeline)), len(topics))
    table = pl.DataFrame(
        {
            "period": timeline.periods.gather(periods),
            "topic": pl.Series(np.repeat(topics, len(timeline))).cast(pl.String),
            "popularity": np.minimum(timeline.tenths[:, topics].toarray().T / 10, timeline.totals).ravel(),
            "total": timeline.totals[periods],
        }
    )
    events = find_events(table.with_columns(title=pl.lit(""), rising=pl.lit("")))
    place = {period: number for number, period in enumerate([*timeline.periods, None])}
    rows = events.select(pl.col("topic").cast(int), "start", "peak", "decline", "share", "usual").rows()
    # For each period, the latest up to it that has documents.
    latest = np.maximum.accumulate(np.arange(len(timeline)) * (timeline.totals > 0)).tolist()
    return {
        topic: Burst(topic, place[start], place[peak], latest[place[decline] - 1], share, usual)
        for topic, start, peak, decline, share, usual in rows
    }


def main_bursts(findings: Findings, bursts: dict[int, Burst]) -> list[Burst]:
    """The strongest few, with each story told once. Topics that may have the wrong documents come last."""
    is_doubtful = findings.topics["warning"].str.starts_with("overlaps").not_().fill_null(False)

    def excess(topic: int, parent: int) -> float:
        is_same_story = topic in bursts and bursts[topic].peak == bursts[parent].peak
        return bursts[topic].share - bursts[topic].usual if is_same_story else 0

    ranked = sorted(bursts, key=is_doubtful.item)
    return [bursts[topic] for topic in _causes(findings, ranked, excess, PAGE.cards)]


def find_shifts(findings: Findings, timeline: Timeline) -> tuple[int, list[Shift], list[Shift]]:
    """The period in which the documents' second half starts, and the topics that rose and fell most in it."""
    running = np.cumsum(timeline.totals)
    middle = int(np.abs(running[:-1] - running[-1] / 2).argmin()) + 1
    halves = np.stack([np.arange(len(timeline)) < middle, np.arange(len(timeline)) >= middle]).astype(float)
    totals, counts = halves @ timeline.totals, halves @ timeline.tenths / 10
    before, after = np.minimum(counts / totals[:, None], 1)
    pooled = np.minimum(counts.sum(axis=0) / totals.sum(), 1)
    errors = (after - before) / np.sqrt(pooled * (1 - pooled) * (1 / totals).sum() + 1e-12)
    is_large = np.maximum(before, after) >= PAGE.least_shift * np.minimum(before, after)
    # The median periods must differ too, or one burst would pass for a lasting change.
    shares = timeline.tenths.toarray() / np.maximum(timeline.totals, 1)[:, None]
    early, late = (np.median(shares[(half > 0) & (timeline.totals > 0)], axis=0) / 10 for half in halves)
    is_large &= (late - early) * (after - before) >= (after - before) ** 2 / 2

    def towards(sign: int) -> list[Shift]:
        is_clear = is_large & (sign * errors >= PAGE.least_errors)
        changes = np.where(is_clear, sign * (after - before), 0)
        ranked = [topic for topic in np.argsort(-sign * errors, kind="stable").tolist() if is_clear[topic]]
        chosen = _causes(findings, ranked, lambda topic, _: changes[topic], PAGE.shifts)
        return [Shift(topic, before[topic], after[topic]) for topic in chosen]

    return middle, towards(1), towards(-1)


def _causes(
    findings: Findings, ranked: Iterable[int], change: Callable[[int, int], float], most: int
) -> list[int]:
    """The first few topics that are not above or below each other, each narrowed to its main cause.

    `change(topic, parent)` measures a topic's part in the change of `parent`, which may be itself.
    """
    chosen: list[int] = []
    for topic in ranked:
        while children := findings.children[topic]:
            cause = children[int(np.argmax([change(child, topic) for child in children]))]
            if change(cause, topic) < PAGE.main_cause * change(topic, topic):
                break
            topic = cause
        above = {topic, *findings.ancestors(topic)}
        if not any(other in above or topic in findings.ancestors(other) for other in chosen):
            chosen.append(topic)
        if len(chosen) == most:
            break
    return chosen
