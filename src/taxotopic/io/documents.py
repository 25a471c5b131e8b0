"""Documents from any source, as batches of id, text and date."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import polars as pl

from taxotopic.errors import InputError, log
from taxotopic.io.choosing import document_columns, report_choice
from taxotopic.io.columns import KEPT, Columns, Sample, as_text, column_key, python_column
from taxotopic.io.dates import TIME, DateColumn
from taxotopic.io.files import naming, quoted, too_long
from taxotopic.io.ids import UniqueIds
from taxotopic.io.inputs import Input, in_files, in_memory
from taxotopic.io.keeping import check_kept, common_schema, conformed, with_kept
from taxotopic.io.limits import LIMITS
from taxotopic.io.paths import are_paths
from taxotopic.io.sources import is_table
from taxotopic.io.subheaders import count_subheaders
from taxotopic.io.texts import COLOUR_CODE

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
    return [] if names is None else list(map(str, [names] if isinstance(names, str | int) else names))


def read_documents(
    source: Any, reading: Reading | None = None, *, dates: bool = False, first_row: int = 1
) -> Iterator[pl.DataFrame]:
    """Batches with `id` and `text`, and with `date` if `dates` is set and the source has any.

    Rows without an id column are numbered from `first_row`.
    """
    reading = reading or Reading()
    if isinstance(source, str | os.PathLike):
        return _read_files([source], reading, dates, first_row)
    if _has_ids_as_index(source, reading):
        source, reading = source.to_frame("text"), replace(reading, text=None)
    if not is_table(source):
        if not isinstance(source, Iterable) or isinstance(source, bytes):
            raise InputError(f"{quoted(source)} holds no documents. Give a path, a table or a list of texts.")
        items = iter(source.to_pylist() if hasattr(source, "to_pylist") else source)
        head = list(islice(items, 1))
        if head and isinstance(head[0], tuple):
            raise InputError('The list holds tuples. Give texts, or dicts such as {"id": ..., "text": ...}.')
        if head and is_table(head[0]) and not isinstance(head[0], Mapping):
            tables = [in_memory(f"Table {place}", each) for place, each in enumerate(chain(head, items), 1)]
            return _read(tables, reading, dates, first_row)
        if head and isinstance(head[0], Mapping):
            source = [*head, *items]
        else:
            if are_paths(head, items):
                return _read_files(head, reading, dates, first_row)
            check_kept(reading.kept, (), "Give a table, not a list of texts.")
            return _read_texts(chain(head, items), first_row)
    return _read([in_memory(_IN_MEMORY, source)], reading, dates, first_row)


def _has_ids_as_index(source: Any, reading: Reading) -> bool:
    """Whether this is a pandas Series of texts, as `frame.set_index("id")["text"]` gives."""
    if not hasattr(source, "iloc") or is_table(source):
        return False
    return column_key(str(source.index.name)) == column_key(reading.id or "id") and source.index.is_unique


def _read_files(paths: list[Any], reading: Reading, dates: bool, first_number: int) -> Iterator[pl.DataFrame]:
    with ExitStack() as stack:
        sources = in_files(paths, reading.encoding, bool(reading.text or reading.id or reading.date), stack)
        yield from _read(sources, reading, dates, first_number)


def _read_texts(items: Iterator[Any], row: int) -> Iterator[pl.DataFrame]:
    """Kept apart from tables, since one text at a time must cost next to nothing."""
    while True:
        texts, size = [], 0
        for item in items:
            is_coloured = isinstance(item, str) and "\x1b" in item
            texts.append(re.sub(COLOUR_CODE, "", item) if is_coloured else item)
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
            column = as_text(python_column("text", texts))
        if column.has_nulls():  # `fill_null` needs Polars' threads, which a forked child lacks.
            column = pl.Series("text", [text or "" for text in column.to_list()], pl.String)
        yield pl.DataFrame([_numbers(row, len(texts)), column])
        row += len(texts)


def _read(sources: list[Input], reading: Reading, dates: bool, first_number: int) -> Iterator[pl.DataFrame]:
    columns = document_columns(reading.texts, reading.id, reading.date, dates)
    kept = pl.Schema()
    if reading.keep or reading.keep_all:
        columns = with_kept(columns, reading.kept, reading.keep_all)
        kept = common_schema(_kept_tables(sources, columns, reading))
    scan = partial(_scan, sources, columns, dates, first_number, set())
    unique = UniqueIds(lambda: ((source.name, row, ids) for source, row, ids, _ in scan()))
    date_column = DateColumn(reading.date_format)
    # Every batch has the same columns, also when only some of the files have dates.
    is_mixed = len(sources) > 1 or not sources[0].has_header
    dated = dates and is_mixed and any(_has_dates(source, columns) for source in sources)
    for source, row, ids, frame in scan():
        if row == 1:
            date_column.start_file(partial(_dates_of, source, columns))
        with naming(source.name):
            batch = [ids, joined_text(frame, row), *conformed(frame, kept, len(frame))]
            if dated := dated or "date" in frame:
                written = frame["date"] if "date" in frame else pl.Series(dtype=TIME).clear(len(frame))
                batch.append(date_column.read(written, row))
        if "id" in frame or is_mixed:
            unique.add(ids)
        yield from _bounded(pl.DataFrame(batch))
    unique.check()
    date_column.report()


def _scan(
    sources: list[Input], columns: Columns, dates: bool, number: int, said: set[str]
) -> Iterator[tuple[Input, int, pl.Series, pl.DataFrame]]:
    """Each frame, after its source, first row and ids. Rows without ids are counted from `number`."""
    for source in sources:
        row = 1
        with naming(source.name):
            for frame in _checked_frames(source, columns, dates, said):
                ids, frame = _with_ids(frame, row) if "id" in frame else (_numbers(number, len(frame)), frame)
                if len(frame):
                    yield source, row, ids, frame
                number, row = number + len(frame), row + len(frame)
        if row == 1 and source.name != _IN_MEMORY:
            _warn_once(f"{source.name} has no rows.", said)


def _kept_tables(
    sources: list[Input], columns: Columns, reading: Reading
) -> Iterator[tuple[pl.DataFrame, bool]]:
    """A pass of its own, since a column's type must hold for all rows before the first is written."""
    samples: list[Sample] = []
    found: set[str] = set()
    for source in sources:
        with naming(source.name):
            for frame in source.frames(replace(columns, on_sample=samples.append)):
                found.update(frame.columns)
                del samples[1:]
                yield frame, source.is_untyped
    names = ", ".join(map(quoted, samples[0].header[:20])) if samples else "none"
    check_kept(reading.kept * (not reading.keep_all), found, f"Their columns are: {names}.")


