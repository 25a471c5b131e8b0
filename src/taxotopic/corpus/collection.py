"""A whole corpus: cutting documents into shards, holding them, and storing them."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import methodcaller
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.series import byte_sizes
from taxotopic._runtime.workers import Workers
from taxotopic.corpus.shard import Shard, StoredShard
from taxotopic.errors import InputError, log
from taxotopic.io.columns import KEPT, column_key
from taxotopic.io.keeping import check_kept, common_schema
from taxotopic.text import Analyser

# A shard ends with the document that reaches either bound, so its limits depend on the documents alone.
SHARD_BYTES = 24 << 20
SHARD_DOCUMENTS = 1 << 17
SHARDS_IN_MEMORY = 6


def cut_shards(batches: Iterable[pl.DataFrame], analyser: Analyser) -> Iterator[Shard]:
    """Regroup batches of documents into shards, which are not yet analysed."""
    held: list[pl.DataFrame] = []
    held_bytes = held_rows = 0
    for batch in batches:
        sizes = byte_sizes(batch["text"])
        while len(batch):
            ends = held_bytes + sizes.cumsum(dtype=np.int64)
            wanted = min(int(ends.searchsorted(SHARD_BYTES)) + 1, SHARD_DOCUMENTS - held_rows)
            if wanted > len(batch):
                held.append(batch)
                held_bytes, held_rows = int(ends[-1]), held_rows + len(batch)
                break
            yield Shard(pl.concat([*held, batch[:wanted]], how="diagonal"), analyser)
            held, held_bytes, held_rows, batch, sizes = [], 0, 0, batch[wanted:], sizes[wanted:]
    if held:
        yield Shard(pl.concat(held, how="diagonal"), analyser)


def numbered_shards(shards: Iterable[Shard]) -> Iterator[tuple[int, Shard]]:
    """Each with the position of its first document."""
    first = 0
    for shard in shards:
        yield first, shard
        first += len(shard)


@dataclass(frozen=True)
class Collection:
    """Shards in order, all from one analyser, that can be read many times.

    Iterating gives shards that forget what they load, so a pass needs memory for a few shards only.
    Those in `shards` keep it, which suits repeated searches.
    """

    analyser: Analyser
    shards: Sequence[Shard]
    _spill: tempfile.TemporaryDirectory[str] | None = field(default=None, repr=False, compare=False)
    analyser_version: str | None = None  # Of a stored corpus, if it says which version made its terms.

    def __iter__(self) -> Iterator[Shard]:
        return (shard.released() for shard in self.shards)

    def __len__(self) -> int:
        return sum(map(len, self.shards))

    @classmethod
    def open(cls, folder: storage.PathLike) -> Self:
        settings, parts = storage.read_manifest(folder, "corpus")
        parts = [storage.Part(part.folder.absolute()) for part in parts]  # They are read later.
        analyser = Analyser(settings["language"])
        shards = [StoredShard(*pair, analyser) for pair in zip(parts, settings["sizes"], strict=True)]
        return cls(analyser, shards, analyser_version=settings.get("analyser"))

    @classmethod
    def hold(
        cls, shards: Iterable[Shard], analyser: Analyser, workers: Workers, near: Path | None = None
    ) -> Self:
        """Analyse `shards` into memory or, if they are many, into a temporary folder.

        That folder is made in `near`, or in the system's usual place, and lasts as long as the result.
        A cluster's workers must reach it, so for them the usual place is the working directory.
        """
        remaining = iter(shards)
        first = list(islice(remaining, SHARDS_IN_MEMORY + 1))
        if len(first) <= SHARDS_IN_MEMORY:
            return cls(analyser, list(workers.map(_analysed, first)))
        near = near or (Path.cwd() if workers.cluster else None)
        spill = tempfile.TemporaryDirectory(prefix=".taxotopic-", dir=near)
        drained = (first.pop(0) for _ in range(len(first)))  # So that each is freed once it is stored.
        try:
            return cls(analyser, [*_stored(chain(drained, remaining), Path(spill.name), workers)], spill)
        except BaseException:
            spill.cleanup()
            raise

    @classmethod
    def write(cls, shards: Iterable[Shard], earlier: "Collection", folder: Path, workers: Workers) -> Self:
        """Make `folder` hold the `earlier` shards, which are there already, and then `shards`.

        The caller holds the folder with `storage.writing`.
        """
        added: list[StoredShard] = []
        for shard in _stored(shards, folder, workers):
            for written in added[-2:]:
                _drop_cached(written.part.folder)
            added.append(shard)
        if earlier.shards and added:
            _refuse_known_ids(earlier, added, folder)
            _refuse_second_copy(earlier, added, folder)
        version = earlier.analyser.version
        if earlier.shards and earlier.analyser_version != version:
            log.info(f"{folder} was indexed by another version, so its documents are analysed again.")
            earlier = cls(earlier.analyser, [*_stored(earlier, folder, workers)])
        stored = [shard for shard in (*earlier.shards, *added) if isinstance(shard, StoredShard)]
        cls(earlier.analyser, stored).check_words()
        settings = {
            "language": earlier.analyser.language,
            "analyser": version,
            "sizes": [len(shard) for shard in stored],
        }
        storage.commit(folder, "corpus", settings, [shard.part.folder.name for shard in stored])
        return cls(earlier.analyser, stored)

    def check_language(self, language: str | None) -> None:
        if language is not None and Analyser.of(language) != self.analyser:
            raise InputError(
                f"The corpus was indexed as {self.analyser.language!r}, but this needs {language!r}. "
                f"Index the documents again with --language {language}."
            )

    def kept_schema(self, names: Sequence[str]) -> pl.Schema:
        """One type for each of these kept columns, or for all. Shards that were appended may differ."""
        schema = common_schema((shard.table, False) for shard in self)
        spelt = {
            KEPT + name: key for name in names for key in schema if column_key(key) == column_key(KEPT + name)
        }
        check_kept(names, spelt, "A corpus has only those that `index` was told to --keep.")
        return pl.Schema({key: schema[key] for key in spelt.values()}) if names else schema

    def check_words(self) -> None:
        """Refuse a corpus that has nothing to work with."""
        if not self.shards:
            raise InputError("There are no documents. Check that the input has rows below its header.")
        if not any(shard.is_content.any() for shard in self):
            raise InputError(
                f"No usable words: all {len(self):,} documents are empty or hold only stop words. "
                "Check that --text names the column with the text."
            )


def _analysed(shard: Shard) -> Shard:
    _ = shard.analysis
    return shard


def _stored(shards: Iterable[Shard], folder: Path, workers: Workers) -> Iterator[StoredShard]:
    stored = workers.map_shards(methodcaller("store", folder.absolute()), shards)
    return workers.progress(stored, "Indexing", size=len)


def _drop_cached(folder: Path) -> None:
    """Free the system's cache of what is on the disk by now. Reusing memory is quicker than taking more."""
    for path in folder.iterdir() if hasattr(os, "posix_fadvise") else ():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _refuse_known_ids(earlier: Collection, added: Sequence[StoredShard], folder: Path) -> None:
    new_hashes = np.sort(np.concatenate([shard.released().rows["id"].hash().to_numpy() for shard in added]))
    for shard in earlier:
        hashes = shard.rows["id"].hash().to_numpy()
        same_hash = new_hashes[np.searchsorted(new_hashes, hashes).clip(max=len(new_hashes) - 1)] == hashes
        for known in shard.rows["id"].filter(same_hash):
            if any(known in new.released().rows["id"] for new in added):
                raise InputError(
                    f"{folder} already holds the id {known!r}, so nothing was added. "
                    "Append only new documents, or index them all again without --append."
                )


def _refuse_second_copy(earlier: Collection, added: Sequence[StoredShard], folder: Path) -> None:
    """Rows without ids are numbered on, so only its content shows that an input was added before."""
    if added[0].released().rows["id"][0] != str(len(earlier) + 1):
        return
    known = {shard.text_checksums: shard for shard in earlier if isinstance(shard, StoredShard)}
    for shard in added:
        twin = known.get(shard.text_checksums)
        if twin and _dates_and_texts(twin).equals(_dates_and_texts(shard)):
            raise InputError(
                f"{folder} already holds these documents, with the same texts in the same order, so nothing "
                "was added. Append only new documents, or give them ids of their own."
            )


def _dates_and_texts(shard: StoredShard) -> pl.DataFrame:
    shard = shard.released()
    return shard.rows.with_columns(shard.text_column).drop("id")
