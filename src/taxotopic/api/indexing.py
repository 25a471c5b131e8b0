"""`Corpus` and `index`: documents that are analysed once and used many times."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import Documents, ReadingOptions, collect, open_documents, stream
from taxotopic.corpus import Collection, Shard
from taxotopic.errors import log
from taxotopic.io.columns import column_key

if TYPE_CHECKING:
    import polars as pl

    from taxotopic.retrieval.feedback import Searcher


class Corpus:
    """Documents that are analysed once and used many times. It is accepted wherever documents are."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection

    def __len__(self) -> int:
        return len(self.collection)

    def __repr__(self) -> str:
        return f"Corpus({len(self):,} documents, language={self.language!r})"

    @property
    def language(self) -> str:
        return self.collection.analyser.language

    @classmethod
    def read(
        cls,
        docs: Documents,
        *,
        language: str | None = None,
        threads: int | None = None,
        quiet: bool = False,
        **reading: Unpack[ReadingOptions],
    ) -> "Corpus":
        """Analyse documents, or open a corpus that `index` wrote."""
        with Workers(threads, quiet=quiet) as workers:
            return cls(collect(docs, language, reading, workers, dates=True))

    def search(self, query: str | Sequence[str] | None = None, **options: Any) -> "pl.DataFrame":
        """As `taxotopic.search`, with its options. Later searches reuse what the first has prepared."""
        from taxotopic.api.searching import search

        return search(self, query, **options)

    @cached_property
    def _searcher(self) -> "Searcher":
        from taxotopic.retrieval.feedback import Searcher

        return Searcher(self.collection)


def index(
    docs: Documents,
    output: storage.PathLike,
    *,
    append: bool = False,
    language: str | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Corpus:
    """Analyse documents into the folder `output`. Run it again after a kill, and it resumes.

    With `append`, they join the documents that are there, whose ids they must not repeat and whose kept
    columns they keep too.
    """
    with storage.writing(output, "corpus") as folder, Workers(threads, cluster, quiet) as workers:
        if append and storage.kind_of(folder) is not None:
            earlier = Collection.open(folder)
            earlier.check_language(language)
            shards = _appended(docs, earlier, reading)
        else:
            opened = open_documents(docs, language, reading, dates=True)
            earlier, shards = Collection(opened.analyser, []), iter(opened.shards)
        collection = Collection.write(shards, earlier, folder, workers)
    log.info(f"Indexed {len(collection) - len(earlier):,} documents; {output} holds {len(collection):,}.")
    return Corpus(collection)


def _appended(docs: Documents, earlier: Collection, reading: ReadingOptions) -> Iterator[Shard]:
    """Unless told which columns to keep, they keep those of the last shard, as far as they have them."""
    last = earlier.shards[-1].released().kept_as(None) if earlier.shards else []
    kept = {column_key(column.name): column.name for column in last}
    follows = bool(kept) and not (reading.get("keep") or reading.get("keep_all"))
    if follows:
        reading = reading | {"keep_all": True}

    def narrowed(shard: Shard) -> Shard:
        own = (column for column in shard.kept_as(None) if column_key(column.name) in kept)
        columns = [shard.text_column, *(column.alias(kept[column_key(column.name)]) for column in own)]
        return Shard(shard.rows.hstack(columns), shard.analyser)

    shards = stream(docs, earlier.analyser, reading, dates=True, first_row=len(earlier) + 1)
    return map(narrowed, shards) if follows else shards
