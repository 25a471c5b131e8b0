"""Tables with no header: a column of titles, or ids and titles as in Annif's TSV."""

import csv
import re

import polars as pl

from taxotopic.taxonomies.building import check_size

URI = re.compile(r"<[^\s<>]+>|[a-z][\w+.-]*://\S+|urn:\S+")


def only_column(lines: list[str]) -> list[str] | None:
    """The cells of a table that has one column; None if it has more."""
    try:
        for separator in ";\t,":
            if any("".join(row[1:]).strip() for row in csv.reader(lines, delimiter=separator)):
                return None
        return ["".join(row) for row in csv.reader(lines)]
    except csv.Error:  # A cell too long for a title.
        return None


def ids_and_titles(lines: list[str], *, numbers: bool) -> pl.DataFrame | None:
    """Rows of a URI, a title and perhaps a notation; with `numbers`, also of a whole number and a title."""
    filled = [line for line in lines if line.strip(' \t,;"\x1a') and not line.startswith(("# ", "```"))]
    for separator in "\t;,":
        if not filled or not re.match(rf'\s*"?({URI.pattern}|\d+)"? *{separator}', filled[0][:2000]):
            continue
        check_size(len(filled))
        rows = [_cells(line, separator) for line in filled]
        have_uris = all(len(row) in (2, 3) and URI.fullmatch(row[0]) for row in rows)
        have_numbers = numbers and all(len(row) == 2 and row[0].isdecimal() for row in rows)
        # A first title with no letter may be a column's number, and one that is a URI may be a parent.
        if (
            (have_uris or have_numbers)
            and re.search(r"[^\W\d]", rows[0][1])
            and not URI.fullmatch(rows[0][1])
        ):
            cells = [(row[0].strip("<>"), row[1], "".join(row[2:])) for row in rows]
            return pl.DataFrame(cells, ["id", "title", "notation"], orient="row")
    return None


def _cells(line: str, separator: str) -> list[str]:
    """Annif quotes nothing, so quotes are read as a spreadsheet's only where they enclose whole cells."""
    line = line.strip().rstrip(separator + " ")
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]
