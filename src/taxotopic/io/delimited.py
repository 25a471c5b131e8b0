"""CSV and TSV.

The header is the first line that names the wanted columns, and it shows the separator. Polars then
parses each block that is strictly regular. It would pad short rows and mend stray quotes in silence,
so from the first block that is not, the `csv` module reads on and knows the line of each fault.
"""

import csv
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.columns import Columns, Places
from taxotopic.io.files import File, decode, quoted, too_long
from taxotopic.io.limits import LIMITS
from taxotopic.io.spreadsheets import without_guards

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # In a table of one column, a comma is part of the text.
_HEAD_BYTES = 65_536


@dataclass(frozen=True)
class _Layout:
    header: list[str]
    separator: str
    places: Places
    least: int  # The cells that a row must have.
    spaced: bool  # Typed with a space after each separator.

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({str(place): pl.String() for place in range(len(self.header))})


def read_delimited(file: File, columns: Columns) -> Iterator[pl.DataFrame]:
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS.document_bytes))
    blocks = file.blocks()
    first = next(blocks, b"")
    head = first[:_HEAD_BYTES].splitlines(keepends=True)[: LIMITS.header_lines]
    layout, lines = _find_layout(head, columns, file)
    body = chain([first[sum(map(len, head[:lines])) :]], blocks)
    for frame in _frames(body, layout, lines + 1, file):
        yield without_guards(columns.take(frame, layout.header, layout.places))


def _find_layout(head: list[bytes], columns: Columns, file: File) -> tuple[_Layout, int]:
    """The table's layout, and the number of lines before its first row."""
    lines = [line.decode(errors="replace") for line in head]

    def cells(start: int, separator: str) -> tuple[list[str], int]:
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
        return next(reader), reader.line_num

    rows = [[cells(start, separator)[0] for separator in _SEPARATORS] for start in range(len(lines))]
    try:
        start, reading, places = columns.find_header(rows)
    except InputError:
        decode(b"".join(head[:3]), 1)  # The wrong encoding may be why no column is found.
        raise
    separator = _SEPARATORS[reading]
    header, height = cells(start, separator)
    decode(b"".join(head[: start + height]), 1)
    if any(line.strip(_SEPARATORS + ' "\r\n') for line in lines[:start]):
        file.note(f"the header is on line {start + 1}; what stands above it is not read.")
    least = max((places[column] + 1 for column in columns.essential if column in places), default=0)
    spaced = separator != "\t" and separator + " " in lines[start]
    return _Layout(header, separator if header[1:] else _NO_SEPARATOR, places, least, spaced), start + height


def _frames(blocks: Iterator[bytes], layout: _Layout, line: int, file: File) -> Iterator[pl.DataFrame]:
    """Every column of the rows in `blocks`, the first of which is on `line`."""
    rest, regular = b"", True
    for block in blocks:
        rest += block
        content = np.frombuffer(rest, np.uint8)
        quotes = np.flatnonzero(content == ord('"'))
        regular = _quotes_are_regular(content, quotes, layout.separator)
        end = _last_row_end(rest, quotes)
        if not regular or layout.spaced or len(rest) - end > LIMITS.document_bytes:
            break
        if (frame := _parse_regular(rest[:end], layout)) is None:
            break
        yield frame
        line += int(np.count_nonzero(content[:end] == ord("\n")))
        rest = rest[end:]
    else:
        regular = not rest
    if rest:
        # Whatever quotes the cells of a TSV file does so regularly. Otherwise a quote is just a character.
        quoting = regular or layout.separator != "\t"
        yield from _parse_rows(chain([rest], blocks), layout, line, file, quoting)


def _quotes_are_regular(content: np.ndarray, quotes: np.ndarray, separator: str) -> bool:
    """Whether each quote opens a cell, closes one, or is doubled."""
    edge = np.zeros(256, bool)
    edge[list(f'{separator}"\r\n'.encode())] = True
    before, after = content.take(quotes[::2] - 1, mode="clip"), content.take(quotes[1::2] + 1, mode="clip")
    return bool(edge[before].all() and edge[after].all())


def _last_row_end(block: bytes, quotes: np.ndarray) -> int:
    """Where the last row ends that no open quote carries into the next block."""
    end, count = len(block), len(quotes)
    while count % 2:
        end = block.rfind(b"\n", 0, quotes[count - 1]) + 1
        count = int(quotes.searchsorted(end))
    return end


def _parse_regular(block: bytes, layout: _Layout) -> pl.DataFrame | None:
    """The block's rows, or None unless each has as many cells as the header."""
    if not block:
        return layout.schema.to_frame()
    if b"\n" not in block:  # Lines may end in a carriage return alone.
        return None
    try:
        frame = pl.read_csv(block, has_header=False, separator=layout.separator, schema=layout.schema)
    except pl.exceptions.PolarsError:
        return None
    if frame.to_series(frame.width - 1).has_nulls():
        inside = frame.select(pl.all().str.count_matches(layout.separator, literal=True).sum()).row(0)
        between = block.count(layout.separator.encode()) - sum(inside)
        if frame.width == 1 or between != frame.height * (frame.width - 1):
            return None
    return frame


def _parse_rows(
    blocks: Iterator[bytes], layout: _Layout, first_line: int, file: File, quoting: bool
) -> Iterator[pl.DataFrame]:
    size = 0

    def lines() -> Iterator[str]:
        nonlocal size
        for block in blocks:
            decode(block, first_line + reader.line_num)
            size += len(block)
            yield from map(bytes.decode, block.splitlines(keepends=True))

    reader = csv.reader(
        lines(),
        delimiter=layout.separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=layout.spaced,
        strict=True,
    )
    width, line, warned = len(layout.header), first_line, not layout.least
    rows: list[list[str]] = []
    try:
        for cells in reader:
            if len(cells) == width:
                rows.append(cells)
            elif "".join(cells).strip(" \t\xa0\x1a`"):  # Also the fence around pasted text.
                rows.append(_fitted(cells, layout, line))
                if not warned and len(cells) < width and any(layout.header[len(cells) :]):
                    warned = True
                    file.note(
                        f"line {line} has fewer cells than the header. In such rows, the last cells are "
                        "read as empty; if a text goes on in the next line, put it in double quotes.",
                        logging.WARNING,
                    )
            line = first_line + reader.line_num
            if size > LIMITS.block_bytes or len(rows) >= LIMITS.batch_rows:
                yield _frame(rows, layout)
                rows, size = [], 0
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"the row on line {line}, which may have an unclosed quote,") from None
        raise InputError(
            f"the row on line {line} has a quote that is not closed at the end of its cell. "
            'Put the whole cell in double quotes, and write each " inside it twice.'
        ) from None
    yield _frame(rows, layout)


def _fitted(cells: list[str], layout: _Layout, line: int) -> list[str]:
    """The row at the header's width, if that loses nothing and leaves out nothing essential."""
    width = len(layout.header)
    if len(cells) < layout.least or "".join(cells[width:]).strip():
        raise InputError(
            f"line {line} has {len(cells)} cell{'s' * (len(cells) > 1)}, but the header has {width}: "
            f"{quoted(layout.separator.join(cells))}. Put double quotes around a cell that holds "
            f"{layout.separator!r} or a line break, and remove lines that are not rows."
        )
    return (cells + [""] * width)[:width]


def _frame(rows: list[list[str]], layout: _Layout) -> pl.DataFrame:
    return pl.DataFrame(rows, layout.schema, orient="row")
