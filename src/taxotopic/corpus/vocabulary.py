"""The terms that a model knows. Stop words, pruning and the bound on size apply here, not in shards."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import TYPE_CHECKING, Self

import numpy as np

from taxotopic._runtime import storage
from taxotopic.corpus.shard import Shard

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Vocabulary:
    """`terms` in a fixed order, and the `words` that users see for them."""

    def __init__(self, terms: list[str], words: list[str]) -> None:
        self.terms = terms
        self.words = words
        self._columns = dict(zip(terms, range(len(terms)), strict=True))

    def __len__(self) -> int:
        return len(self.terms)

    @classmethod
    def of(
        cls,
        shard: Shard,
        *,
        least_documents: int,
        most_terms: int,
        largest_share: float = 1.0,
        keep: Iterable[str] = (),
    ) -> Self:
        """The shard's commonest content terms, commonest first.

        A term must be in `least_documents`, and in at most `largest_share` of them all. Terms in
        `keep` that occur at all are spared every rule.
        """
        frequencies = shard.document_frequencies
        wanted = (
            shard.is_content & (frequencies >= least_documents) & (frequencies <= largest_share * len(shard))
        )
        by_frequency = np.argsort(-frequencies, kind="stable")
        wanted[by_frequency[wanted[by_frequency]][most_terms:]] = False
        if spared := set(keep):
            wanted |= np.fromiter(map(spared.__contains__, shard.terms), bool, len(wanted))
        chosen = by_frequency[wanted[by_frequency]].tolist()
        terms, words = shard.terms, shard.analysis.words
        return cls([terms[term] for term in chosen], [words[term] for term in chosen])

    def find(self, terms: Iterable[str]) -> np.ndarray:
        """The column of each term, or -1."""
        return np.fromiter(map(self._columns.get, terms, repeat(-1)), np.int32)

    def counts(self, shard: Shard, rows: np.ndarray | None = None) -> "csr_array":
        """The shard's documents × these terms."""
        known, columns = shard.last_mapping
        if known is not self:  # Each search asks again, and mapping looks up every term of the shard.
            _, columns = shard.last_mapping = self, self.find(shard.terms)
        return shard.counts(columns, len(self), rows)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"terms": storage.pack_strings(self.terms), "words": storage.pack_strings(self.words)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(storage.unpack_strings(arrays["terms"]), storage.unpack_strings(arrays["words"]))
