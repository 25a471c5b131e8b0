"""JSON, JSON Lines, and lists of dicts."""

import json
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from itertools import chain, islice
from operator import length_hint
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.choosing import BODIES
from taxotopic.io.columns import KEPT, Columns, Header, column_key, picked, python_column
from taxotopic.io.files import File, decode, quoted
from taxotopic.io.limits import LIMITS

_MOST_FIELDS = 200  # Of the fields that nobody asked for, this many are looked at.
_DEEPEST = 4  # How far inside objects such fields and lists of records are looked for.
# Only its name tells a feed's empty list of records from a record's empty list of tags.
_ITEMS = re.compile("items|entries|articles|posts|documents|docs|records|rows|results|data", re.IGNORECASE)

Record = Mapping[Any, Any]


def parse_json(text: str, first_line: int = 1, **options: Any) -> Any:
    try:
        return json.loads(text, strict=False, **options)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{place} is not valid JSON ({error.msg}). Mend it there.") from None
    except RecursionError:
        raise InputError("its JSON is nested too deeply. Flatten it.") from None


def read_json(file: File, columns: Columns) -> Iterator[pl.DataFrame]:
    """A list of records, alone or in an object; an object of columns; or a record on each line."""
    head = BytesIO(next(file.pieces()))
    lines = [line.strip() for line in islice(filter(bytes.strip, head), 2)] + [b"", b""]
    named_so = file.suffix in (".jsonl", ".ndjson") and not lines[0].startswith(b"[")
    if named_so or (lines[0].endswith(b"}") and lines[1].startswith(b"{")):
        yield from _read_lines(file, columns)
    elif isinstance(content := parse_json(file.text()), dict):
        yield _read_object(content, file, columns)
    else:
        yield from_records(content if isinstance(content, list) else [content], columns)


def _read_object(content: dict[str, Any], file: File, columns: Columns) -> pl.DataFrame:
    """An object holds columns, or is an envelope around the records, or is the one record."""
    values, lists = list(content.values()), dict(_record_lists(content))
    if content and all(isinstance(value, list | dict) for value in values):
        wanted = [values[place] for place in columns.pick(list(content)).values()]
        if not lists or (wanted and not any(_record_lists(dict(enumerate(wanted))))):
            return from_columns(content, columns)
    usable = [name for name, records in lists.items() if columns.pick(_fields(records, columns))]
    # Records with none of the columns may be a feed's authors, beside its empty list of items.
    candidates = usable or [name for name in lists if not lists[name]] or list(lists)
    chosen = max(candidates, key=lambda name: _size(lists[name]), default=None)
    if chosen and _is_record(content, chosen, lists[chosen], columns, are_all_usable=usable == list(lists)):
        chosen = None
    if others := [name for name in usable if name != chosen]:
        read = f"the list {quoted(chosen)}" if chosen else "the outer object"
        advice = f"To read {', '.join(map(quoted, others[:5]))} too, save each as a file of its own."
        file.note(f"only {read} is read. {advice}", logging.WARNING)
    records = lists[chosen] if chosen else [content]
    return from_records(records, columns) if records else pl.DataFrame()


def _is_record(
    content: Record, name: str, records: list[Any], columns: Columns, *, are_all_usable: bool
) -> bool:
    """Whether the object is itself the document, and no envelope around the list of `records` that it has."""
    own = {column_key(key): value for key, value in content.items() if isinstance(value, str)}
    if "text" in own or (own.keys() & set(BODIES) and not (records and _ITEMS.fullmatch(name))):
        return True
    is_longer = sum(map(len, own.values())) >= _size(records)
    return bool(records and columns.pick(list(content))) and is_longer and not are_all_usable


def _record_lists(content: Record, above: str = "", depth: int = 1) -> Iterator[tuple[str, list[Any]]]:
    for key, value in islice(content.items(), _MOST_FIELDS):
        if isinstance(value, list) and (isinstance(value[0], dict) if value else _ITEMS.fullmatch(str(key))):
            yield f"{above}{key}", value
        elif isinstance(value, dict) and depth < _DEEPEST:
            yield from _record_lists(value, f"{above}{key}.", depth + 1)


def _size(records: list[Any]) -> int:
    """About how many characters the records have."""
    first = records[: LIMITS.sample_rows]
    return len(str(first)) * len(records) // max(len(first), 1)


def from_records(records: Sequence[Any], columns: Columns) -> pl.DataFrame:
    """Records may differ in which keys they have, and in the keys' letter case. A string is a text."""
    rows = [{"text": record} if isinstance(record, str | None) else record for record in records]
    for row in rows:
        if not isinstance(row, Mapping):
            raise InputError(f'{quoted(row)} is not a record. Write each as {{"name": value, ...}}.')
    header, groups = _spellings(rows, columns)
    places = columns.outer_places(header, lambda place: isinstance(groups[place][0], _Path))
    columns.offer_sample(header, places, lambda place: _values(rows[: LIMITS.sample_rows], groups[place]))
    return pl.DataFrame([python_column(name, _values(rows, groups[place])) for name, place in places.items()])


class _Path(str):
    """The name of a field inside others, such as data.text."""


