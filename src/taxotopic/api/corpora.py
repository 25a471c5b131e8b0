"""How any documents become shards."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection, Shard, cut_shards
from taxotopic.errors import InputError
from taxotopic.io import Reading, read_documents
from taxotopic.io.paths import expanded, is_file
from taxotopic.text import Analyser
from taxotopic.text.detection import main_language

if TYPE_CHECKING:
    import polars as pl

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


@dataclass
class Opened:
    """Documents whose language is settled. A pipe or an iterator cannot be read twice, so hand this on."""

    analyser: Analyser
    shards: Iterable[Shard]

    def collect(self, workers: Workers, near: Path | None = None) -> Collection:
        """Shards that can be read many times. Refuses new documents with no usable word."""
        if not isinstance(self.shards, Collection):
            self.shards = Collection.hold(self.shards, self.analyser, workers, near)
            self.shards.check_words()
        return self.shards


def open_documents(
    docs: Documents, language: str | None, reading: ReadingOptions, *, dates: bool = False
) -> Opened:
    """Begin to read documents in `language`, else in a corpus's own, else in that of their first shard."""
    if isinstance(docs, Opened):
        return docs
    _check_options(reading)
    if (analysed := _analysed(docs)) is not None:
        analysed.check_language(language)
        return Opened(analysed.analyser, analysed)
    batches = read_documents(docs, Reading(**reading), dates=dates)
    if language is None:
        language, batches = _detect_language(batches)
    analyser = Analyser.of(language)
    return Opened(analyser, cut_shards(batches, analyser))


def _detect_language(batches: Iterator["pl.DataFrame"]) -> tuple[str | None, Iterator["pl.DataFrame"]]:
    """The main language of the first shard, and the batches from their start again."""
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
    return None if first is None else main_language(first.text_column), from_the_start()


def stream(
    docs: Documents, analyser: Analyser, reading: ReadingOptions, *, dates: bool = False, first_row: int = 1
) -> Iterator[Shard]:
    """Any documents as shards, for one pass. New documents are analysed by the task that takes them."""
    _check_options(reading)
    if (analysed := _analysed(docs)) is not None:
        analysed.check_language(analyser.language)
        return iter(analysed)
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
    return open_documents(docs, language, reading, dates=dates).collect(workers, near)


def kept_schema(docs: Documents, reading: ReadingOptions) -> "pl.Schema | None":
    """The columns to carry along from a corpus. New documents are read with just those, and give None."""
    analysed = _analysed(docs)
    return None if analysed is None else analysed.kept_schema(Reading(**reading).kept)


def _analysed(docs: Documents) -> Collection | None:
    if isinstance(held := getattr(docs, "collection", docs), Collection):  # A Corpus has one.
        return held
    if isinstance(docs, list | tuple) and all(isinstance(path, os.PathLike) for path in docs):
        opened = [found for found in map(_analysed, docs) if found is not None]
        if opened and len(docs) > 1:
            raise InputError(
                "A corpus cannot be given beside other documents. Add them with `index --append`."
            )
        return opened[0] if opened else None
    if isinstance(docs, str | os.PathLike) and is_file(expanded(docs) / storage.MANIFEST):
        return Collection.open(expanded(docs))
    return None


def _check_options(reading: ReadingOptions) -> None:
    """A mistyped keyword lands here, and beside a corpus nothing else would look at it."""
    if unknown := reading.keys() - ReadingOptions.__optional_keys__:
        raise TypeError(f"There is no option {min(unknown)!r}. Check its spelling.")
