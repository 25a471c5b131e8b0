"""Documents from any source, as batches of id, text and date."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, islice
from typing import Any

import polars as pl

from taxotopic.errors import InputError, log
from taxotopic.io import columns as table
from taxotopic.io.choosing import TEXT_NAMES, document_columns, review
from taxotopic.io.columns import KEPT, Columns, Sample, as_text
from taxotopic.io.dates import TIME, DateColumn
from taxotopic.io.files import File, find_file, naming, quoted, too_long
from taxotopic.io.ids import UniqueIds
from taxotopic.io.keeping import check_kept, common_schema, conformed, with_kept
from taxotopic.io.limits import LIMITS
from taxotopic.io.ownership import is_result
from taxotopic.io.paths import are_paths
from taxotopic.io.sources import format_of, is_table, read_file, read_memory
from taxotopic.io.subheaders import count_subheaders
from taxotopic.io.texts import PAGE_SUFFIXES, TEXT_SUFFIXES, list_folder, read_lines, read_texts

_IN_MEMORY = "The table"


@dataclass(frozen=True)
class Reading:
    """How to read documents. Without these, columns named id, title, text and date are used."""

    id: str | None = None
    text: str | Sequence[str] | None = None
    date: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    keep: str | Sequence[str] | None = None
    keep_all: bool = False

    @property
    def kept(self) -> list[str]:
        return _listed(self.keep)

    @property
    def texts(self) -> list[str]:
        return _listed(self.text)


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


@dataclass(frozen=True)
class _Source:
    name: str
    frames: Callable[[Columns], Iterable[pl.DataFrame]]
    even: bool = True  # False for JSON Lines, where a key may first appear far down the file.
    is_written: bool = False  # Whether all values come as text, as from a CSV file.


def read_documents(
    source: Any, reading: Reading | None = None, *, dates: bool = False, first_row: int = 1
) -> Iterator[pl.DataFrame]:
    """Batches with `id` and `text`, and with `date` if `dates` is set and the source has any.

    Rows without an id column are numbered from `first_row`.
    """
    reading = reading or Reading()
    if isinstance(source, str | os.PathLike):
        return _read(partial(_files, [source], reading), reading, dates, first_row)
    if not is_table(source):
        if not isinstance(source, Iterable) or isinstance(source, bytes):
            raise InputError(f"{quoted(source)} holds no documents. Give a path, a table or a list of texts.")
        items = iter(source.to_pylist() if hasattr(source, "to_pylist") else source)
        head = list(islice(items, 1))
        if head and isinstance(head[0], tuple):
            raise InputError('The list holds tuples. Give texts, or dicts such as {"id": ..., "text": ...}.')
        if head and is_table(head[0]) and not isinstance(head[0], Mapping):
            tables = [_in_memory(f"Table {place}", each) for place, each in enumerate(chain(head, items), 1)]
            return _read(lambda _: tables, reading, dates, first_row)
        if head and isinstance(head[0], Mapping):
            source = [*head, *items]
        else:
            if are_paths(head, items):
                return _read(partial(_files, head, reading), reading, dates, first_row)
            check_kept(reading.kept, (), "Give a table, not a list of texts.")
            return _read_texts(chain(head, items), first_row)
    return _read(lambda _: [_in_memory(_IN_MEMORY, source)], reading, dates, first_row)


def _in_memory(name: str, source: Any) -> _Source:
    return _Source(name, lambda columns: [read_memory(source, columns)])


def _read_texts(items: Iterator[Any], row: int) -> Iterator[pl.DataFrame]:
    """Kept apart from tables, since one text at a time must cost next to nothing."""
    while True:
        texts, size = [], 0
        for item in items:
            texts.append(item)
            length = len(item) if isinstance(item, str) else 0
            if (
                length * 4 > LIMITS.document_bytes
                and len(item.encode(errors="replace")) > LIMITS.document_bytes
            ):
                raise too_long(f"Text {row + len(texts) - 1:,}")
            size += length
            if size > LIMITS.batch_bytes or len(texts) == LIMITS.batch_rows:
                break
        if not texts:
            return
        with naming("The list of texts"):
            column = as_text(table.python_column("text", texts))
        numbers = range(row, row + len(texts))  # Polars is quicker for many, but slow to start.
        ids = (
            pl.Series("id", numbers).cast(pl.String)
            if len(texts) > 1000
            else pl.Series("id", [*map(str, numbers)])
        )
        if column.has_nulls():  # `fill_null` needs Polars' threads, which a forked child lacks.
            column = pl.Series("text", [text or "" for text in column.to_list()], pl.String)
        yield pl.DataFrame([ids, column])
        row += len(texts)


def _read(
    find: Callable[[ExitStack], list[_Source]], reading: Reading, dates: bool, row: int
) -> Iterator[pl.DataFrame]:
    columns = document_columns(reading.texts, reading.id, reading.date, dates)
    with ExitStack() as stack:
        sources = find(stack)
        kept = pl.Schema()
        if reading.keep or reading.keep_all:
            columns = with_kept(columns, reading.kept, reading.keep_all)
            kept = common_schema(_kept_tables(sources, columns, reading))
        date_column, unique, said = DateColumn(reading.date_format, tuple), UniqueIds(stack), set[str]()
        # Every batch has the same columns, also when only some of the files have dates.
        uneven = len(sources) > 1 or not sources[0].even
        dated = dates and uneven and any(_has_dates(source, columns) for source in sources)
        for source in sources:
            place = 1
            date_column.start_file(partial(_dates_of, source, columns))
            for frame in _named_frames(source, columns, dates, said):
                with naming(source.name):
                    own, frame = conformed(frame, kept, len(frame)), frame.drop(kept, strict=False)
                    batch = pl.DataFrame([_ids(frame, row, place), joined_text(frame, place), *own])
                    if dated := dated or "date" in frame:
                        written = frame.get_column("date", default=pl.Series(dtype=TIME).clear(len(batch)))
                        batch = batch.with_columns(date_column.read(written, place))
                if "id" in frame or uneven:
                    unique.add(batch["id"], source.name, place)
                yield from _bounded(batch)
                row, place = row + len(batch), place + len(batch)
            if place == 1 and source.name != _IN_MEMORY:
                log.warning("%s has no rows.", source.name)
        unique.check()
        date_column.report()


def _kept_tables(
    sources: list[_Source], columns: Columns, reading: Reading
) -> Iterator[tuple[pl.DataFrame, bool]]:
    """A pass of its own, since a column's type must hold for all rows before the first is written."""
    samples: list[Sample] = []
    found: set[str] = set()
    for source in sources:
        with naming(source.name):
            for frame in source.frames(replace(columns, on_sample=samples.append)):
                found.update(frame.columns)
                del samples[1:]
                yield frame, source.is_written
    names = ", ".join(map(quoted, samples[0].header[:20])) if samples else "none"
    check_kept(reading.kept * (not reading.keep_all), found, f"Their columns are: {names}.")


