"""Tables to files, pipes and the terminal."""

import gzip
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.storage import PathLike
from taxotopic.errors import CONTROLS, log
from taxotopic.io.columns import as_plain_text, is_flat_list
from taxotopic.io.dates import naive
from taxotopic.io.files import suffix_of
from taxotopic.io.results import check_output, replacing_result
from taxotopic.io.spreadsheets import Choices, inert, write_workbook

_TERMINAL_ROWS = 2000
_TERMINAL_CHARACTERS = 300
_MOMENT = "%Y-%m-%d %H:%M:%S%.f"  # With a fraction only where there is one.
_CODE = r"^\S{0,20}$"  # An id that is folded over two lines cannot be copied.


def write_table(
    batches: pl.DataFrame | Iterable[pl.DataFrame], output: PathLike | None, *, choices: Choices | None = None
) -> None:
    """Write to `output` in the format of its extension, or else to the terminal, or as CSV to a pipe.

    In a workbook, the columns in `choices` get a drop-down.
    """
    check_not_forked()
    check_output(output)
    frames = iter([batches] if isinstance(batches, pl.DataFrame) else batches)
    if output is None:
        if sys.stdout.isatty():
            _show(frames)
        else:
            _pipe(frames)
        return
    path = Path(output)
    with replacing_result(path) as scratch, ExitStack() as stack:
        if (suffix := suffix_of(path)) == ".parquet":
            _write_parquet(frames, scratch)
        elif suffix == ".xlsx":
            write_workbook(map(_flat, frames), scratch, str(path), choices or {})
        else:
            stream: Any = stack.enter_context(scratch.open("wb"))
            if path.suffix.lower() == ".gz":
                stream = stack.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))
            stream.writelines(_encoded(frames, suffix))


def _encoded(frames: Iterator[pl.DataFrame], suffix: str) -> Iterator[bytes]:
    opening = b"["
    for number, frame in enumerate(frames):
        buffer = BytesIO()
        if suffix in (".csv", ".tsv"):
            separator = "," if suffix == ".csv" else "\t"
            inert(_flat(frame)).write_csv(
                buffer, include_header=number == 0, separator=separator, datetime_format=_MOMENT
            )
        else:
            frame.write_ndjson(buffer)
        if suffix != ".json":
            yield buffer.getvalue()
        elif len(frame):
            yield opening + b"\n" + buffer.getvalue().rstrip().replace(b"\n", b",\n")
            opening = b","
    if suffix == ".json":
        yield b"[]\n" if opening == b"[" else b"\n]\n"


def _write_parquet(frames: Iterator[pl.DataFrame], path: Path) -> None:
    first, second = next(frames, pl.DataFrame()), next(frames, None)
    if second is None:  # Most results are one batch, and need not wait for PyArrow to load.
        buffer = BytesIO()  # Polars would report a full disk as an error of its own.
        first.write_parquet(buffer)
        path.write_bytes(buffer.getbuffer())
        return
    from pyarrow.parquet import ParquetWriter

    schema = first.head(0).to_arrow().schema
    with ParquetWriter(path, schema, compression="zstd") as writer:
        for frame in chain([first, second], frames):
            writer.write_table(frame.to_arrow().cast(schema))


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """With each list in one cell, times in UTC, and a column of midnights as dates."""
    columns = []
    for column in frame:
        if is_flat_list(column.dtype):
            column = column.cast(pl.List(pl.String)).list.join("; ")
        elif column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary):
            column = as_plain_text(column)
        elif column.dtype == pl.Datetime:
            column = naive(column)
            column = column.dt.date() if (column == column.dt.truncate("1d")).all() else column
        columns.append(column)
    return pl.DataFrame(columns)


def _pipe(frames: Iterator[pl.DataFrame]) -> None:
    sys.stdout.flush()
    for content in _encoded(frames, ".csv"):
        if hasattr(sys.stdout, "buffer"):
            rest = memoryview(content)
            while rest:  # With PYTHONUNBUFFERED, a write may take only a part, and the next one fails.
                rest = rest[sys.stdout.buffer.write(rest) or 0 :]
        else:  # A notebook takes only text.
            sys.stdout.write(content.decode())
    sys.stdout.flush()


def _show(frames: Iterator[pl.DataFrame]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown, rows = [], 0
    for frame in frames:
        if rows < _TERMINAL_ROWS:
            shown.append(frame.head(_TERMINAL_ROWS - rows))
        rows += len(frame)
    if not shown:
        return
    frame = _flat(pl.concat(shown, how="vertical_relaxed"))
    real, moment = pl.col(pl.Float32, pl.Float64), pl.col(pl.Datetime)
    rounded = pl.when(real.abs() < 0.01).then(real.round_sig_figs(2)).otherwise(real.round(3))
    cells = frame.with_columns(rounded, moment.dt.strftime("%F %T")).select(
        pl.all().cast(pl.String).fill_null("").str.replace_all(CONTROLS, " ")
    )
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, kind in frame.schema.items():
        is_whole = kind != pl.String or cells[name].str.contains(_CODE).all()
        table.add_column(
            name, justify="right" if kind.is_numeric() else "left", no_wrap=is_whole, overflow="fold"
        )
    for row in cells.iter_rows():
        cut = (cell[:_TERMINAL_CHARACTERS] + "…" * (len(cell) > _TERMINAL_CHARACTERS) for cell in row)
        table.add_row(*map(Text, cut))
    Console().print(table)
    if rows > len(frame):
        log.warning(f"These are the first {len(frame):,} of {rows:,} rows. To get them all, add -o FILE.")
