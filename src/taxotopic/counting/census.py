"""One pass over a corpus: the sums that a count needs, and the model's view of the checked documents."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from taxotopic.counting.groups import group_count, group_numbers, summed
from taxotopic.counting.nesting import overlapping
from taxotopic.models.verdicts import Verdicts, documents_under, rolled_up


@dataclass(frozen=True)
class Census:
    """The matrices are groups × topics, where a topic includes those below it.

    A document is settled if it taught the model its topics. Those are `known`, and need no estimate.
    `expected` sums each of the model's guesses over the other documents. `checked` has the checked documents'
    `group`, `is_taught` and `is_settled`, in the corpus's order. `guesses` and `tags` have a row for each of
    them, the latter without ancestors.
    `overlaps` marks the topics, and last the top level, in two of whose children a document may be.
    """

    sizes: np.ndarray
    taught: int
    settled: np.ndarray
    tagged: csr_array
    known: csr_array
    expected: list[csr_array]
    checked: pl.DataFrame
    guesses: list[csr_array]
    tags: csr_array
    overlaps: np.ndarray

    @classmethod
    def by_group(cls, verdicts: Verdicts, first: int, checked: np.ndarray, groups: pl.Series | None) -> Self:
        return cls.of(verdicts, first, checked, group_numbers(verdicts.shard, groups), group_count(groups))

    @classmethod
    def of(cls, verdicts: Verdicts, first: int, checked: np.ndarray, groups: np.ndarray, count: int) -> Self:
        """The shard starts at the position `first` of the corpus, and `checked` are positions too.

        `groups` puts each of its documents in one of `count`.
        """
        tree, size = verdicts.fitted.tree, len(groups)
        rows = checked[(checked >= first) & (checked < first + size)] - first
        is_taught, is_settled = np.zeros((2, size), bool)
        pairs = []
        for row, (topics, votes) in verdicts.taught.items():
            is_taught[row], is_settled[row] = True, (votes > 0).any()
            pairs += [(row, topic) for topic in topics[votes > 0]]
        examples, topics = np.array(pairs, int).reshape(-1, 2).T
        known = documents_under(examples, topics, size, tree)
        # Whether a text has any topic at all is the model's least sure judgement, so it is tried both ways.
        guesses = [rolled_up(each, tree) for each in (verdicts.chances, verdicts.chances_if_any)]
        return cls(
            np.bincount(groups, minlength=count),
            int(is_taught.sum()),
            np.bincount(groups[is_settled], minlength=count),
            summed(verdicts.tagged, groups, count),
            summed(known, groups, count),
            [summed(guess, np.where(is_settled, -1, groups), count) for guess in guesses],
            pl.DataFrame({"group": groups, "is_taught": is_taught, "is_settled": is_settled})[rows],
            [guess[rows].astype(float) for guess in guesses],
            verdicts.own_tags[rows],
            overlapping(known, tree) | verdicts.fitted.multi,
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.sizes + other.sizes,
            self.taught + other.taught,
            self.settled + other.settled,
            self.tagged + other.tagged,
            self.known + other.known,
            [mine + theirs for mine, theirs in zip(self.expected, other.expected, strict=True)],
            self.checked.vstack(other.checked),
            [vstack(pair, format="csr") for pair in zip(self.guesses, other.guesses, strict=True)],
            vstack([self.tags, other.tags], format="csr"),
            self.overlaps | other.overlaps,
        )

    def regrouped(self, targets: np.ndarray, count: int) -> Self:
        """With each group added to its target, which is one of `count`."""
        return replace(
            self,
            sizes=summed(self.sizes, targets, count),
            settled=summed(self.settled, targets, count),
            tagged=summed(self.tagged, targets, count),
            known=summed(self.known, targets, count),
            expected=[summed(expected, targets, count) for expected in self.expected],
            checked=self.checked.with_columns(group=targets[self.checked["group"].to_numpy()]),
        )

    def checking(self, rows: np.ndarray) -> Self:
        """With only these of the checked documents."""
        guesses = [guess[rows] for guess in self.guesses]
        return replace(self, checked=self.checked[rows], guesses=guesses, tags=self.tags[rows])