def _named_frames(source: _Source, columns: Columns, dates: bool, said: set[str]) -> Iterator[pl.DataFrame]:
    samples: list[Sample] = []
    with naming(source.name):
        frames = source.frames(replace(columns, on_sample=samples.append))
        for number, frame in enumerate(filter(len, frames)):
            if samples:  # Files and lines of plain text have no columns.
                sample = samples.pop()
                samples.clear()
                read = {role: place for role, place in sample.places.items() if not role.startswith(KEPT)}
                sample = replace(sample, places=read)
                if skipped := number == 0 and count_subheaders(sample):
                    frame, sample = frame[skipped:], sample.below(skipped)
                    log.warning(
                        f"{source.name}: the header goes on for {skipped} more row{'s' * (skipped > 1)}, "
                        "so the documents start below that."
                    )
                review(sample, source.name, dates=dates, said=said)
            if len(filled := _identified(frame) if "id" in frame else frame):
                yield filled


def _dates_of(source: _Source, columns: Columns) -> Iterator[pl.Series]:
    return (frame["date"] for frame in source.frames(columns) if "date" in frame)


def _identified(frame: pl.DataFrame) -> pl.DataFrame:
    """With its ids as plain text, and without the empty rows that outlast `pandas.read_csv`."""
    ids = _stripped(frame["id"])
    frame, blank = frame.with_columns(ids), ids == ""
    if not blank.any():
        return frame
    for column in frame.drop("id", "date", strict=False):
        blank &= column.name.startswith(KEPT) or _stripped(column) == ""
    return frame.filter(~blank)


