"""Finding the header and the columns that a job needs, and turning their values into text."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from numbers import Number
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.files import quoted
from taxotopic.io.limits import LIMITS

Header = Sequence[str]
Places = dict[str, int]

KEPT = "kept:"  # Before the name of a column that is only carried along.
_UNCOUNTED = re.compile(r"[\s_\-\ufeff\u200b]+")


class MissingColumnError(InputError):
    """No row of a table names the columns that are needed."""


@dataclass(frozen=True)
class Sample:
    """A table's header, the wanted columns in it, and the first values of any column on demand."""

    header: Header
    places: Places
    values: Callable[[int], Iterable[Any]]
    is_grid: bool  # Rows as in a spreadsheet, where a header is a row like any other.

    def cells(self, place: int, rows: int = LIMITS.sample_rows) -> list[str]:
        return [_cell(value) for value in islice(self.values(place), rows)]

    def below(self, rows: int) -> "Sample":
        return replace(self, values=lambda place: islice(self.values(place), rows, None))


@dataclass(frozen=True)
class Columns:
    """What a job wants from a table."""

    # Where each wanted column stands in a row of names; nothing if that row is not the header.
    pick: Callable[[Header], Places]
    needs: str  # What the header must hold, in the user's words.
    remedy: str = "Rename a column, or add a header row."
    essential: Sequence[str] = ()  # A row of a text file that stops before one of these is broken.
    names: Sequence[str] = ()  # All that `pick` looks for, if known. Other fields of JSON then cost nothing.
    takes_all: bool = False  # Whether `pick` takes other columns than `names` too.
    on_sample: Callable[[Sample], None] | None = None  # Called before the rows are given.

    def offer_sample(
        self, header: Header, places: Places, values: Callable[[int], Iterable[Any]], *, is_grid: bool = False
    ) -> None:
        if self.on_sample:
            self.on_sample(Sample(header, places, values, is_grid))

    def take(self, frame: pl.DataFrame, header: Header, places: Places) -> pl.DataFrame:
        """The wanted columns of the rows that stand below `header` in a text file or a sheet."""
        rows = _without_filler(frame, header)
        self.offer_sample(
            header,
            places,
            lambda place: rows.to_series(place).head(LIMITS.sample_rows).to_list(),
            is_grid=True,
        )
        return picked(rows, places)

    def places(self, header: Header) -> Places:
        if places := self.pick(header):
            return places
        raise self.missing(header)

    def outer_places(self, header: Header, is_inner: Callable[[int], bool]) -> Places:
        """As `places`. Where all columns are kept, a field inside one comes with it and not again."""
        places = self.places(header).items()
        return {
            key: place
            for key, place in places
            if not (self.takes_all and key.startswith(KEPT) and is_inner(place))
        }

    def missing(self, header: Header) -> MissingColumnError:
        names = ", ".join([quoted(name, 40) for name in header if name.strip()][:20])
        found = f"the columns are {names}" if names else "it is empty"
        return MissingColumnError(f"there is no {self.needs}; {found}. {self.remedy}")

    def find_header(self, rows: Sequence[Sequence[Header]]) -> tuple[int, int, Places]:
        """The header's row, which of that row's readings is right, and the wanted columns in it."""
        best: tuple[int, int, Places] | None = None
        for row, readings in enumerate(rows):
            for reading, cells in enumerate(readings):
                places = self.pick(cells)
                if len(places) > (len(best[2]) if best else 0):
                    best = row, reading, places
            # A lone word such as "Text" may be a title, with the real header just below it.
            if best and (_filled(rows[best[0]][best[1]]) > 1 or row >= best[0] + 3):
                break
        if best and len(best[2]) == 1:
            # One such word in a row that is no wider than those above is more likely a value.
            widths = [_filled(readings[best[1]]) for readings in rows[: best[0] + 1]]
            best = None if 1 < widths[-1] <= max(widths[:-1], default=0) else best
        if best is None:
            widest = max((cells for readings in rows[:3] for cells in readings), key=_filled, default=[])
            raise self.missing(widest)
        return best


def named(required: Sequence[str], optional: Sequence[str] = ()) -> Columns:
    def pick(header: Header) -> Places:
        places = locate(header, required)
        return places | locate(header, optional) if len(places) == len(required) else {}

    listed = " and ".join(filter(None, [", ".join(required[:-1]), required[-1]]))
    return Columns(
        pick, f"header with the columns {listed}", essential=required, names=[*required, *optional]
    )


def column_key(name: str) -> str:
    """A column's name without letter case, spaces, hyphens and underscores."""
    return _UNCOUNTED.sub("", name).casefold()


def locate(header: Header, names: Iterable[str], *, stated: bool = False) -> Places:
    """The positions of those `names` that the header has.

    "id" goes before "_id". It goes before "ID" only if the user has `stated` it, since two tables that were
    stacked may each have filled one.
    """
    keys = [column_key(cell[:200]) for cell in header]
    places = {}
    for name in names:
        wanted = column_key(name)
        found = [place for place, key in enumerate(keys) if key == wanted]
        if exact := [place for place in found if header[place] == name]:
            found = exact if stated else [place for place in found if header[place].lower() == name.lower()]
        if len(found) > 1:
            spelt = " and ".join(dict.fromkeys(quoted(header[place]) for place in found))
            raise InputError(f"{len(found)} columns are named {spelt}. Merge them, or rename all but one.")
        if found:
            places[name] = found[0]
    return places


