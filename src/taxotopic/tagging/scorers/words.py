"""The corpus's word model: naive Bayes. A word's vote is the log ratio of a topic to the background."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from taxotopic._linalg.sparse import Csr, rows_of
from taxotopic._runtime.arrays import Float32Grid, Float32s
from taxotopic._runtime.kernels import kernel
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.scorers.counting import count_votes, prune_votes
from taxotopic.tagging.settings import Settings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TOPICS_A_WORD = 48  # A word votes for this many topics at most, which keeps large trees fast.
_USUAL_LENGTH, _LONGEST = 20, 100
_BLOCKS = 8
_SMALL_CORPUS = 200  # Documents.


@dataclass(frozen=True)
class Words:
    """The weighted mean of a document's words' `votes` (words × columns), times a power of its length."""

    votes: Csr
    length_power: float

    @classmethod
    def of(cls, votes: "csr_array", length_power: float) -> Self:
        """In a small taxonomy, a word with many votes gets a full row, which is faster to read."""
        width, sizes = votes.shape[1], np.diff(votes.indptr)
        if width > _TOPICS_A_WORD:
            return cls(Csr.of(votes), length_power)
        is_full = 6 * sizes > width
        starts = np.append(0, np.where(is_full, width, sizes).cumsum()).astype(np.int32)
        filled = Csr(starts, np.empty(starts[-1], np.int32), np.zeros(starts[-1], np.float32))
        _fill_rows(Csr.of(votes), width, filled)
        return cls(filled, length_power)

    def add(self, batch: Batch, log_odds: np.ndarray) -> None:
        _add_votes(batch.weights, length_factors(batch.lengths, self.length_power), self.votes, log_odds)


def length_factors(lengths: np.ndarray, power: float) -> np.ndarray:
    # From a table, since NumPy may round a power differently by its place in an array.
    table = (np.arange(_LONGEST + 1).clip(min=2) / _USUAL_LENGTH) ** power
    return table[np.minimum(lengths, _LONGEST).astype(np.intp)].astype(np.float32)


@kernel
def _fill_rows(votes: Csr, width: int, filled: Csr) -> None:
    for word in range(len(votes.starts) - 1):
        first, given = filled.starts[word], votes.starts[word]
        is_full = filled.starts[word + 1] - first == width
        for column in range(width * is_full):
            filled.columns[first + column] = column
        for entry in range(given, votes.starts[word + 1]):
            place = first + (votes.columns[entry] if is_full else entry - given)
            filled.columns[place], filled.values[place] = votes.columns[entry], votes.values[entry]


@kernel
def _add_votes(documents: Csr, factors: Float32s, votes: Csr, log_odds: Float32Grid) -> None:
    starts, words, weights = documents
    vote_starts, vote_columns, vote_values = votes
    width = np.uint64(log_odds.shape[1])
    for document in range(len(starts) - 1):
        total = np.float32(1e-20)
        for entry in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
            total += weights[entry]
        for entry in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
            word, weight = np.uint32(words[entry]), weights[entry] * factors[document] / total
            first, last = np.uint64(vote_starts[word]), np.uint64(vote_starts[word + 1])
            if last - first == width:  # A full row needs no look-ups, so it runs on vectors.
                for offset in range(width):
                    log_odds[document, offset] += weight * vote_values[first + offset]
            else:
                for place in range(first, last):
                    log_odds[document, np.uint32(vote_columns[place])] += weight * vote_values[place]


@dataclass(frozen=True)
class WordLearner:
    """Learns from fixed `documents`, whose words have the `background` probabilities."""

    documents: Csr
    background: np.ndarray
    totals: np.ndarray  # Of each document's weights.
    settings: Settings
    workers: Workers

    @classmethod
    def of(cls, documents: Csr, width: int, settings: Settings, workers: Workers) -> Self:
        masses = np.bincount(documents.columns, documents.values, width) + 1e-9
        totals = np.bincount(rows_of(documents.starts), documents.values, documents.height) + 1e-20
        return cls(documents, masses / masses.sum(), totals, settings, workers)

    def learn(
        self, members: "csr_array", floors: np.ndarray | None = None
    ) -> tuple[Csr, "csr_array", np.ndarray]:
        """Votes (words × rows), what leaving each member out changes in its mean vote, and floors.

        A word's floor is where its votes were pruned. The changes are exact if that is known, so pass the
        `floors` of the round before.
        """
        return self._count(members, floors, least=0.0, discount=self.settings.discount)

    def shared_votes(self, members: "csr_array") -> Csr:
        """Votes only of words that several members use, and more often than the background does.

        In a small corpus most words occur once, so there one member is enough.
        """
        discount = 0.8 * self.documents.height / (self.documents.height + _SMALL_CORPUS)
        return self._count(members, None, float(np.log1p(self.settings.topic_odds)), discount)[0]

    def _count(
        self, members: "csr_array", floors: np.ndarray | None, least: float, discount: float
    ) -> tuple[Csr, "csr_array", np.ndarray]:
        documents, width, rows = self.documents, len(self.background), Csr.of(members)
        rarities = (self.settings.topic_odds / self.background).astype(np.float32)
        known_floors = np.full(width, least, np.float32) if floors is None else floors
        changes = np.zeros(members.nnz, np.float32)
        entries = np.concatenate(([0], np.cumsum(np.diff(documents.starts)[rows.columns])))[rows.starts]
        dilution = (
            self.settings.prior_documents * min(1.0, documents.height / _SMALL_CORPUS) * self.totals.mean()
        )

        def count(span: tuple[int, int]) -> Csr:
            first, last = span
            most = int(np.diff(entries[first : last + 1]).clip(max=width).sum()) + 1
            block, masses = Csr.allocate(last - first, most), np.zeros((width, 2), np.float32)
            topics, own = rows.between(first, last), changes[rows.starts[first] :]
            count_votes(topics, documents, rarities, known_floors, dilution, discount, masses, block, own)
            return block.trimmed()

        cuts = np.unique(
            [0, *np.searchsorted(entries, np.linspace(0, entries[-1], _BLOCKS)[:-1]), rows.height]
        )
        counted = Csr.stacked(list(self.workers.map(count, pairwise(cuts.tolist())))).matrix(width)
        by_word = Csr.of(counted.T.tocsr())
        kept, new_floors = Csr.allocate(width, 4 * counted.nnz + 1), np.empty(width, np.float32)
        prune_votes(by_word, rows.height, _TOPICS_A_WORD, least, new_floors, np.empty(256, np.int32), kept)
        changes /= self.totals[rows.columns]
        return kept.trimmed(), rows._replace(values=changes).matrix(documents.height), new_floors
