"""Tables that are read whole: examples, records, taxonomies and gold labels."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.columns import Columns, Sample, as_text, is_flat_list, named
from taxotopic.io.files import File, naming, opened, quoted
from taxotopic.io.sources import read_file, read_memory


def read_table(
    source: Any, *, required: Sequence[str], optional: Sequence[str] = (), encoding: str | None = None
) -> pl.DataFrame:
    """The named columns as trimmed strings or lists of strings. Empty cells are null.

    An `optional` column that the table lacks is left out.
    """
    if isinstance(source, list | tuple) and source and isinstance(source[0], list | tuple):
        if any(len(row) != len(required) for row in source):
            raise InputError(f"Each row of the list must hold {' and '.join(required)}.")
        source = [dict(zip(required, row, strict=True)) for row in source]
    return read_columns(source, named(required, optional), encoding)


def read_columns(source: Any, columns: Columns, encoding: str | None = None) -> pl.DataFrame:
    if not isinstance(source, str | os.PathLike):
        with naming("The table"):
            return cleaned(read_memory(source, columns))
    with opened(source, encoding) as file:
        return read_whole(file, with_note(columns, file))


def with_note(columns: Columns, file: File) -> Columns:
    """The same `columns`, which also say which ones were read."""

    def tell(sample: Sample) -> None:
        names = ", ".join(quoted(sample.header[place].strip()) for place in sorted(sample.places.values()))
        file.note(f"read the columns {names}.", routine=True)
        if columns.on_sample:
            columns.on_sample(sample)

    return replace(columns, on_sample=tell)


def read_whole(file: File, columns: Columns, most_rows: float = float("inf")) -> pl.DataFrame:
    """Stops soon after `most_rows`, so that the caller can refuse a longer table at once."""
    frames, rows = [], 0
    for frame in filter(lambda frame: frame.width, read_file(file, columns)):
        frames.append(cleaned(frame))
        if (rows := rows + len(frame)) > most_rows:
            break
    if not frames:
        raise columns.missing([])
    return pl.concat(frames, how="diagonal_relaxed")


def cleaned(frame: pl.DataFrame) -> pl.DataFrame:
    def clean(column: pl.Series) -> pl.Series:
        if is_flat_list(column.dtype):
            return column.cast(pl.List(pl.String))
        return as_text(column).str.strip_chars().replace("", None)

    return pl.DataFrame([clean(column) for column in frame])
