"""The user's examples, remembered, so that a corrected text gets its correction whatever the words say."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic.corpus import Shard
from taxotopic.labels.cells import NONE
from taxotopic.labels.locating import text_key
from taxotopic.tagging.calibrating import Posterior
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.tree import Tree

if TYPE_CHECKING:
    from taxotopic.tagging.learning.sources import Sample

ANY_TEXT = 0  # The text key of a correction from format 1, which knew only the words.


@dataclass(frozen=True)
class Corrections:
    """An entry for each label of each example: hashes of its known words and of its text, which is not kept.

    `topics` may hold `NONE`. `votes` counts the label's rows, and is negative for a topic that is ruled out.
    The sorted `word_keys` cost next to nothing for a whole batch, and spare most texts the other hash.
    """

    word_keys: np.ndarray
    text_keys: np.ndarray
    topics: np.ndarray
    votes: np.ndarray

    @classmethod
    def of(cls, counts: Csr, sample: "Sample") -> Self:
        """`counts` has the words of the sample's documents."""
        given, nones = (sample.examples - sample.ruled_out).tocoo(), np.flatnonzero(sample.is_none)
        rows = np.append(given.row, nones)
        topics = np.append(given.col, np.full(len(nones), NONE)).astype(np.int32)
        votes = np.append(given.data, np.ones(len(nones))).astype(np.int32)
        text_keys = np.array([text_key(sample.shard.texts[row]) for row in rows.tolist()], np.uint64)
        word_keys = word_set_keys(counts)[rows] if len(rows) else text_keys
        order = np.lexsort((topics, text_keys, word_keys))
        return cls(word_keys[order], text_keys[order], topics[order], votes[order])

    def find(self, batch: Batch, shard: Shard) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each row of the batch that taught the model, with its topics and votes."""
        if not len(self.topics):
            return
        keys = word_set_keys(batch.counts)
        firsts, lasts = (np.searchsorted(self.word_keys, keys, side) for side in ("left", "right"))
        for row in np.flatnonzero(firsts < lasts).tolist():
            known, key = (
                self.text_keys[firsts[row] : lasts[row]],
                np.uint64(text_key(shard.texts[batch.first + row])),
            )
            if len(places := firsts[row] + np.flatnonzero((known == key) | (known == ANY_TEXT))):
                yield row, self.topics[places], self.votes[places]

    def applied(
        self,
        posterior: Posterior,
        batch: Batch,
        shard: Shard,
        tree: Tree,
        leaves_only: bool,
        multi: bool = False,
    ) -> Posterior:
        """The posterior, changed in place so that each example is certain of what it was told.

        With `multi`, each chance is a topic's own probability, and an example gets all its topics.
        """
        for row, topics, votes in self.find(batch, shard):
            is_given = (votes > 0) & (topics != NONE) & (tree.is_leaf[topics] | (not leaves_only))
            if is_given.any():
                _give(posterior, row, topics[is_given], votes[is_given], multi)
                continue
            if (votes < 0).any():
                _rule_out(posterior, row, topics[votes < 0], tree, multi)
            if NONE in topics:
                posterior.belongs[row] = 0
        return posterior


def _give(posterior: Posterior, row: int, topics: np.ndarray, votes: np.ndarray, multi: bool) -> None:
    """The topic with most votes comes first, and of equals, the one that the model finds likeliest."""
    chances = (posterior.topics[row] == topics[:, None]) @ posterior.chances[row]
    tags = topics[np.lexsort((-chances, -votes))][: posterior.topics.shape[1] if multi else 1]
    posterior.topics[row], posterior.chances[row], posterior.belongs[row] = -1, 0, 1
    posterior.topics[row, : len(tags)], posterior.chances[row, : len(tags)] = tags, 1


def _rule_out(posterior: Posterior, row: int, excluded: np.ndarray, tree: Tree, multi: bool) -> None:
    """Bayes's rule, given that the document has none of these topics, nor one below them."""
    topics, chances, belongs = posterior.topics[row], posterior.chances[row], float(posterior.belongs[row])
    is_out = ((excluded[:, None] <= topics) & (topics < tree.ends[excluded, None])).any(axis=0)
    topics[is_out], chances[is_out] = -1, 0
    if not multi:
        left = float(chances.sum())
        chances /= left or 1
        posterior.belongs[row] = left and belongs * left / (belongs * left + 1 - belongs)
    order = np.argsort(topics < 0, kind="stable")
    for column in (topics, chances, posterior.titled[row]):
        column[:] = column[order]


def word_set_keys(counts: Csr) -> np.ndarray:
    """A 64-bit hash of each row's set of columns; zero for an empty row."""
    mixed = (counts.columns.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    running = np.zeros(len(mixed) + 1, np.uint64)
    np.cumsum(mixed ^ mixed >> np.uint64(29), out=running[1:])
    return np.diff(running[counts.starts])
