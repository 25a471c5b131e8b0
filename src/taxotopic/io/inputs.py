"""From the paths that a user gives to the tables and runs of text files that hold the documents."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.choosing import TEXT_NAMES
from taxotopic.io.columns import Columns, column_key
from taxotopic.io.files import File, find_file, naming
from taxotopic.io.ownership import is_result
from taxotopic.io.sources import format_of, read_file, read_memory
from taxotopic.io.texts import PAGE_SUFFIXES, TEXT_SUFFIXES, list_folder, read_lines, read_texts


@dataclass(frozen=True)
class Input:
    name: str
    frames: Callable[[Columns], Iterable[pl.DataFrame]]
    has_header: bool = True  # False for JSON, where a key may first appear far down the file.
    is_untyped: bool = False  # Whether all values come as text, as from a CSV file.


def in_memory(name: str, source: Any) -> Input:
    return Input(name, lambda columns: [read_memory(source, columns)])


def in_files(paths: Sequence[Any], encoding: str | None, are_tables: bool, stack: ExitStack) -> list[Input]:
    """`are_tables` says that the user has named a column, so that no file is read as plain lines."""
    found = [find_file(path, encoding, stack) for path in paths]
    if len(found) == 1 and found[0].path.is_file() and found[0].suffix not in PAGE_SUFFIXES:
        return [_one_file(found[0], are_tables)]
    results = {file for file in found if is_result(file.path)}
    if len(results) < len(set(found)):  # A pattern such as *.csv matches last week's result too.
        for file in sorted(results, key=lambda file: file.name):
            file.note("it is a result of taxotopic, and is not read beside other files.", logging.WARNING)
        found = [file for file in found if file not in results]
    files = [
        file
        for each in found
        for file in (list_folder(each, prefixed=len(paths) > 1) if each.path.is_dir() else [each])
    ]
    if not files:
        raise InputError("The folders hold only results of taxotopic. To read one, name the file.")
    inputs = []
    for are_texts, group in groupby(files, lambda file: file.suffix in TEXT_SUFFIXES):
        if are_texts:
            inputs.append(Input("Text files", partial(lambda texts, _: read_texts(texts), list(group))))
        else:
            inputs += [_one_file(file, are_tables) for file in group]
    return inputs


def _one_file(file: File, are_tables: bool) -> Input:
    with naming(file.name):
        frames, kind = partial(_table_or_lines, file, are_tables), format_of(file)
        return Input(file.name, frames, kind != "json", kind not in ("json", "parquet"))


def _table_or_lines(file: File, are_tables: bool, columns: Columns) -> Iterator[pl.DataFrame]:
    """A file whose name shows no format is a table if its first line is a header."""
    if format_of(file) != "text" or are_tables:
        return read_file(file, columns)
    first = next(file.blocks(), b"")[:4096].decode(errors="replace").lstrip().partition("\n")[0]
    names = {column_key(cell.strip('"\r')) for mark in ",;\t|" for cell in first.split(mark)}
    # Alone on its line, a word such as "Summary" is a heading.
    known = {"id", "title", "text", "date", *(TEXT_NAMES if len(names) > 1 else ())}
    return read_file(file, columns) if names & known else read_lines(file)
