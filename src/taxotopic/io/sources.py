"""The wanted columns of a table in any format, on disk or in memory."""

from collections.abc import Iterator, Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from taxotopic._runtime.forks import check_not_forked
from taxotopic.errors import InputError
from taxotopic.io.columns import Columns, python_column
from taxotopic.io.delimited import read_delimited
from taxotopic.io.files import File, quoted
from taxotopic.io.limits import LIMITS
from taxotopic.io.records import from_columns, from_records, read_json
from taxotopic.io.spreadsheets import read_workbook

_FORMATS = {
    "delimited": (".csv", ".tsv", ".tab"),
    "json": (".json", ".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
    "workbook": (".xlsx", ".xlsm", ".xls", ".ods"),
}
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".eml", ".mbox", ".msg")
_ARCHIVES = (".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst")
_MOST_ROWS_AT_ONCE = 1_000_000  # A small Parquet file may hold any number of rows that repeat.
TABLE_SUFFIXES = frozenset(suffix for suffixes in _FORMATS.values() for suffix in suffixes)


def format_of(file: File) -> str:
    """The table format that the file's extension or first bytes show; "text" if they show none."""
    if file.path.is_dir():
        raise InputError("it is a folder. Give a file.")
    if file.suffix in _DOCUMENTS + _ARCHIVES:
        raise InputError(
            f"{file.suffix} files are not read. Unpack or convert it to plain text, CSV, TSV, JSON, "
            "JSON Lines, Parquet or xlsx."
        )
    start = file.start()
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    for name, suffixes in _FORMATS.items():
        if file.suffix in suffixes:
            return name
    opening = start.translate(None, b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")  # The same in UTF-8 and UTF-16.
    return "json" if opening.startswith((b'{"', b'[{"', b'["')) else "text"


def read_file(file: File, columns: Columns) -> Iterator[pl.DataFrame]:
    match format_of(file):
        case "parquet":
            return _read_parquet(file, columns)
        case "workbook":
            return read_workbook(file, columns)
        case "json":
            return read_json(file, columns)
    return read_delimited(file, columns)


def is_table(source: Any) -> bool:
    return isinstance(source, Mapping | pl.LazyFrame) or hasattr(source, "columns")


def read_memory(table: Any, columns: Columns) -> pl.DataFrame:
    """A Polars, pandas or Arrow table, a dict of columns or a list of dicts."""
    check_not_forked()
    if isinstance(table, pl.LazyFrame):
        return _select(table, _wanted(table, columns))
    if isinstance(table, Mapping):
        return from_columns(table, columns)
    if isinstance(table, list | tuple):
        return from_records(table, columns)
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _read_pandas(table, columns)
    if not hasattr(table, "__arrow_c_stream__") or not (is_table(table) or hasattr(table, "schema")):
        raise InputError(f"{quoted(table)} is not a table. Give a path, or a Polars, pandas or Arrow table.")
    frame = table if isinstance(table, pl.DataFrame) else pl.DataFrame(table)
    return _select(frame.lazy(), _wanted(frame.lazy(), columns, is_grid=pl.Struct not in frame.dtypes))


class _Field(NamedTuple):
    """A column, or a field inside one, whose name is then such as data.text."""

    name: str
    kind: Any
    column: str
    values: pl.Expr

    def inner(self) -> Iterator["_Field"]:
        """This field and all those inside it."""
        yield self
        for place, field in enumerate(self.kind.fields if isinstance(self.kind, pl.Struct) else ()):
            name = f"{self.name}.{field.name}"
            yield from _Field(name, field.dtype, self.column, self.values.struct[place]).inner()


def _wanted(table: pl.LazyFrame, columns: Columns, *, is_grid: bool = False) -> dict[str, _Field]:
    schema = table.collect_schema().items()
    outer = [_Field(name, kind, name, pl.selectors.by_name(name).as_expr()) for name, kind in schema]
    fields = [field for column in outer for field in column.inner()]
    header = [field.name for field in fields]
    places = columns.outer_places(header, lambda place: fields[place].name != fields[place].column)
    # Only texts and numbers: a date that nobody asked for may be one that Python cannot hold.
    plain = {
        str(place): field.values.cast(pl.String).str.head(LIMITS.sample_characters)
        for place, field in enumerate(fields)
        if field.kind == pl.String or field.kind.is_numeric()
    }
    first = cache(lambda: table.head(LIMITS.sample_rows).select(**plain).collect())
    columns.offer_sample(
        header,
        places,
        lambda place: first()[str(place)] if str(place) in plain else [None] * len(first()),
        is_grid=is_grid,
    )
    return {name: fields[place] for name, place in places.items()}


def _select(table: pl.LazyFrame, fields: dict[str, _Field]) -> pl.DataFrame:
    return table.select(field.values.alias(name) for name, field in fields.items()).collect()


def _read_pandas(table: Any, columns: Columns) -> pl.DataFrame:
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    table = table.reset_index(levels) if levels else table
    header, found = list(map(str, table.columns)), []
    if any("." in name and name not in header and name.split(".")[0] in header for name in columns.names):
        return from_records(table.to_dict("records"), columns)
    places = columns.places(header)
    columns.offer_sample(
        header, places, lambda place: table.iloc[: LIMITS.sample_rows, place].tolist(), is_grid=True
    )
    for name, place in places.items():
        column = table.iloc[:, place]
        if column.dtype == object:  # Any mix of types, which Arrow would refuse.
            found.append(python_column(name, column.tolist()))
        else:
            found.append(pl.Series(name, column))
    return pl.DataFrame(found)


def _read_parquet(file: File, columns: Columns) -> Iterator[pl.DataFrame]:
    try:
        content = file.content() if file.path.suffix.lower() == ".gz" else None
        scan = pl.scan_parquet(content or file.path.absolute(), glob=False)
        wanted = _wanted(scan, columns)
        is_small = (len(content) if content else file.path.stat().st_size) <= LIMITS.batch_bytes
        if is_small and scan.select(pl.len()).collect().item() <= _MOST_ROWS_AT_ONCE:
            yield _select(scan, wanted)
            return
        names = list(dict.fromkeys(field.column for field in wanted.values()))
        for frame in _stream_parquet(BytesIO(content) if content else file.path, names):
            yield _select(frame.lazy(), wanted)
    except InputError:
        raise
    except (pl.exceptions.PolarsError, OSError, ValueError) as error:
        raise InputError(f"it is not a whole Parquet file ({error}). Fetch or make it again.") from error


def _stream_parquet(source: Path | BytesIO, names: list[str]) -> Iterator[pl.DataFrame]:
    """PyArrow reads a page at a time, where Polars would hold row groups of any size."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as parquet:
        for group in range(parquet.num_row_groups):
            sizes = parquet.metadata.row_group(group)
            rows = sizes.num_rows * LIMITS.block_bytes // max(sizes.total_byte_size, 1)
            rows = min(max(rows, 1), LIMITS.batch_rows)
            yield from map(pl.DataFrame, parquet.iter_batches(rows, [group], names, use_threads=False))
