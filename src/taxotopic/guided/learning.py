"""One learning step: from each topic's weighted documents to its words' votes."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from taxotopic.guided.counting import count_votes, prune_votes
from taxotopic.guided.rows import Rows
from taxotopic.guided.settings import Settings
from taxotopic.workers import Workers

_BLOCKS = 8
_SMALL_CORPUS = 200  # Documents.


class Votes(NamedTuple):
    """`votes` is words × topics. `corrections` (documents × topics) take a document's own words out."""

    votes: Rows
    corrections: csr_array
    floors: np.ndarray


@dataclass(frozen=True)
class Learner:
    """Learns from fixed `documents`, whose words have the `background` probabilities."""

    documents: Rows
    background: np.ndarray
    settings: Settings
    workers: Workers

    @classmethod
    def of(cls, documents: Rows, width: int, settings: Settings, workers: Workers) -> "Learner":
        masses = np.bincount(documents.columns, documents.values, width) + 1e-9
        return cls(documents, masses / masses.sum(), settings, workers)

    def votes(self, members: csr_array, floors: np.ndarray | None) -> Votes:
        """Learn from `members` (topics × documents).

        The corrections are exact if `floors` is what this step returns, so pass the last step's.
        """
        return self._learn(members, floors, least=0.0, discount=0.0)

    def shared_votes(self, members: csr_array, strictness: float = 1.0) -> Votes:
        """Learn only words that several members use, and more often than the background does.

        In a small corpus most words occur once, so there one member is enough.
        """
        discount = strictness * self.documents.height / (self.documents.height + _SMALL_CORPUS)
        return self._learn(members, None, float(np.log1p(self.settings.topic_odds)), discount)

    def _learn(self, members: csr_array, floors: np.ndarray | None, least: float, discount: float) -> Votes:
        settings, documents, width, rows = (
            self.settings,
            self.documents,
            len(self.background),
            Rows.of(members),
        )
        rarities = (settings.topic_odds / self.background).astype(np.float32)
        known_floors = np.full(width, least, np.float32) if floors is None else floors
        corrections = np.zeros(members.nnz, np.float32)
        entries = np.concatenate(([0], np.cumsum(np.diff(documents.starts)[rows.columns])))[rows.starts]
        dilution = settings.background_documents * min(1.0, documents.height / _SMALL_CORPUS)

        def count(span: tuple[int, int]) -> Rows:
            first, last = span
            most = int(np.diff(entries[first : last + 1]).clip(max=width).sum()) + 1
            block, masses = Rows.allocate(last - first, most), np.zeros((width, 2), np.float32)
            topics, own = rows.between(first, last), corrections[rows.starts[first] :]
            count_votes(topics, documents, rarities, known_floors, dilution, discount, masses, block, own)
            return block.trimmed()

        cuts = np.unique([*np.searchsorted(entries, np.linspace(0, entries[-1], _BLOCKS)[:-1]), rows.height])
        counted = Rows.stacked(list(self.workers.map(count, pairwise(cuts.tolist())))).matrix(width)
        votes, new_floors = pruned(counted, settings.topics_per_word, least)
        by_member = rows._replace(values=corrections).matrix(documents.height)
        return Votes(votes, by_member.T.tocsr(), new_floors)


def pruned(votes: csr_array, most: int, least: float) -> tuple[Rows, np.ndarray]:
    """Turn topics × words into words × topics with few topics a word. Also returns each word's floor."""
    by_word = Rows.of(votes.T.tocsr())
    kept, floors = Rows.allocate(by_word.height, 4 * votes.nnz + 1), np.empty(by_word.height, np.float32)
    prune_votes(by_word, votes.shape[0], most, least, floors, np.empty(256, np.int32), kept)
    return kept.trimmed(), floors


def members_of(topics: np.ndarray, amounts: np.ndarray, is_kept: np.ndarray, topic_count: int) -> csr_array:
    """Topics × documents, from each document's row of `topics`, where -1 is none, and their `amounts`."""
    rows, places = np.nonzero((topics >= 0) & is_kept)
    entries = amounts[rows, places].astype(np.float32), (topics[rows, places], rows)
    return csr_array(entries, shape=(topic_count, len(topics)))


def best_in_rows(matrix: csr_array, most: int) -> csr_array:
    """Keep each row's `most` largest values, in descending order. Ties go to the lower column."""
    matrix = csr_array(matrix).sorted_indices()
    spans = zip(matrix.indptr[:-1].tolist(), matrix.indptr[1:].tolist(), strict=True)
    kept = [first + _largest(matrix.data[first:last], most) for first, last in spans]
    places, starts = np.concatenate(kept), np.cumsum([0, *map(len, kept)])
    return csr_array((matrix.data[places], matrix.indices[places], starts), shape=matrix.shape)


def _largest(values: np.ndarray, most: int) -> np.ndarray:
    least = np.partition(values, -most)[-most] if len(values) > most else -np.inf
    places = np.flatnonzero((values >= least) & (values > 0))
    return places[np.argsort(-values[places], kind="stable")[:most]]
