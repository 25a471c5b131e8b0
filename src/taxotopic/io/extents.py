"""Refusing a workbook that would not fit in memory, before it is opened.

The library that reads it holds a sheet as a full rectangle, empty cells included, and ends the process
if it cannot. The size that a sheet declares may be absent or wrong, so the cells themselves are looked at.
"""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from zipfile import ZipFile

from taxotopic.errors import InputError
from taxotopic.io.limits import LIMITS, MB

_ROW = re.compile(rb" r=.[A-Z]*(\d{1,9})")
_ROW_TAG = re.compile(rb"<row r=.(\d{1,9})")
_FILLED_CELL = re.compile(rb" r=.([A-Z]{1,3})(\d{1,9})[^>/]*>")
_STRINGS = "xl/sharedStrings.xml"
_STRING_COUNTS = re.compile(rb' count="(\d+)" uniqueCount="(\d+)"')
_STRING_CELL = re.compile(rb' t="s"[^>]*><v>(\d{1,9})')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([ />][^<]*)")
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="(\d{1,12})"')


def check_extents(content: bytes) -> None:
    if not content.startswith(b"PK"):
        return  # An xls file is not zipped, and its sheets have at most 65,536 rows of 256 cells.
    with ZipFile(BytesIO(content)) as archive:
        _check_bytes(sum(member.file_size for member in archive.infolist()))
        sheets = [name for name in archive.namelist() if "worksheets/" in name]
        for name in sheets:
            if _may_be_large(_pieces(archive, name)):
                _check_xlsx(_pieces(archive, name))
        if _STRINGS in archive.namelist():
            _check_shared_strings(archive, sheets)
        if "content.xml" in archive.namelist():
            _check_ods(_pieces(archive, "content.xml"))


def _pieces(archive: ZipFile, name: str) -> Iterator[bytes]:
    """The XML in pieces that cut no tag."""
    with archive.open(name) as member:
        rest = b""
        while piece := member.read(MB):
            whole, mark, begun = piece.rpartition(b"<")
            yield rest + whole
            rest = mark + begun


def _may_be_large(pieces: Iterable[bytes]) -> bool:
    """A quick look, which also counts the cells that have a colour or a border and nothing in them."""
    rows, widest = 0, b"Z"
    for piece in pieces:
        while len(widest) <= 3 and (found := _past(widest).search(piece)):  # No column has four letters.
            widest = found[1][:1].ljust(len(found[1]), b"Z")
        if found := _ROW.match(piece, max(piece.rfind(b" r="), 0)):
            rows = max(rows, int(found[1]), *map(int, _ROW_TAG.findall(piece)))  # They may be out of order.
    return rows * _column(widest) > LIMITS.sheet_cells


def _past(column: bytes) -> re.Pattern[bytes]:
    """Finds a cell in a column with more letters, or with as many and a later first one."""
    later = b"|[%c-Z][A-Z]{%d}" % (column[0] + 1, len(column) - 1) if column[:1] < b"Z" else b""
    return re.compile(rb" r=.([A-Z]{%d}%b)" % (len(column) + 1, later))


def _column(letters: bytes) -> int:
    return sum((code - ord("@")) * 26**power for power, code in enumerate(reversed(letters)))


def _check_xlsx(pieces: Iterable[bytes]) -> None:
    height = width = 0
    for piece in pieces:
        if cells := _FILLED_CELL.findall(piece):
            width = max(width, *map(_column, {letters for letters, _ in cells}))
            _check_cells(height := max(height, *(int(row) for _, row in cells)), width)


def _check_shared_strings(archive: ZipFile, sheets: list[str]) -> None:
    """A text is stored once, however many cells show it, but is copied for each when it is read."""
    with archive.open(_STRINGS) as member:
        counts = _STRING_COUNTS.search(member.read(1000))
    size = archive.getinfo(_STRINGS).file_size
    if counts and size * int(counts[1]) <= LIMITS.whole_file_bytes * int(counts[2]):
        return  # Within the limit at the mean length of a text.
    sizes = [0]
    for piece in _pieces(archive, _STRINGS):
        continued, *others = piece.split(b"<si>")
        sizes[-1] += len(continued)
        sizes += map(len, others)
    size_of, total = dict(enumerate(sizes, -1)), 0
    for name in sheets:
        for piece in _pieces(archive, name):
            total += sum(size_of.get(int(number), 0) for number in _STRING_CELL.findall(piece))
            _check_bytes(total)


def _check_ods(pieces: Iterable[bytes]) -> None:
    """Here a cell has no address, and a row or a cell says how often it is repeated."""
    row = column = width = 0
    for piece in pieces:
        for tag, attributes in _ODS_TAG.findall(piece):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                row = width = 0
            elif tag == b"table-row":
                row, column = row + repeats, 0
            else:
                column += repeats
                if b"office:value-type" in attributes:
                    _check_cells(row, width := max(width, column))


def _check_bytes(size: int) -> None:
    if size > LIMITS.whole_file_bytes:
        raise InputError(
            f"unpacked, it is larger than the limit of {LIMITS.whole_file_bytes // MB:,} MB for a workbook. "
            "Save the sheet as CSV."
        )


def _check_cells(rows: int, columns: int) -> None:
    if rows * columns > LIMITS.sheet_cells:
        raise InputError(
            f"a sheet has cells as far as row {rows:,} and column {columns:,}, which is past the limit of "
            f"{LIMITS.sheet_cells:,} cells, empty ones included. Delete any stray cell (Ctrl+End goes to the "
            "last), or save the sheet as CSV."
        )
