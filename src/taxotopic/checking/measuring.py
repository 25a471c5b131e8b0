"""Accuracy and shares, with their intervals, from the answers for measuring."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic.checking.answers import Answers, topics_in
from taxotopic.checking.finding import position_of
from taxotopic.checking.survey import Survey
from taxotopic.counting.census import Census
from taxotopic.counting.intervals import corrected_shares
from taxotopic.counting.sample import Checked
from taxotopic.counting.shares import checked_shares, is_reused
from taxotopic.models.verdicts import documents_under
from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy

_ENDLESS = 10**12  # Accuracy is that on any documents like these, so no sample ever exhausts them.
_MOST_SHARES = 100


@dataclass(frozen=True)
class Measured:
    """The answers that are a random sample: those up to the first document that nobody has seen.

    `documents` are ascending positions, `rows` their places in a census, and `topics` of the `taxonomy`.
    """

    documents: list[int]
    rows: np.ndarray
    topics: list[list[int]]
    taxonomy: Taxonomy

    @classmethod
    def of(cls, answers: Answers, taxonomy: Taxonomy) -> Self:
        shelf, given, found = answers.shelf, answers.rows, {}
        for name, position in shelf.positions(shelf.sample).items():
            if name not in given:
                break
            if (topics := topics_in(given[name].cell, taxonomy)) is not None:
                found[position] = topics
        documents = sorted(found)
        rows = shelf.sampled.searchsorted(documents)
        return cls(documents, rows, [found[position] for position in documents], taxonomy)

    def accuracies(self, surveys: list[Survey], multi: bool) -> list[dict[str, Any] | None]:
        """For each model, on the documents that taught none of them. None where that measures nothing."""
        censuses = list(map(self._census, surveys))
        if any(map(is_reused, censuses)):  # If the sample's mistakes were taught, its rest would flatter.
            return [None] * len(surveys)
        is_taught = np.any([census.checked["is_taught"].to_numpy() for census in censuses], axis=0)
        fair = np.flatnonzero(~is_taught).tolist()
        return [self._accuracy(survey, fair, multi) if fair else None for survey in surveys]

    def _accuracy(self, survey: Survey, places: list[int], multi: bool) -> dict[str, Any]:
        """A document is right if its tags are exactly its topics, or its one tag is among them."""
        pairs = [
            (survey.sample_tags[self.documents[place]], {self.taxonomy.ids[t] for t in self.topics[place]})
            for place in places
        ]
        right = [tags == topics or (not multi and bool(tags & topics)) for tags, topics in pairs]
        truth = csr_array(np.array(right, float)[:, None])
        interval = corrected_shares(truth, csr_array(truth.shape), np.zeros(1), _ENDLESS)
        shared, found, wanted = np.sum([(len(a & b), len(a), len(b)) for a, b in pairs], axis=0).tolist()
        return {
            "checked": len(right),
            "right": sum(right),
            **{name: float(values[0]) for name, values in interval._asdict().items()},
            "precision": shared / found if found else None,
            "recall": shared / wanted if wanted else None,
        }

    def shares(self, survey: Survey, tree: Tree) -> list[dict[str, Any]]:
        """As `count --checked` gives them, in the taxonomy's order. Of very many, only the largest."""
        census, size = self._census(survey), len(self.documents)
        pairs = [(row, self._number(topic, tree)) for row, own in enumerate(self.topics) for topic in own]
        rows, topics = np.array(pairs, np.int64).reshape(-1, 2).T
        surely = documents_under(rows, topics, size, tree)
        documents = np.array(self.documents, np.int64)
        checked = Checked("The sample", documents, np.ones(size, bool), surely, csr_array(surely.shape), tree)
        (shares,) = checked_shares(census, checked, quiet=True)
        tagged = census.tagged.toarray()[0]
        is_few = len(tree) <= _MOST_SHARES
        shown = tree.number_of if is_few else np.argsort(-shares.share, kind="stable")[:_MOST_SHARES]
        return [
            {
                "topic": tree.ids[number],
                "title": tree.titles[number],
                "indent": int(tree.depths[number] - 1) * is_few,
            }
            | {"documents": int(tagged[number])}
            | {name: float(values[number]) for name, values in shares._asdict().items()}
            for number in shown.tolist()
        ]

    def _census(self, survey: Survey) -> Census:
        whole = survey.census
        guesses = [each[self.rows] for each in whole.guesses]
        return replace(whole, checked=whole.checked[self.rows], guesses=guesses)

    def _number(self, topic: int, tree: Tree) -> int:
        """A topic that is newer than the model counts for its nearest ancestor there, or as none."""
        while topic >= 0:
            if (place := position_of(self.taxonomy.ids[topic], tree.taxonomy)) is not None:
                return int(tree.number_of[place])
            topic = self.taxonomy.parents[topic]
        return -1
