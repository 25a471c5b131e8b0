"""Workbooks, and the guard that keeps a spreadsheet from running a cell as a formula."""

import logging
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.columns import Columns, MissingColumnError
from taxotopic.io.files import File
from taxotopic.io.limits import LIMITS

# Apostrophes before a formula count as one too, so that taking the guard off gives the text back.
_FORMULA = r"['\s]*[=+\-@]|'*[\t\r]"
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767

Choices = Mapping[str, Sequence[str]]  # For some columns, the values to pick from.


def inert(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before each text that a spreadsheet would take for a formula."""
    guarded = []
    for column in frame:
        if column.dtype in (pl.Categorical, pl.Enum):
            column = column.cast(pl.String)
        if column.dtype == pl.String and (risky := column.str.contains(f"^(?:{_FORMULA})")).any():
            risky &= ~column.str.contains(r"^-[0-9]+$")  # A negative id is only a number.
            column = ("'" + column).zip_with(risky, column).alias(column.name)
        guarded.append(column)
    return pl.DataFrame(guarded)


def without_guards(frame: pl.DataFrame) -> pl.DataFrame:
    """Undo `inert` in a table of strings."""
    columns = []
    for column in frame:
        if len(rows := column.str.starts_with("'").arg_true()):
            column = column.clone().scatter(rows, column[rows].str.replace(f"^'({_FORMULA})", "$1"))
        columns.append(column)
    return pl.DataFrame(columns)


def read_workbook(file: File, columns: Columns) -> Iterator[pl.DataFrame]:
    """The first sheet that has the wanted columns."""
    from zipfile import BadZipFile

    import fastexcel

    from taxotopic.io.extents import check_extents

    found, refusals, best = [], [], None
    try:
        check_extents(content := file.content())
        workbook = fastexcel.read_excel(content)
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, dtypes="string").to_polars()
            rows = [[[cell or "" for cell in row]] for row in sheet.head(LIMITS.header_lines).rows()]
            try:
                row, _, places = columns.find_header(rows)
                found.append(name)
                if best is None or len(places) > len(best[-1]):
                    best = name, sheet[row + 1 :], rows[row][0], places
            except MissingColumnError as refusal:
                refusals.append(refusal)
            del sheet  # At most two sheets are in memory.
    except (fastexcel.FastExcelError, BadZipFile, zlib.error) as error:
        raise InputError("it is not a workbook that can be read. Save it again as xlsx or CSV.") from error
    if best is None:
        raise refusals[0] if refusals else columns.missing([])
    if rest := ", ".join(repr(name) for name in found if name != best[0]):
        advice = f"To read {rest} too, save each as a file of its own."
        file.note(f"only the sheet {best[0]!r} is read. {advice}", logging.WARNING)
    yield columns.take(*best[1:])


def write_workbook(batches: Iterable[pl.DataFrame], path: Path, name: str, choices: Choices) -> None:
    """Write one sheet, in which every text is stored as a string."""
    from xlsxwriter.exceptions import FileCreateError

    content, checked = BytesIO(), list(_fitting(batches, name))  # Writing is slow, so a refusal comes first.
    with TemporaryDirectory(prefix="taxotopic-") as scratch:
        try:
            _write_sheet(checked, content, scratch, choices)
        except FileCreateError as error:
            cause = error.args[0]  # The system's own error, such as a full disk.
            clear_frames(cause.__traceback__)  # They hold an open archive, which would complain later.
            raise cause from None
    path.write_bytes(content.getbuffer())


def _fitting(batches: Iterable[pl.DataFrame], name: str) -> Iterator[pl.DataFrame]:
    row = 1
    for batch in batches:
        if row + batch.height > _SHEET_ROWS:
            raise InputError(f"{name}: a sheet holds only {_SHEET_ROWS:,} rows. Write .csv or .parquet.")
        for column in batch.select(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)):
            if len(long := (column.str.len_chars() > _CELL_CHARACTERS).arg_true()):
                raise InputError(
                    f"{name}: row {row + long[0]:,} has a text longer than the {_CELL_CHARACTERS:,} "
                    "characters that a cell holds. Write .csv or .parquet."
                )
        row += batch.height
        yield batch


def _write_sheet(batches: Iterable[pl.DataFrame], content: BytesIO, scratch: str, choices: Choices) -> None:
    from xlsxwriter import Workbook

    options = {
        "tmpdir": scratch,
        "constant_memory": True,
        "nan_inf_to_errors": True,
        "default_date_format": "yyyy-mm-dd",
    }
    with Workbook(content, options) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # The same table gives the same bytes.
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        sheet.add_write_handler(datetime, lambda sheet, *cell: sheet.write_datetime(*cell[:3], moment))
        sheet.freeze_panes(1, 0)
        row = 0
        for batch in batches:
            if row == 0:
                sheet.write_row(0, 0, batch.columns, workbook.add_format({"bold": True}))
                for place, kind in enumerate(batch.dtypes):
                    if kind.is_temporal():  # A date that does not fit its column shows as ###.
                        sheet.set_column(place, place, 19 if kind == pl.Datetime else 11)
                if choices:
                    _make_form(workbook, sheet, batch, choices)
                row = 1
            for cells in batch.iter_rows():
                sheet.write_row(row, 0, cells)
                row += 1


def _make_form(workbook: Any, sheet: Any, batch: pl.DataFrame, choices: Choices) -> None:
    """Wrap the texts for reading, and add drop-downs that also let a person type something else."""
    from xlsxwriter.utility import xl_range_abs

    # In a cell that is formatted as text, a typed "-Sport" is no formula, and "007" no number.
    wrapped = workbook.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
    for place, column in enumerate(batch):
        if column.dtype == pl.String:
            longest = column.str.len_chars().fill_null(28).to_numpy().max(initial=8)
            sheet.set_column(place, place, min(longest + 2, 80), wrapped)
    for number, (name, values) in enumerate(choices.items(), 1):
        listed, place = workbook.add_worksheet(f"Choices{number}"), batch.columns.index(name)
        listed.hide()
        for row, value in enumerate(values):
            listed.write_string(row, 0, value)
        source = f"={listed.name}!{xl_range_abs(0, 0, len(values) - 1, 0)}"
        rule = {"validate": "list", "source": source, "show_error": False}
        sheet.data_validation(1, place, _SHEET_ROWS - 1, place, rule)
