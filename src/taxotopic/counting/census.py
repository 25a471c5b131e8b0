"""One pass over a corpus: the sums that a count needs, and the model's view of the checked documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from taxotopic.counting.nesting import overlapping
from taxotopic.models.verdicts import Verdicts, rolled_up


def rows_within(positions: np.ndarray, first: int, size: int) -> np.ndarray:
    """Of some `positions` in a corpus, the rows of those in the shard that starts at `first`."""
    return positions[(positions >= first) & (positions < first + size)] - first


@dataclass(frozen=True)
class Census:
    """The matrices are groups × topics, where a topic includes those below it.

    A document is settled if it taught the model its topics. Those are `known`, and need no estimate.
    `expected` sums each of the model's guesses over the other documents. `checked` has the checked documents'
    `group`, `is_taught` and `is_settled`, in the corpus's order, and `guesses` has a row for each of them.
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
    overlaps: np.ndarray

    @classmethod
    def of(cls, verdicts: Verdicts, groups: np.ndarray, group_count: int, checked: np.ndarray) -> Self:
        """`groups` has the group of each of a shard's documents, and `checked` some of its rows."""
        tree, size = verdicts.fitted.tree, len(groups)
        is_taught, is_settled = np.zeros((2, size), bool)
        pairs = []
        for row, (topics, votes) in verdicts.taught.items():
            is_taught[row], is_settled[row] = True, (votes > 0).any()
            pairs += [(row, topic) for topic in topics[(votes > 0) & (topics >= 0)]]
        given = csr_array((np.ones(len(pairs)), np.array(pairs, int).reshape(-1, 2).T), (size, len(tree)))
        known = rolled_up(given, tree)
        members = csr_array((np.ones(size), (groups, np.arange(size))), (group_count, size))
        # Whether a text has any topic at all is the model's least sure judgement, so it is tried both ways.
        guesses = [rolled_up(each, tree) for each in (verdicts.chances, verdicts.chances_if_any)]
        return cls(
            np.bincount(groups, minlength=group_count),
            int(is_taught.sum()),
            np.bincount(groups[is_settled], minlength=group_count),
            members @ verdicts.tagged,
            members @ known,
            [(members * ~is_settled) @ guess for guess in guesses],
            pl.DataFrame({"group": groups, "is_taught": is_taught, "is_settled": is_settled})[checked],
            [guess[checked].astype(float) for guess in guesses],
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
            self.overlaps | other.overlaps,
        )
