"""How a match relates to its topic: exact, close, broader or narrower."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from taxotopic.mapping.agreement import Beliefs
from taxotopic.mapping.candidates import Candidates
from taxotopic.mapping.names import Name, covers
from taxotopic.tagging.tree import Tree

_LEAST_EXACT = 0.25  # The same name with a lower probability is a namesake in another field.
_CLEARLY_NEARER = 0.05  # In likeness.


@dataclass(frozen=True)
class Relations:
    source: Tree
    source_names: list[list[Name]]
    target_names: list[list[Name]]
    candidates: Candidates
    beliefs: Beliefs

    def of(self, topic: int, column: int) -> str:
        """The relation of one of a topic's candidates. The surest kinds of evidence are asked first."""
        match, belief = self.candidates.topics[topic, column], self.beliefs.matches[topic, column]
        ours, theirs = self.source_names[topic], self.target_names[match]
        if ours[0] in theirs or theirs[0] in ours:
            return "exact" if belief >= _LEAST_EXACT else "close"
        owner, likeness = self._owners.get(match, (topic, 0))
        if owner < topic < self.source.ends[owner]:
            return "broader"
        if topic < owner < self.source.ends[topic]:
            return "narrower"
        if (is_wider := covers(theirs[0], ours[0])) != covers(ours[0], theirs[0]):
            return "broader" if is_wider else "narrower"
        if owner != topic and likeness > self.candidates.likeness[topic, column] + _CLEARLY_NEARER:
            return "broader"  # Another topic fits it better, and it holds this one too.
        return "close"

    @cached_property
    def _owners(self) -> dict[int, tuple[int, float]]:
        """For each match, the most alike of the topics that have it as their own, with that likeness."""
        owners: dict[int, tuple[int, float]] = {}
        for topic, column in enumerate(self.beliefs.matches.argmax(axis=1).tolist()):
            belief, shared = self.beliefs.matches[topic, column], self.beliefs.shared[topic, column]
            if belief - shared > max(shared, self.beliefs.none[topic]):
                match, likeness = (
                    self.candidates.topics[topic, column],
                    self.candidates.likeness[topic, column],
                )
                if likeness > owners.get(match, (topic, -np.inf))[1]:
                    owners[match] = topic, likeness
        return owners
