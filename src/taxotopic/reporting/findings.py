"""What a report has to say, whichever kind of model found it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from taxotopic.models.themes import Theme
from taxotopic.reporting.timeline import Timeline
from taxotopic.text import Analyser


@dataclass(frozen=True)
class Findings:
    """`topics` has `topic title parent description documents words warning`, with parents before children.

    A topic's number is its row, and its `documents` include its descendants'. `typical` is as in a `Survey`.
    `days` counts the dated documents, as `period total`. `has_taxonomy` is false for an LDA model.
    """

    has_taxonomy: bool
    analyser: Analyser
    topics: pl.DataFrame
    typical: pl.DataFrame
    read: int
    untagged: int
    themes: Sequence[Theme]
    days: pl.DataFrame
    timeline: Timeline | None

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.topics["documents"].to_numpy()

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