def first_of(header: Header, **spellings: Sequence[str]) -> Places:
    """For each keyword, the position of the first of its spellings that the header has."""
    keys = {column_key(cell[:200]) for cell in header}
    found = {
        name: (locate(header, [other])[other] for other in others if column_key(other) in keys)
        for name, others in spellings.items()
    }
    places = {name: next(each, None) for name, each in found.items()}
    return {name: place for name, place in places.items() if place is not None}


def _without_filler(frame: pl.DataFrame, header: Header) -> pl.DataFrame:
    """Drop empty rows, and the header where it comes again because files were joined."""
    first = frame.to_series(0).fill_null("").str.strip_chars(" \t\r\n\xa0\ufeff")
    if frame.width == 1 or not first.is_in(["", header[0].strip()]).any():
        return frame
    cells = [pl.col(name).fill_null("").str.strip_chars(" \t\r\n\xa0\ufeff") for name in frame.columns]
    empty = pl.all_horizontal(cell == "" for cell in cells)
    again = pl.all_horizontal(cell == name.strip() for cell, name in zip(cells, header, strict=True))
    return frame.filter(~(empty | again))


def picked(frame: pl.DataFrame, places: Places) -> pl.DataFrame:
    return pl.DataFrame([frame.to_series(place).alias(name) for name, place in places.items()])


def as_text(column: pl.Series) -> pl.Series:
    """A column of any type as strings. Whole numbers have no ".0", and a list is joined by line breaks."""
    kind = column.dtype
    if kind == pl.String:
        return column
    if kind == pl.Object:
        return as_text(python_column(column.name, column.to_list()))
    if kind.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    with suppress(pl.exceptions.PolarsError):
        if is_flat_list(kind):
            return column.cast(pl.List(pl.String)).list.join("\n")
        if not kind.is_nested():
            return column.cast(pl.String)
    raise InputError(f"the column {column.name} holds {kind}, not text. Choose another column.")


def is_flat_list(kind: pl.DataType) -> bool:
    return isinstance(kind, pl.List | pl.Array) and not kind.inner.is_nested()


def as_plain_text(column: pl.Series) -> pl.Series:
    """Any column as strings, with JSON for what is nested."""
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary, pl.Object):
        return pl.Series(column.name, list(map(_written, column.to_list())), pl.String)
    return column.cast(pl.String)


def python_column(name: str, values: Sequence[Any]) -> pl.Series:
    """Python values of any mix of types as strings, or as lists of strings if some are lists.

    Those of a kept column stay what they are, if they have one type.
    """
    if name.startswith(KEPT):
        return _typed_column(name, values)
    if set(map(type, values)) <= {str, type(None)}:
        try:
            return pl.Series(name, values, pl.String)
        except (UnicodeError, TypeError):
            pass  # Half of a surrogate pair: mended below.
    if not any(map(_is_list, values)):
        return pl.Series(name, [_string(value, name) for value in values], pl.String)
    lists = [value if _is_list(value) else [value] for value in values]
    strings = [[text for item in items if (text := _string(item, name)) is not None] for items in lists]
    return pl.Series(name, strings, pl.List(pl.String))


def _typed_column(name: str, values: Sequence[Any]) -> pl.Series:
    values = [None if not isinstance(value, str) and is_missing(value) else value for value in values]
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            column = pl.Series(name, values, pl.Float64 if float in kinds else None)
            # Polars takes an object's fields from the first, and would drop others in silence.
            if column.dtype != pl.Object and (dict not in kinds or column.to_list() == values):
                return column
    return pl.Series(name, list(map(_written, values)), pl.String)


def _written(value: Any) -> str | None:
    text = (
        json.dumps(value, default=str, ensure_ascii=False) if isinstance(value, list | dict) else str(value)
    )
    return None if value is None else encodable(text)


def encodable(text: str) -> str:
    """With ? for half of a surrogate pair, which JSON carries where a post was cut inside an emoji."""
    return text.encode(errors="replace").decode()


def is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or str(value) == "nan"


def _string(value: Any, column: str) -> str | None:
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, bytes | dict) or _is_list(value):
        kind = type(value).__name__
        raise InputError(f"the column {column} holds a {kind} value, {quoted(value)}. Give plain text.")
    if is_missing(value):
        return None
    return str(value).removesuffix(".0")


def _cell(value: Any) -> str:
    """Enough of any value to tell what kind of column it is in."""
    if isinstance(value, str):
        return encodable(value[: LIMITS.sample_characters])
    if isinstance(value, list | tuple):
        return _cell(" ".join(item for item in value if isinstance(item, str)))
    return str(value) if isinstance(value, Number | date) and not is_missing(value) else ""


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _filled(cells: Header) -> int:
    return sum(bool(cell.strip()) for cell in cells)
