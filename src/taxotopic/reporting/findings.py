"""What a report has to say, whichever kind of model found it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from taxotopic.models.themes import Theme
from taxotopic.reporting.accuracy import Accuracy
from taxotopic.reporting.timeline import Timeline
from taxotopic.text import Analyser


@dataclass(frozen=True)
class Group:
    """All documents, or those that share a value of `--by`. The arrays have an entry for each topic.

    `sizes` counts documents, with those of a topic's descendants. `shares` are `count`'s share, low and high,
    if a sample was checked. `differences` is 1 or -1 where a share is above or below the other groups'
    by more than chance.
    """

    value: str | None
    total: int
    untagged: int
    sizes: np.ndarray
    shares: np.ndarray | None = None
    differences: np.ndarray | None = None
    timeline: Timeline | None = None

    @property
    def name(self) -> str:
        return self.value or "(none)"

    def share(self, topic: int) -> float:
        return self.sizes[topic] / self.total if self.shares is None else self.shares[0, topic]


@dataclass(frozen=True)
class Findings:
    """`topics` has `topic title parent description words warning`, with parents before children.

    A topic's number is its row. `typical`, `listing` and `days` are as in a `Survey`. `by` names the column
    of groups, and `values` are all of its values. `groups` are the largest of those, largest first.
    `has_taxonomy` is false for an LDA model.
    """

    has_taxonomy: bool
    analyser: Analyser
    topics: pl.DataFrame
    typical: pl.DataFrame
    listing: pl.DataFrame
    days: pl.DataFrame
    whole: Group
    groups: Sequence[Group] = ()
    by: str | None = None
    values: list[str | None] = field(default_factory=lambda: [None])
    multi: bool = False
    themes: Sequence[Theme] = ()
    accuracy: Accuracy | None = None

    @property
    def sizes(self) -> np.ndarray:
        return self.whole.sizes

    @cached_property
    def parents(self) -> list[int]:
        return self.topics["parent"].to_list()

    @cached_property
    def children(self) -> list[list[int]]:
        """Each topic's children, largest first. The last list, which -1 finds, is the top level."""
        children: list[list[int]] = [[] for _ in range(len(self.topics) + 1)]
        for topic in np.argsort(-self.sizes, kind="stable").tolist():
            children[self.parents[topic]].append(topic)
        return children

    def ancestors(self, topic: int) -> list[int]:
        """From the top level down to the parent."""
        parent = self.parents[topic]
        return [] if parent < 0 else [*self.ancestors(parent), parent]

    def listed_under(self, topic: int) -> pl.DataFrame:
        """The rows of `listing` with the topic or one below it, surest first."""
        subtree = [topic]
        for number in subtree:
            subtree += self.children[number]
        rows = self.listing.filter(pl.col("number").is_in(subtree))
        return rows.sort("score", descending=True, maintain_order=True)
