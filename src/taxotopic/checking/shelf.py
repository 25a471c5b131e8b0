"""The documents under review, by position and by id, and the part of them that is kept for measuring."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from taxotopic.corpus import Collection, Shard
from taxotopic.corpus.shard import StoredShard
from taxotopic.errors import InputError
from taxotopic.io.files import quoted
from taxotopic.labels.locating import text_key
from taxotopic.models import sheets

MOST_SAMPLED = 1000  # Enough for ±3 points.


class Shelf:
    """`sample` has the ids that `review --for measuring` draws, in its order: up to half of the documents.

    They are set aside from the start, with their copies. If teaching could take the hard ones first,
    the rest would flatter the model.
    """

    def __init__(self, corpus: Collection, sample: list[str], seed: int) -> None:
        self.corpus, self.sample, self.seed = corpus, sample, seed
        self.firsts = np.cumsum([0, *map(len, corpus.shards)])
        self._known: dict[str, int] = {}
        self.sampled = np.sort(np.fromiter(self.positions(sample).values(), np.int64))
        self.reserved = {text_key(self.text(position)) for position in self.sampled.tolist()}

    @classmethod
    def of(cls, corpus: Collection, seed: int) -> "Shelf":
        size = min(MOST_SAMPLED, -(-len(corpus) // 2))
        return cls(corpus, sheets.random_sample(corpus, size, seed)["id"].to_list(), seed)

    def __len__(self) -> int:
        return int(self.firsts[-1])

    def __reduce__(self) -> tuple[type, tuple[Collection, list[str], int]]:
        """For a refit: only the texts, or the paths of those that are on disk."""
        shards = [
            shard
            if isinstance(shard, StoredShard)
            else Shard(shard.rows.with_columns(shard.text_column), shard.analyser)
            for shard in self.corpus.shards
        ]
        return Shelf, (Collection(self.corpus.analyser, shards), self.sample, self.seed)

    def positions(self, names: Iterable[str]) -> dict[str, int]:
        """Of those ids that a document has."""
        wanted = list(names)
        if new := [name for name in wanted if name not in self._known]:
            sought = pl.Series(new, dtype=pl.String).implode()
            for first, shard in zip(self.firsts.tolist(), self.corpus.shards, strict=False):
                rows = shard.rows["id"].is_in(sought).arg_true()
                self._known.update(zip(shard.rows["id"].gather(rows), rows.cast(int) + first, strict=True))
        return {name: self._known[name] for name in wanted if name in self._known}

    def text_of(self, name: str) -> str:
        if not (found := self.positions([name])):
            raise InputError(f"No document has the id {quoted(name)}. Reload the page.")
        return self.text(found[name])

    def text(self, position: int) -> str:
        shard, row = self._place(position)
        return shard.texts[row]

    def name(self, position: int) -> str:
        shard, row = self._place(position)
        return str(shard.rows["id"][row])

    def _place(self, position: int) -> tuple[Shard, int]:
        number = int(self.firsts.searchsorted(position, "right")) - 1
        return self.corpus.shards[number], position - int(self.firsts[number])
