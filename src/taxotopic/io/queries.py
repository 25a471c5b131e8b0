"""Queries: a table, lines of an id, a tab and a query, or bare queries."""

import os
import re
from itertools import takewhile
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.columns import Columns, Header, Places, as_text, column_key, first_of
from taxotopic.io.files import File, naming, opened, quoted
from taxotopic.io.small import cleaned, read_whole, with_note
from taxotopic.io.sources import format_of, read_memory

_QUERY_IDS = ("id", "qid", "queryid")
_QUERY_TEXTS = ("text", "query", "question", "title")
_FILLER = re.compile(r"[\s,;\x1a]*|# .*|```.*")
# "7;", "q7," or "PLAIN-7|", but neither "10,000 steps" nor "B12, vegans".
_NUMBERED = re.compile(r'^"?(\d+|[A-Za-z_-]+\d+(?!. ))"?[,;|](?!\d{3}\b)')
_WITH_ID = re.compile(r"\s*\S*\d\S* *\t")
_MOST_TITLE_LINES = 3


def read_queries(path: Any, encoding: str | None = None) -> pl.DataFrame:
    """`id` and `text`. Queries without ids are numbered from 1."""
    columns = Columns(_pick_queries, "column named text or query", essential=["text"])
    if not isinstance(path, str | os.PathLike):
        with naming("The queries"):
            return _checked(cleaned(read_memory(path, columns)))
    with opened(path, encoding) as file:
        lines = file.lines() if format_of(file) in ("text", "delimited") else None
        if lines is None or _has_header(lines):
            return _checked(read_whole(file, with_note(columns, file)))
        filled = {number: line for number, line in enumerate(lines, 1) if not _FILLER.fullmatch(line)}
        return _checked(cleaned(_query_lines(_without_title(filled, file), file.suffix)))


def _pick_queries(header: Header) -> Places:
    places = first_of(header, id=_QUERY_IDS, text=_QUERY_TEXTS)
    return places if "text" in places else {}


def _has_header(lines: list[str]) -> bool:
    """A query may be the very word "title", so a header is a first line, or one that also names ids."""
    filled = [line for line in lines[:50] if line.strip(" ,;\t")]
    if filled[1:] and "\t" not in filled[0].strip() and all(map(_WITH_ID.match, filled[1:])):
        return False  # One word, such as "Query", cannot head two columns.
    for number, line in enumerate(filled):
        for separator in "\t,;|":
            names = {column_key(cell.strip(' "')) for cell in line.split(separator)} - {""}
            if names.intersection(_QUERY_TEXTS) and (
                names.intersection(_QUERY_IDS) or (number == 0 and not any(map(str.isdigit, names)))
            ):
                return True
    return False


def _without_title(filled: dict[int, str], file: File) -> dict[int, str]:
    """Drop what stands above numbered queries, unless it may be one of them that has lost its tab."""
    lines = list(filled.values())
    titles = list(takewhile(lambda line: not re.search(r"^\s*\S*\d|\t", line.strip()), lines))
    rest = lines[len(titles) :]
    if not 0 < len(titles) <= _MOST_TITLE_LINES or not rest:
        return filled
    if not all(map(_WITH_ID.match, rest)) and not (
        len(rest) > len(titles) and all(map(_NUMBERED.match, rest))
    ):
        return filled
    numbers = list(filled)[len(titles) :]
    file.note(f"the queries start on line {numbers[0]}; what stands above it is not read.")
    return dict(zip(numbers, rest, strict=True))


def _query_lines(filled: dict[int, str], suffix: str) -> pl.DataFrame:
    """`filled` has the lines by their numbers."""
    if not any("\t" in line.strip() for line in filled.values()):
        if filled and all(map(_NUMBERED.match, filled.values())):
            filled = {number: _NUMBERED.sub("\\1\t", line) for number, line in filled.items()}
        elif suffix == ".csv":
            raise InputError("it has no header. Add a first line such as id,text.")
        elif len(filled) > 1 and all(line.split()[0].isdigit() for line in filled.values()):
            raise InputError(
                "each line starts with a number, but has no tab. Put a tab between id and query, "
                "or add a first line that says text if the numbers belong to the queries."
            )
        else:
            return pl.DataFrame({"text": list(map(_unquoted, filled.values()))}, {"text": pl.String})
    elif all(sum(bool(cell.strip()) for cell in line.split("\t")) > 2 for line in filled.values()):
        raise InputError(
            "it has more than two columns and no header. Add a first line that names the id and the text."
        )
    pairs = []
    for number, line in filled.items():
        before, tab, after = line.partition("\t")
        if not tab or not (after.strip() or len(before.split()) == 1):
            raise InputError(
                f"line {number}, {quoted(line)}, is not an id, a tab and a query. Mend or remove it."
            )
        pairs.append((_unquoted(before), _unquoted(after)))
    return pl.DataFrame(pairs, ["id", "text"], orient="row")


def _unquoted(cell: str) -> str:
    """The cell without the quotes that a spreadsheet puts around it."""
    cell = cell.strip()
    inner = cell[1:-1]
    whole = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if whole else cell


def _checked(queries: pl.DataFrame) -> pl.DataFrame:
    if queries.is_empty():
        raise InputError("there are no queries. Write an id, a tab and a query on each line.")
    if "id" not in queries:
        queries = queries.with_row_index("id", 1)
    ids, texts = as_text(queries["id"]), as_text(queries["text"]).fill_null("")
    if ids.has_nulls():
        raise InputError(f"the query {quoted(texts.filter(ids.is_null())[0])} has no id. Give it one.")
    if ids.is_duplicated().any():
        raise InputError(f"two queries have the id {quoted(ids.filter(ids.is_duplicated())[0])}. Change one.")
    return pl.DataFrame([ids, texts])