def _checked_frames(source: Input, columns: Columns, dates: bool, said: set[str]) -> Iterator[pl.DataFrame]:
    """Without further header rows, and with the choice of columns checked and reported."""
    samples: list[Sample] = []
    for number, frame in enumerate(filter(len, source.frames(replace(columns, on_sample=samples.append)))):
        if samples:  # Files and lines of plain text have no columns.
            read = {role: place for role, place in samples[-1].places.items() if not role.startswith(KEPT)}
            sample = replace(samples[-1], places=read)
            samples.clear()
            if skipped := number == 0 and count_subheaders(sample):
                frame, sample = frame[skipped:], sample.below(skipped)
                more = f"{skipped} more row{'s' * (skipped > 1)}"
                _warn_once(
                    f"{source.name}: the header goes on for {more}, so the documents start below that.", said
                )
            report_choice(sample, source.name, dates=dates, said=said)
        yield frame


def _warn_once(message: str, said: set[str]) -> None:
    if message not in said:
        said.add(message)
        log.warning(message)


def _dates_of(source: Input, columns: Columns) -> Iterator[pl.Series]:
    return (frame["date"] for frame in source.frames(columns) if "date" in frame)


def _with_ids(frame: pl.DataFrame, first_row: int) -> tuple[pl.Series, pl.DataFrame]:
    """The ids as plain text, and the frame, both without the empty rows that outlast `pandas.read_csv`."""
    ids = _stripped(frame["id"])
    if "" not in ids:
        return ids, frame
    is_filled = ids != ""
    for column in _text_columns(frame):
        is_filled |= _stripped(column) != ""
    ids, frame = ids.filter(is_filled), frame.filter(is_filled)
    if (blank := ids.index_of("")) is not None:
        raise InputError(
            f"row {first_row + blank:,} has no id. Give it one, or name another column with --id; "
            "without an id column, rows are numbered."
        )
    return ids, frame


def _numbers(first: int, count: int) -> pl.Series:
    numbers = range(first, first + count)  # Polars is quicker for many, but slow to start.
    return pl.Series("id", numbers).cast(pl.String) if count > 1000 else pl.Series("id", [*map(str, numbers)])


def _stripped(column: pl.Series) -> pl.Series:
    return as_text(column).str.strip_chars().fill_null("")


def _has_dates(source: Input, columns: Columns) -> bool:
    with naming(source.name):
        frames = islice(source.frames(columns), 1 if source.has_header else None)
        return any("date" in frame for frame in frames)


def _text_columns(frame: pl.DataFrame) -> list[pl.Series]:
    return [
        column for column in frame if column.name not in ("id", "date") and not column.name.startswith(KEPT)
    ]


def joined_text(frame: pl.DataFrame, first_row: int) -> pl.Series:
    """The columns of text as one."""
    parts = list(map(as_text, _text_columns(frame)))
    # Polars copies a lone value at every step, so a vast one would use up the memory before the check below.
    if len(frame) == 1 and any(part.estimated_size() > LIMITS.document_bytes for part in parts):
        raise too_long(f"row {first_row:,}")
    text = parts[0].fill_null("")
    if parts[1:]:
        filled = (pl.when(pl.col(part.name) != "").then(part.name) for part in parts)
        text = (
            pl.DataFrame(parts).select(pl.concat_str(filled, separator="\n\n", ignore_nulls=True)).to_series()
        )
    if (long := (text.str.len_bytes() > LIMITS.document_bytes).arg_true()).len():
        raise too_long(f"row {first_row + long[0]:,}")
    if text.str.contains("\x1b", literal=True).any():
        text = text.str.replace_all(COLOUR_CODE, "")
    return text.alias("text")


def _bounded(batch: pl.DataFrame) -> Iterator[pl.DataFrame]:
    if len(batch) <= LIMITS.batch_rows and batch["text"].estimated_size() <= LIMITS.batch_bytes:
        yield batch
        return
    ends = batch["text"].str.len_bytes().cast(pl.Int64).cum_sum()
    start = 0
    while start < len(batch):
        room = LIMITS.batch_bytes + (ends[start - 1] if start else 0)
        stop = min(max(ends.search_sorted(room, "right"), start + 1), start + LIMITS.batch_rows)
        yield batch.slice(start, stop - start)
        start = stop
