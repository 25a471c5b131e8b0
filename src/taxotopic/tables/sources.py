"""The wanted columns of a table in any format, on disk or in memory."""

from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.forks import check_not_forked
from taxotopic.tables.columns import Columns, picked, python_column
from taxotopic.tables.delimited import read_delimited
from taxotopic.tables.files import File, quoted
from taxotopic.tables.limits import LIMITS
from taxotopic.tables.records import from_columns, from_records, read_json
from taxotopic.tables.spreadsheets import read_workbook

_FORMATS = {
    "delimited": (".csv", ".tsv", ".tab"),
    "json": (".json", ".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
    "workbook": (".xlsx", ".xlsm", ".xls", ".ods"),
}
_OTHER_FILES = (
    ".pdf",
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".pptx",
    ".zip",
    ".tar",
    ".tgz",
    ".bz2",
    ".xz",
    ".zst",
)
TABLE_SUFFIXES = frozenset(suffix for suffixes in _FORMATS.values() for suffix in suffixes)


def format_of(file: File) -> str:
    """The table format that the file's extension or first bytes show; "text" if they show none."""
    if file.path.is_dir():
        raise InputError("it is a folder. Give a file.")
    if file.suffix in _OTHER_FILES:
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
    opening = b"".join(start.removeprefix(b"\xef\xbb\xbf").split())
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
        names = table.collect_schema().names()
        return table.select(
            **{name: pl.nth(place) for name, place in columns.places(names).items()}
        ).collect()
    if isinstance(table, Mapping):
        return from_columns(table, columns)
    if isinstance(table, list | tuple):
        return from_records(table, columns)
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _read_pandas(table, columns)
    if not hasattr(table, "__arrow_c_stream__"):
        raise InputError(f"{quoted(table)} is not a table. Give a path, or a Polars, pandas or Arrow table.")
    frame = table if isinstance(table, pl.DataFrame) else pl.DataFrame(table)
    return picked(frame, columns.places(frame.columns))


def _read_pandas(table: Any, columns: Columns) -> pl.DataFrame:
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    table = table.reset_index(levels) if levels else table
    found = []
    for name, place in columns.places(list(map(str, table.columns))).items():
        column = table.iloc[:, place]
        if column.dtype == object:  # Any mix of types, which Arrow would refuse.
            found.append(python_column(name, column.tolist()))
        else:
            found.append(pl.Series(name, column))
    return pl.DataFrame(found)


def _read_parquet(file: File, columns: Columns) -> Iterator[pl.DataFrame]:
    zipped = file.path.suffix.lower() == ".gz"
    try:
        scan = pl.scan_parquet(BytesIO(file.content()) if zipped else file.path.absolute(), glob=False)
        names = scan.collect_schema().names()
        wanted = {name: names[place] for name, place in columns.places(names).items()}
        if zipped or file.path.stat().st_size <= LIMITS.batch_bytes:
            yield scan.select(
                **{name: pl.nth(names.index(column)) for name, column in wanted.items()}
            ).collect()
            return
        for frame in _stream_parquet(file, list(dict.fromkeys(wanted.values()))):
            yield pl.DataFrame([frame[column].alias(name) for name, column in wanted.items()])
    except InputError:
        raise
    except (pl.exceptions.PolarsError, OSError, ValueError) as error:
        raise InputError(f"it is not a whole Parquet file ({error}). Fetch or make it again.") from error


def _stream_parquet(file: File, names: list[str]) -> Iterator[pl.DataFrame]:
    """PyArrow reads a page at a time, where Polars would hold row groups of any size."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile(file.path, buffer_size=1 << 20, pre_buffer=False) as parquet:
        for group in range(parquet.num_row_groups):
            sizes = parquet.metadata.row_group(group)
            rows = sizes.num_rows * LIMITS.block_bytes // max(sizes.total_byte_size, 1)
            rows = min(max(rows, 1), LIMITS.batch_rows)
            yield from map(pl.DataFrame, parquet.iter_batches(rows, [group], names, use_threads=False))
