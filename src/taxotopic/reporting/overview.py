"""The page's opening. It is written as HTML, so that it shows where no script runs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from taxotopic.models.faults import NO_SUPPORT
from taxotopic.reporting.changes import find_leanings, find_shifts, main_bursts
from taxotopic.reporting.findings import Findings
from taxotopic.reporting.settings import DAY, PAGE
from taxotopic.reporting.timeline import Timeline
from taxotopic.trends.events import Burst

_TOLD_FROM = 10  # A story's headline is one of this many surest documents.


@dataclass(frozen=True)
class Sparkline:
    """SVG paths in a box of 100 × 100. Lines to a partial period, or over a gap, are `unsure`."""

    sure: str
    unsure: str
    area: str
    peak: str


@dataclass(frozen=True)
class Overview:
    """What the template asks for. `timeline` is the one that charts open with."""

    findings: Findings
    timeline: Timeline | None
    bursts: dict[int, Burst]

    def topic(self, number: int) -> dict[str, Any]:
        row, titles = self.findings.topics.row(number, named=True), self.findings.topics["title"]
        above = [titles[ancestor] for ancestor in self.findings.ancestors(number)]
        return row | {"number": number, "above": above, "documents": int(self.findings.sizes[number])}

    def below(self, number: int) -> list[int]:
        """The topic's children that have documents, largest first."""
        return [child for child in self.findings.children[number] if self.findings.sizes[child]]

    @cached_property
    def largest(self) -> list[int]:
        """The top level, or the first one below it that has more than one topic."""
        level = self.below(-1)
        while len(level) == 1 and len(self.findings.children[self.findings.parents[level[0]]]) == 1:
            if not (children := self.below(level[0])):
                break
            level = children
        return sorted(level, key=self.findings.whole.share, reverse=True)

    @cached_property
    def listed(self) -> list[int]:
        """The largest topics of all levels, each after its parent."""
        chosen = set(np.argsort(-self.findings.sizes, kind="stable")[: PAGE.listed_topics].tolist())

        def walk(parent: int) -> list[int]:
            children = [child for child in self.findings.children[parent] if child in chosen]
            return [topic for child in children for topic in (child, *walk(child))]

        return walk(-1)

    @cached_property
    def span(self) -> list[str]:
        """The first and the last day, without dates that tracking found wild."""
        days = self.findings.days["period"]
        if tracked := self.findings.whole.timeline:
            days = days.filter(days.is_between(tracked.periods[0], tracked.ends[-1]))
        return (
            days.gather([0, -1]).unique(maintain_order=True).dt.strftime(DAY).to_list() if len(days) else []
        )

    @cached_property
    def stories(self) -> list[dict[str, Any]]:
        """The main bursts, each with the rising words and a headline of its peak."""
        if self.timeline is None:
            return []
        stories = []
        sound = {topic: burst for topic, burst in self.bursts.items() if not self.timeline.thin[burst.peak]}
        for topic in main_bursts(self.findings, sound):
            burst = sound[topic]
            cells = self.timeline.cells.filter(number=topic, place=burst.peak)
            cells = cells.sort("weight", descending=True, maintain_order=True)
            rising = cells["rising"].drop_nulls().head(1).str.split(", ").explode().to_list()
            days = self.timeline.periods[burst.peak], self.timeline.ends[burst.peak]
            listed = self.findings.listed_under(topic).filter(pl.col("date").is_between(*days))
            lines = listed["headline"].head(_TOLD_FROM).to_list()
            # The headline that has most of the rising words is likeliest to tell the story.
            told = [sum(word.casefold() in line.casefold() for word in rising) for line in lines]
            headline = lines[int(np.argmax(told))] if lines else None
            tagged = self.timeline.amounts["counts"][burst.peak, topic]
            stories.append(
                {"topic": topic, "burst": burst, "documents": tagged, "rising": rising, "headline": headline}
            )
        return stories

    @cached_property
    def samples(self) -> list[dict[str, Any]]:
        """The topics with most documents of their own, each with a typical headline."""
        sizes, children = self.findings.sizes, self.findings.children
        best = self.findings.typical.unique("number", keep="first").sort("number")
        headlines = dict(best.select("number", "headline").rows())
        ranked = sorted(headlines, key=lambda topic: sizes[children[topic]].sum() - sizes[topic])
        return [self.topic(topic) | {"headline": headlines[topic]} for topic in ranked[: PAGE.cards]]

    @cached_property
    def shifts(self) -> dict[str, Any] | None:
        if self.timeline is None:
            return None
        middle, rises, falls = find_shifts(self.findings, self.timeline)
        day = self.timeline.periods.dt.strftime(DAY)[middle]
        return {"day": day, "rises": rises, "falls": falls} if rises or falls else None

    @cached_property
    def leanings(self) -> list[dict[str, Any]]:
        """Each group that has more of some topics than the others have, with those topics."""
        found = ((group, find_leanings(self.findings, group)) for group in self.findings.groups)
        return [{"group": group, "shifts": shifts} for group, shifts in found if shifts]

    @cached_property
    def warnings(self) -> list[dict[str, Any]]:
        """The topics with each kind of warning, largest first."""
        flagged = self.findings.topics.with_row_index("number").with_columns(documents=self.findings.sizes)
        kind = pl.col("warning").str.replace(
            r"(?s)^overlaps .*", "overlaps: it shares many documents with another topic"
        )
        # A large taxonomy has hundreds of topics that are barely covered by no document at all.
        is_shown = (pl.col("documents") > 0) | (pl.col("warning") == NO_SUPPORT)
        ranked = (
            flagged.drop_nulls("warning")
            .filter(is_shown)
            .sort("documents", descending=True, maintain_order=True)
        )
        return ranked.group_by(kind, maintain_order=True).agg(topics="number").to_dicts()

    def sparkline(self, topic: int, peak: int | None = None) -> Sparkline:
        assert self.timeline is not None
        timeline = self.timeline.at_most(PAGE.spark_periods) if peak is None else self.timeline
        shares = timeline.shares(topic)
        places = np.flatnonzero(~timeline.thin)
        across = places * 100 / (len(timeline) - 1)
        down = 100 - 100 * shares[places] / max(shares[places].max(), 1e-9)
        points = [f"{x:.1f} {y:.0f}" for x, y in zip(across, down, strict=True)]
        is_sure = (np.diff(places) == 1) & ~timeline.partial[places[:-1]] & ~timeline.partial[places[1:]]
        sure, unsure = (
            f"M{points[0]}"
            + "".join("ML"[step] + point for step, point in zip(steps, points[1:], strict=True))
            for steps in (is_sure.tolist(), (~is_sure).tolist())
        )
        area = f"M{across[0]:.1f} 100L{' '.join(points)}V100Z"
        return Sparkline(
            sure, unsure, area, "" if peak is None else f"M{points[places.searchsorted(peak)]}h0"
        )
