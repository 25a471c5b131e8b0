"""The user's own columns, carried along with the documents. In a batch, their names start with `KEPT`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.columns import KEPT, Columns, Header, Places, as_plain_text, locate
from taxotopic.io.files import quoted

_WHOLE = r"0|-?[1-9][0-9]{0,14}"
_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
# Only what loses nothing as a number is one: not 007, nor the section 1.10, nor more digits than Excel holds.
_WRITTEN: dict[Any, str] = {
    pl.Int64: _WHOLE,
    pl.Float64: rf"{_WHOLE}|-?(?:0|[1-9][0-9]{{0,14}})\.(?:0|[0-9]*[1-9])",
    pl.Boolean: "true|false",
    pl.Date: _DAY + "(?: 00:00:00)?",  # A sheet holds a day as its midnight.
    pl.Datetime("us"): _DAY + "(?: [0-9]{2}:[0-9]{2}:[0-9]{2})?",
}


def with_kept(columns: Columns, names: Sequence[str], keep_all: bool) -> Columns:
    """Also the columns with these `names`, where a table has them, or all of its columns."""

    def pick(header: Header) -> Places:
        if not (places := columns.pick(header)):
            return {}
        kept = _all_of(header) if keep_all else locate(header, names, stated=True)
        is_id = {name for name, place in kept.items() if name == "id" and place == places.get("id")}
        return places | {KEPT + name: place for name, place in kept.items() if name not in is_id}

    return replace(columns, pick=pick, names=[*columns.names, *names], takes_all=keep_all)


def common_schema(tables: Iterable[tuple[pl.DataFrame, bool]]) -> pl.Schema:
    """One type for each kept column of all the tables, which is text if they disagree.

    The flag beside a table says that it is from a CSV file or a sheet, whose values all come as text.
    """
    kinds: dict[str, set[Any]] = defaultdict(set)
    for table, is_untyped in tables:
        for column in (column for column in table if column.name.startswith(KEPT)):
            kinds[column.name].add(_written_kind(column) if is_untyped else _kind(column))
    return pl.Schema({name: _common(found - {pl.Null()}) for name, found in kinds.items()})


def conformed(table: pl.DataFrame, schema: pl.Schema, height: int) -> list[pl.Series]:
    """The table's columns of `schema`, with its types. One that the table lacks is empty."""
    columns = (table.get_column(name, default=pl.Series(name).clear(height)) for name in schema)
    return list(map(_converted, columns, schema.dtypes()))


def check_kept(names: Sequence[str], known: Collection[str], remedy: str) -> None:
    for name in names:
        if KEPT + name not in known and name != "id":
            raise InputError(f"The documents have no column {quoted(name)}. {remedy}")


def unused_name(name: str, taken: Collection[str]) -> str:
    """A kept column's name in a result that has the columns `taken`."""
    name = name.removeprefix(KEPT)
    while name.casefold() in map(str.casefold, taken):
        name = f"input_{name}"
    return name


def _all_of(header: Header) -> Places:
    places: Places = {}
    for place, name in enumerate(map(str.strip, header)):
        if name:
            places[unused_name(name, places)] = place
    return places


def _kind(column: pl.Series) -> Any:
    return pl.Null() if column.dtype == pl.String and not column.count() else column.dtype


def _written_kind(column: pl.Series) -> Any:
    if (filled := column.filter(column != "")).is_empty():
        return pl.Null()
    for kind, pattern in _WRITTEN.items():
        if filled.str.contains(f"^(?:{pattern})$").all() and not _converted(filled, kind).has_nulls():
            return pl.Series(dtype=kind).dtype
    return pl.String()


def _common(kinds: set[Any]) -> Any:
    if len(kinds) == 1:
        return kinds.pop()
    if kinds and all(kind.is_numeric() for kind in kinds):
        return pl.Int64 if all(kind.is_integer() for kind in kinds) else pl.Float64
    return pl.Datetime("us") if kinds == {pl.Date(), pl.Datetime("us")} else pl.String


def _converted(column: pl.Series, kind: Any) -> pl.Series:
    if column.dtype == kind or not column.count():
        return column if column.dtype == kind else pl.Series(column.name, dtype=kind).clear(len(column))
    if kind == pl.String:
        return as_plain_text(column)
    if column.dtype == pl.String and kind == pl.Boolean:
        return column.replace("", None) == "true"
    if column.dtype == pl.String and kind.is_temporal():
        return (column + " 00:00:00").str.head(19).str.to_datetime("%F %T", strict=False).cast(kind)
    return column.cast(kind, strict=False)