def _spellings(rows: Sequence[Record], columns: Columns) -> tuple[Header, list[list[Any]]]:
    """The fields that may be wanted or that the first rows have, and the keys that spell each."""
    keys: Iterable[Any] = dict.fromkeys(chain.from_iterable(rows))
    first = rows[: LIMITS.sample_rows]
    if columns.names:
        wanted = set(map(column_key, columns.names))
        seen = dict.fromkeys(key for row in first for key in _leaves(row))
        keys = [key for key in keys if columns.takes_all or column_key(str(key)) in wanted]
        stated = [_Path(name) for name in columns.names if "." in name and name not in keys]
        stated = [path for path in stated if any(_reach(row, path) is not None for row in rows)]
        keys = dict.fromkeys(
            chain(keys if columns.takes_all else (), islice(seen, _MOST_FIELDS), keys, stated)
        )
    spellings: dict[str, list[Any]] = {}
    for key in keys:
        spellings.setdefault(str(key).strip().casefold(), []).append(key)
    return [str(keys[0]) for keys in spellings.values()], list(spellings.values())


def _fields(records: Sequence[Any], columns: Columns) -> Header:
    rows = [record for record in records[: LIMITS.sample_rows] if isinstance(record, dict)]
    return _spellings(rows, columns)[0]


def _leaves(row: Record, depth: int = 1) -> Iterator[Any]:
    for key, value in islice(row.items(), _MOST_FIELDS):
        if isinstance(value, dict) and depth < _DEEPEST:
            yield from (_Path(f"{key}.{inner}") for inner in _leaves(value, depth + 1))
        else:
            yield key


def _values(rows: Sequence[Record], keys: list[Any]) -> list[Any]:
    if isinstance(keys[0], _Path):
        return [_reach(row, keys[0]) for row in rows]
    values: list[Any] = [None] * len(rows)
    for key in reversed(keys):
        values = [row.get(key, value) for row, value in zip(rows, values, strict=True)]
    return values


def _reach(value: Any, path: str) -> Any:
    """The field at a path such as data.text, or None. A list on the way gives a list."""
    if isinstance(value, list):
        return [found for item in value if (found := _reach(item, path)) is not None] or None
    if not isinstance(value, Mapping):
        return None
    if path in value:
        return value[path]
    step, _, rest = path.partition(".")
    alike = (key for key in value if column_key(str(key)) == column_key(step))
    key = step if step in value else next(alike, step)
    return _reach(value.get(key), rest) if rest else value.get(key)


def from_columns(content: Mapping[Any, Any], columns: Columns) -> pl.DataFrame:
    """A dict of columns. A column may be a dict by row, as pandas writes it."""
    header, values = list(map(str, content)), list(content.values())
    places = columns.places(header)
    wanted = {name: values[place] for name, place in places.items()}
    if all(isinstance(column, Mapping) for column in wanted.values()):
        rows = dict.fromkeys(row for column in wanted.values() for row in column)
        wanted = {name: [column.get(row) for row in rows] for name, column in wanted.items()}
    sizes = {-1 if isinstance(column, str) else length_hint(column, -1) for column in wanted.values()}
    if len(sizes) > 1 or -1 in sizes:
        raise InputError("its columns are not lists of one length. Give each a value for every row.")

    def cells(place: int) -> Iterable[Any]:
        column = values[place].values() if isinstance(values[place], Mapping) else values[place]
        return column if isinstance(column, Collection) and length_hint(column) else ()

    columns.offer_sample(header, places, cells)
    return pl.DataFrame([python_column(name, list(column)) for name, column in wanted.items()])


def _read_lines(file: File, columns: Columns) -> Iterator[pl.DataFrame]:
    line = 1
    for block in file.blocks():
        if (frame := _parse_uniform(block, columns)) is not None:
            yield frame
        else:
            lines = enumerate(decode(block, line).split("\n" if b"\n" in block else "\r"), line)
            if records := [parse_json(text, number) for number, text in lines if text.strip()]:
                yield from_records(records, columns)
        line += block.count(b"\n")


def _parse_uniform(block: bytes, columns: Columns) -> pl.DataFrame | None:
    """Polars' quick reading, if every record has a plain value for each wanted key.

    It is told the keys. Left to find them, it would make a column for each key of any record.
    """
    try:
        first = [json.loads(line) for line in islice(filter(bytes.strip, BytesIO(block)), LIMITS.sample_rows)]
        if not columns.names or not all(isinstance(row, dict) for row in first):
            return None
        header, groups = _spellings(first, columns)
        places = columns.places(header)
        wanted = {name: header[place] for name, place in places.items()}
        plain = (type(row.get(key)) in (str, int) for row in first for key in wanted.values())
        if not all(plain) or columns.takes_all or any(name.startswith(KEPT) for name in wanted):
            return None
        later = _later_keys(block, set(map(column_key, columns.names)).difference(map(column_key, header)))
        frame = pl.read_ndjson(block, schema=dict.fromkeys([*wanted.values(), *later], pl.String))
    except (pl.exceptions.PolarsError, ValueError, RecursionError):
        return None
    if any(frame[key].count() for key in later):
        return None
    frame = picked(frame, {name: frame.columns.index(key) for name, key in wanted.items()})
    # Polars writes a list or an object into a column of strings as JSON.
    if any(column.has_nulls() or column.str.contains(r'^[\[{]["\]}]').any() for column in frame):
        return None
    columns.offer_sample(header, places, lambda place: _values(first, groups[place]))
    return frame


def _later_keys(block: bytes, names: set[str]) -> list[str]:
    """The keys, at any depth, that spell one of `names`."""
    if not names:
        return []
    spelt = "|".join("[ _-]*".join(map(re.escape, name)) for name in sorted(names))
    found = pl.Series([block]).cast(pl.String).str.extract_all(f'(?i)"[ _-]*(?:{spelt})[ _-]*"\\s*:')[0]
    return [key.split('"')[1] for key in found.unique()]
