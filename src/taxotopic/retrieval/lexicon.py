"""Finding terms in shards, each of which numbers its own."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from taxotopic.corpus import Shard


class Lexicon:
    """The terms of several shards by their sorted 64-bit hashes, so that a query's are looked up only once.

    A dictionary would take more memory, and wait for several reads of it for each term.
    """

    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards = shards
        hashes = [_hashes(shard.terms) for shard in shards]
        self._hashes, columns = np.unique(np.concatenate(hashes), return_inverse=True)
        self._numbers = np.full((len(shards), len(self._hashes)), -1, np.int32)
        own_columns = np.split(columns, np.cumsum(list(map(len, hashes)))[:-1])
        for numbers, own in zip(self._numbers, own_columns, strict=True):
            numbers[own] = np.arange(len(own))
        self._last_found: tuple[list[str], np.ndarray] = [], self._numbers[:, :0]

    def __reduce__(self) -> tuple[type, tuple[Sequence[Shard]]]:
        """Another process hashes strings differently."""
        return Lexicon, (self._shards,)

    def find(self, shard: int, terms: list[str]) -> np.ndarray:
        """As `Shard.find`, for the shard of that number. A ranking asks each about one list, twice."""
        found = self._last_found
        if found[0] is not terms:
            wanted, columns = _hashes(terms), np.empty(len(terms), np.int64)
            order = wanted.argsort()  # Then each search starts where the last one ended.
            columns[order] = self._hashes[:-1].searchsorted(wanted[order])
            numbers = np.where(self._hashes[columns] == wanted, self._numbers.take(columns, axis=1), -1)
            found = self._last_found = terms, numbers
        return found[1][shard]


def _hashes(terms: list[str]) -> np.ndarray:
    return np.fromiter(map(hash, terms), np.int64, len(terms))


def find_once(shard: Shard, terms: list[str]) -> np.ndarray:
    """As `Shard.find`. For one task, reading through the shard's terms is quicker than indexing them."""
    wanted = dict(zip(terms, range(len(terms)), strict=True))
    places = np.fromiter(map(wanted.get, shard.terms, repeat(-1)), np.int32, len(shard.terms))
    numbers, found = np.full(len(terms), -1, np.int32), np.flatnonzero(places >= 0)
    numbers[places[found]] = found
    return numbers
