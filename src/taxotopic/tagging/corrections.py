"""The user's examples, remembered, so that a corrected text gets its correction whatever the words say."""

import hashlib
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic.tagging.calibrating import Posterior
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.tree import Tree
from taxotopic.text import Texts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ANY_TEXT = 0  # The text key of a correction from format 1, which knew only the words.


@dataclass(frozen=True)
class Corrections:
    """Hashes of each example's known words and of its text, and its topic. The texts are not kept.

    The sorted `word_keys` cost next to nothing for a whole batch, and spare most texts the other hash.
    """

    word_keys: np.ndarray
    text_keys: np.ndarray
    topics: np.ndarray

    @classmethod
    def of(cls, counts: Csr, texts: Texts, examples: "csr_array") -> Self:
        """`examples` is documents × topics. A text gets the topic that it was given most, unless that is a tie."""
        given = examples.tocoo()
        text_keys = np.array([_text_key(texts[row]) for row in given.row.tolist()], np.uint64)
        word_keys = word_set_keys(counts)[given.row] if given.nnz else text_keys
        keys = np.column_stack([word_keys, text_keys, given.col.astype(np.uint64)])
        pairs, votes = np.unique(keys, axis=0, return_counts=True)
        _, text_of = np.unique(pairs[:, 1], return_inverse=True)
        most = np.zeros(len(pairs), np.int64)
        np.maximum.at(most, text_of, votes)
        leads = votes == most[text_of]
        kept = pairs[leads & (np.bincount(text_of, leads)[text_of] == 1)]
        return cls(kept[:, 0].copy(), kept[:, 1].copy(), kept[:, 2].astype(np.int32))

    def applied(
        self, posterior: Posterior, batch: Batch, texts: Texts, tree: Tree, leaves_only: bool
    ) -> Posterior:
        """The posterior, changed in place so that each example is certain of its topic."""
        rows, topics = self._find(batch, texts)
        if len(rows):
            fits = tree.is_leaf[topics] | (not leaves_only)
            rows, is_first = rows[fits], np.arange(posterior.topics.shape[1]) == 0
            posterior.topics[rows] = np.where(is_first, topics[fits, None], -1)
            posterior.chances[rows], posterior.belongs[rows] = is_first, 1
        return posterior

    def _find(self, batch: Batch, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
        """The batch's rows that are examples, and their topics. `texts` are those of its shard."""
        found = []
        if len(self.topics):
            keys = word_set_keys(batch.counts)
            firsts, lasts = (np.searchsorted(self.word_keys, keys, side) for side in ("left", "right"))
            for row in np.flatnonzero(firsts < lasts).tolist():
                known, key = self.text_keys[firsts[row] : lasts[row]], _text_key(texts[batch.first + row])
                places = np.flatnonzero((known == key) | (known == ANY_TEXT))
                found += [(row, self.topics[firsts[row] + place]) for place in places[:1]]
        rows, topics = np.array(found, np.int64).reshape(-1, 2).T
        return rows, topics


def word_set_keys(counts: Csr) -> np.ndarray:
    """A 64-bit hash of each row's set of columns; zero for an empty row."""
    mixed = (counts.columns.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    running = np.zeros(len(mixed) + 1, np.uint64)
    np.cumsum(mixed ^ mixed >> np.uint64(29), out=running[1:])
    return np.diff(running[counts.starts])


def _text_key(text: str) -> np.uint64:
    """Case, spacing and punctuation do not make another text."""
    words = " ".join(re.findall(r"\w+", text.casefold()))
    return np.uint64(int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest()) or 1)