def _stripped(column: pl.Series) -> pl.Series:
    return as_text(column).str.strip_chars().fill_null("")


def _has_dates(source: _Source, columns: Columns) -> bool:
    with naming(source.name):
        frames = islice(source.frames(columns), 1 if source.even else None)
        return any("date" in frame for frame in frames)


def _files(paths: Sequence[Any], reading: Reading, stack: ExitStack) -> list[_Source]:
    found = [find_file(path, reading.encoding, stack) for path in paths]
    if len(found) == 1 and found[0].path.is_file() and found[0].suffix not in PAGE_SUFFIXES:
        return [_table_source(found[0], reading)]
    results = {file for file in found if is_result(file.path)}
    if len(results) < len(set(found)):  # A pattern such as *.csv matches last week's result too.
        for file in sorted(results, key=lambda file: file.name):
            file.note("it is a result of taxotopic, and is not read beside other files.", logging.WARNING)
        found = [file for file in found if file not in results]
    files = [
        file
        for each in found
        for file in (list_folder(each, prefixed=len(paths) > 1) if each.path.is_dir() else [each])
    ]
    if not files:
        raise InputError("The folders hold only results of taxotopic. To read one, name the file.")
    sources = []
    for are_texts, group in groupby(files, lambda file: file.suffix in TEXT_SUFFIXES):
        if are_texts:
            sources.append(_Source("Text files", partial(lambda texts, _: read_texts(texts), list(group))))
        else:
            sources += [_table_source(file, reading) for file in group]
    return sources


def _table_source(file: File, reading: Reading) -> _Source:
    with naming(file.name):
        frames, kind = partial(_table_or_lines, file, reading), format_of(file)
        return _Source(file.name, frames, kind != "json", kind not in ("json", "parquet"))


def _table_or_lines(file: File, reading: Reading, columns: Columns) -> Iterator[pl.DataFrame]:
    """A file whose name shows no format is a table if its first line is a header."""
    if format_of(file) != "text" or reading.text or reading.id or reading.date:
        return read_file(file, columns)
    first = next(file.blocks(), b"")[:4096].decode(errors="replace").lstrip().partition("\n")[0]
    names = {table.column_key(cell.strip('"\r')) for mark in ",;\t|" for cell in first.split(mark)}
    # Alone on its line, a word such as "Summary" is a heading.
    known = {"id", "title", "text", "date", *(TEXT_NAMES if len(names) > 1 else ())}
    return read_file(file, columns) if names & known else read_lines(file)


def _ids(frame: pl.DataFrame, row: int, place: int) -> pl.Series:
    if "id" not in frame:
        return pl.int_range(row, row + len(frame), eager=True).cast(pl.String).alias("id")
    ids = frame["id"]
    if (blank := (ids == "").arg_true()).len():
        raise InputError(
            f"row {place + blank[0]:,} has no id. Give it one, or name another column with --id; "
            "without an id column, rows are numbered."
        )
    return ids


def joined_text(frame: pl.DataFrame, place: int) -> pl.Series:
    """The columns of text as one. `place` is the number of the first row."""
    parts = [as_text(column) for column in frame if column.name not in ("id", "date")]
    text = parts[0].fill_null("")
    if parts[1:]:
        filled = (pl.when(pl.col(part.name) != "").then(part.name) for part in parts)
        text = (
            pl.DataFrame(parts).select(pl.concat_str(filled, separator="\n\n", ignore_nulls=True)).to_series()
        )
    if (long := (text.str.len_bytes() > LIMITS.document_bytes).arg_true()).len():
        raise too_long(f"row {place + long[0]:,}")
    return text.alias("text")


def _bounded(batch: pl.DataFrame) -> Iterator[pl.DataFrame]:
    ends = batch["text"].str.len_bytes().cast(pl.Int64).cum_sum()
    start = 0
    while start < len(batch):
        room = LIMITS.batch_bytes + (ends[start - 1] if start else 0)
        stop = min(max(ends.search_sorted(room, "right"), start + 1), start + LIMITS.batch_rows)
        yield batch.slice(start, stop - start)
        start = stop
