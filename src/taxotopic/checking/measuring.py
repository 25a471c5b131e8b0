"""Accuracy and shares, with their intervals, from the answers for measuring."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic.checking.answers import topics_in
from taxotopic.checking.desk import Desk
from taxotopic.checking.editing import Lookups
from taxotopic.checking.finding import number_of
from taxotopic.checking.versions import Version
from taxotopic.counting.sample import Checked
from taxotopic.counting.shares import checked_shares, is_reused
from taxotopic.labels.reading import MEASURING
from taxotopic.models.verdicts import documents_under, marks
from taxotopic.reporting.accuracy import Accuracy
from taxotopic.tagging.tree import Tree

_MOST_SHARES = 100


@dataclass(frozen=True)
class Measured:
    """The answers that are a random sample: those up to the first document that nobody has seen.

    `documents` are ascending positions, `rows` their places in a census, and `topics` of the `draft`.
    `outdated` answers are older than the topics `added`, whose figures are withheld until none is left.
    """

    documents: list[int]
    rows: np.ndarray
    topics: list[list[int]]
    draft: Lookups
    outdated: int
    added: list[int]

    @classmethod
    def of(cls, desk: Desk) -> Self:
        shelf, draft, given, found = desk.shelf, desk.draft.lookups, desk.answers[MEASURING].rows, {}
        for name, position in shelf.positions(shelf.sample).items():
            if name not in given:
                break
            if (topics := topics_in(given[name].cell, draft.taxonomy)) is not None:
                found[position] = topics
        documents = sorted(found)
        rows = shelf.sampled.searchsorted(documents)
        outdated = len(desk.outdated.names)
        added = list(map(desk.draft.position, desk.outdated.added)) if outdated else []
        return cls(documents, rows, [found[position] for position in documents], draft, outdated, added)

    def accuracies(self, versions: list[Version]) -> list[dict[str, Any] | None]:
        """For each model, on the documents that taught none of them. None where that measures nothing."""
        censuses = [version.survey.census.checking(self.rows) for version in versions]
        # If the sample's mistakes were taught, its rest would flatter.
        if self.outdated or any(map(is_reused, censuses)):
            return [None] * len(versions)
        is_taught = np.any([census.checked["is_taught"].to_numpy() for census in censuses], axis=0)
        return [
            None if is_taught.all() else self._accuracy(census.tags, version.fitted.tree.ids, is_taught)
            for version, census in zip(versions, censuses, strict=True)
        ]

    def _accuracy(self, tags: csr_array, ids: list[str], is_taught: np.ndarray) -> dict[str, Any]:
        """The report's measures, by the edited taxonomy. A tag whose topic has left that is no tag."""
        tree, (rows, topics) = self.draft.tree, tags.nonzero()
        numbers = np.array([number_of(ids[topic], tree) for topic in topics], np.int64)
        own = marks(rows, numbers, len(self.rows), tree)
        found = Accuracy.of(self._checked(tree), own, is_taught, is_reused=False)
        rates = {"exact": found.exact, "precision": found.precision, "recall": found.recall}
        return {
            name: rate._asdict() | {"interval": rate.interval} for name, rate in rates.items() if rate.total
        }

    def shares(self, version: Version) -> list[dict[str, Any]]:
        """As `count --checked` gives them, in the taxonomy's order. Of very many, only the largest."""
        census, tree = version.survey.census.checking(self.rows), version.fitted.tree
        (shares,) = checked_shares(census, self._checked(tree), quiet=True)
        tagged = census.tagged.toarray()[0]
        # A document that was given `none` may move to a new topic, and so into those above it.
        numbers = [self._number(topic, tree) for topic in self.added]
        withheld = set(tree.lineages[[number for number in numbers if number >= 0]].ravel().tolist())
        is_few = len(tree) <= _MOST_SHARES
        shown = tree.number_of if is_few else np.argsort(-shares.share, kind="stable")[:_MOST_SHARES]
        return [
            {
                "topic": tree.ids[number],
                "title": tree.titles[number],
                "indent": int(tree.depths[number] - 1) * is_few,
            }
            | {"documents": int(tagged[number])}
            | {
                name: None if number in withheld else float(values[number])
                for name, values in shares._asdict().items()
            }
            for number in shown.tolist()
        ]

    def _checked(self, tree: Tree) -> Checked:
        pairs = [(row, self._number(topic, tree)) for row, own in enumerate(self.topics) for topic in own]
        rows, topics = np.array(pairs, np.int64).reshape(-1, 2).T
        documents = np.array(self.documents, np.int64)
        surely, is_random = documents_under(rows, topics, len(documents), tree), np.ones(len(documents), bool)
        return Checked("The sample", documents, is_random, surely, csr_array(surely.shape), tree)

    def _number(self, topic: int, tree: Tree) -> int:
        """A topic that is newer than the model counts for its nearest ancestor there, or as none."""
        while topic >= 0:
            if (number := number_of(self.draft.taxonomy.ids[topic], tree)) >= 0:
                return number
            topic = self.draft.taxonomy.parents[topic]
        return -1
