"""Author records from tables and BibTeX files."""

import os
from functools import cache
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io import read_table
from taxotopic.io.columns import as_text
from taxotopic.io.files import File, naming, opened, quoted

# A paper with thousands of authors would otherwise make millions of pairs.
MOST_COAUTHORS = 50
_BIBTEX = (".bib", ".bibtex", ".bib.gz")
_TEXTS = ("name", "title", "venue", "affiliation")
# Each column takes the first of these BibTeX fields that is filled.
_FIELDS = {
    "title": ("title",),
    "venue": ("journal", "journaltitle", "booktitle", "school", "publisher"),
    "affiliation": ("affiliation",),
    "year": ("year", "date"),
}
# The last two separate the items of a list that pandas or JSON has written into a cell.
_SEPARATORS = r"""[;|\n；、]|\s(?i:and|&)\s|',\s*['"]|",\s*['"]"""


def read_records(source: Any, encoding: str | None) -> pl.DataFrame:
    """`id`, `name`, `title`, `venue`, `affiliation`, `coauthors` as lists, `year`, and `paper`.

    Records with the same `paper` are different authors of one publication.
    """
    if isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(_BIBTEX):
        with opened(source, encoding) as file:
            return _completed(_read_bibtex(file))
    optional = ("id", "coauthors", "venue", "year", "affiliation")
    table = read_table(source, required=("name", "title"), optional=optional, encoding=encoding)
    with naming(os.fspath(source) if isinstance(source, str | os.PathLike) else "The table"):
        return _completed(table)


def _completed(table: pl.DataFrame) -> pl.DataFrame:
    if table.is_empty():
        raise InputError("there are no records. Give one row for each author of a publication.")
    rows = pl.int_range(1, len(table) + 1, eager=True).cast(pl.String)
    nothing = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    ids = as_text(table.get_column("id", default=rows))
    if ids.has_nulls():
        raise InputError(f"record {ids.is_null().arg_true()[0] + 1:,} has no id. Give it one.")
    if ids.is_duplicated().any():
        raise InputError(f"two records have the id {quoted(ids.filter(ids.is_duplicated())[0])}. Change one.")
    years = as_text(table.get_column("year", default=nothing)).str.extract(r"\b([12][0-9]{3})")
    return pl.DataFrame(
        {
            "id": ids,
            **{name: as_text(table.get_column(name, default=nothing)).fill_null("") for name in _TEXTS},
            "coauthors": _name_lists(table.get_column("coauthors", default=nothing)),
            "year": years.cast(pl.Float64),
            "paper": table.get_column("paper", default=rows),
        }
    )


def _name_lists(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells
    cells = cells.str.replace_all(_SEPARATORS, ";")
    # A comma separates names when each side of it is more than a word: "Ann Roe, Bo Li", not "Roe, Ann B".
    several = cells.str.contains(r"^[^,;]+\S\s\S[^,;]*(,\s*[^,;\s]+\s[^,;]+)+,?(;[^,;]+)?$")
    if several.sum() > cells.str.contains(",", literal=True).sum() / 2:
        cells = cells.str.replace_all(",", ";", literal=True)
    return cells.str.split(";")


def _read_bibtex(file: File) -> pl.DataFrame:
    """A record for each author of each entry. Its id is the entry's key and the author's place."""
    from bibtexparser.middlewares.names import split_multiple_persons_names

    from taxotopic.shorttext.bibtex import read_entries
    from taxotopic.shorttext.latex import plain_text

    plain, records = cache(plain_text), []
    for key, fields in read_entries(file.text()).items():
        authors = split_multiple_persons_names(fields.get("author", ""))
        names = [plain(name) for name in authors if name != "others"]
        shared = {"paper": key, "coauthors": names[:MOST_COAUTHORS]}
        for column, choices in _FIELDS.items():
            shared[column] = plain(next(filter(None, map(fields.get, choices)), ""))
        records += [{"id": f"{key}:{place}", "name": name, **shared} for place, name in enumerate(names, 1)]
    if not records:
        raise InputError("no entry has an author. Give a BibTeX file with author fields.")
    return pl.DataFrame(records)
