"""`Corpus` and `index`, and how any documents become shards."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection, Shard, cut_shards
from taxotopic.errors import InputError, log
from taxotopic.io import Reading, read_documents
from taxotopic.text import Analyser
from taxotopic.text.detection import main_language

if TYPE_CHECKING:
    import polars as pl

    from taxotopic.retrieval.feedback import Searcher

# Paths of files or folders, a list of texts, a Polars, pandas or Arrow table, or a Corpus.
Documents = Any


class ReadingOptions(TypedDict, total=False):
    """How to read documents. Every function that takes documents takes these too."""

    id: str | None
    text: str | Sequence[str] | None
    date: str | None
    date_format: str | None
    encoding: str | None
    keep: str | Sequence[str] | None
    keep_all: bool


@dataclass(frozen=True)
class _Begun:
    """Documents whose reading has begun, since a pipe or an iterator cannot be read twice."""

    batches: Iterator["pl.DataFrame"]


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

    With `append`, they join the documents that are there, whose ids they must not repeat.
    """
    with storage.writing(output, "corpus") as folder, Workers(threads, cluster, quiet) as workers:
        appending = append and storage.kind_of(folder) is not None
        if appending:
            earlier = Collection.open(folder)
            _check_language(earlier, language)
        else:
            docs, analyser = with_analyser(docs, language, reading, dates=True)
            earlier = Collection(analyser, [])
        shards = stream(docs, earlier.analyser, reading, dates=True, first_row=len(earlier) + 1)
        collection = Collection.write(shards, earlier, folder, workers)
    log.info(f"Indexed {len(collection) - len(earlier):,} documents; {output} holds {len(collection):,}.")
    return Corpus(collection)


def with_analyser(
    docs: Documents | None, language: str | None, reading: ReadingOptions, *, dates: bool = False
) -> tuple[Documents, Analyser]:
    """The documents, and the analyser of `language`, else a corpus's own, else that of their main language.

    Finding the language reads the first shard. So hand the documents that are returned, not those that
    were given, to `stream` or `collect`, once, with the same `reading` and `dates`.
    """
    _check_options(reading)
    if docs is None or language is not None:
        return docs, Analyser.of(language)
    if (analysed := _analysed(docs)) is not None:
        return docs, analysed.analyser
    batches = read_documents(docs, Reading(**reading), dates=dates)
    seen: list[pl.DataFrame] = []

    def remembered() -> Iterator["pl.DataFrame"]:
        for batch in batches:
            seen.append(batch)
            yield batch

    def from_the_start() -> Iterator["pl.DataFrame"]:
        while seen:
            yield seen.pop(0)
        yield from batches

    # A shard's limits depend on the documents alone, where those of a batch depend on the file's format.
    first = next(cut_shards(remembered(), Analyser()), None)
    found = None if first is None else main_language(first.text_column)
    return _Begun(from_the_start()), Analyser.of(found)


def stream(
    docs: Documents, analyser: Analyser, reading: ReadingOptions, *, dates: bool = False, first_row: int = 1
) -> Iterator[Shard]:
    """Any documents as shards, for one pass. New documents are analysed by the task that takes them."""
    _check_options(reading)
    if (analysed := _analysed(docs)) is not None:
        _check_language(analysed, analyser.language)
        return iter(analysed)
    if isinstance(docs, _Begun):
        return cut_shards(docs.batches, analyser)
    return cut_shards(read_documents(docs, Reading(**reading), dates=dates, first_row=first_row), analyser)


def collect(
    docs: Documents,
    language: str | None,
    reading: ReadingOptions,
    workers: Workers,
    *,
    dates: bool = False,
    near: Path | None = None,
) -> Collection:
    """Any documents as shards that can be read many times. Refuses those with no usable word."""
    _check_options(reading)
    collection = _analysed(docs)
    if collection is None:
        docs, analyser = with_analyser(docs, language, reading, dates=dates)
        collection = Collection.hold(stream(docs, analyser, reading, dates=dates), analyser, workers, near)
        collection.check_words()
    _check_language(collection, language)
    return collection


def kept_schema(docs: Documents, reading: ReadingOptions) -> "pl.Schema | None":
    """The columns to carry along from a corpus. New documents are read with just those, and give None."""
    analysed = _analysed(docs)
    return None if analysed is None else analysed.kept_schema(Reading(**reading).kept)


def _analysed(docs: Documents) -> Collection | None:
    if isinstance(docs, Corpus):
        return docs.collection
    if isinstance(docs, list | tuple) and all(isinstance(path, os.PathLike) for path in docs):
        opened = [found for found in map(_analysed, docs) if found is not None]
        if opened and len(docs) > 1:
            raise InputError(
                "A corpus cannot be given beside other documents. Add them with `index --append`."
            )
        return opened[0] if opened else None
    if isinstance(docs, str | os.PathLike) and os.path.isfile(Path(docs) / storage.MANIFEST):  # noqa: PTH113
        return Collection.open(docs)  # Unlike Path.is_file, the test above is calm about overlong names.
    return None


def _check_options(reading: ReadingOptions) -> None:
    """A mistyped keyword lands here, and beside a corpus nothing else would look at it."""
    if unknown := reading.keys() - ReadingOptions.__optional_keys__:
        raise TypeError(f"There is no option {min(unknown)!r}. Check its spelling.")


def _check_language(collection: Collection, language: str | None) -> None:
    if language is not None and Analyser.of(language) != collection.analyser:
        raise InputError(
            f"The corpus was indexed as {collection.analyser.language!r}, but this needs {language!r}. "
            f"Index the documents again with --language {language}."
        )
