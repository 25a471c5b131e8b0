"""What one cell of labels says."""

import re
from typing import NamedTuple

from taxotopic.io.records import parse_json
from taxotopic.taxonomies import Taxonomy
from taxotopic.taxonomies.names import plain_number

NONE = -1  # In place of a topic: the document has none.

_NEGATION = re.compile(r"^(?:not\s+|[-−–]\s*)", re.IGNORECASE)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)\"""")


class Label(NamedTuple):
    topic: int  # A position in the taxonomy, or `NONE`.
    is_ruled_out: bool = False


def names_in(cell: str, taxonomy: Taxonomy) -> list[str]:
    """A cell holds one label, several with a mark between them, or a list as JSON or pandas writes it."""
    if taxonomy.matches(cell):
        return [cell]
    if listed := re.fullmatch(r'(?:\{\s*"\w+"\s*:\s*)?\[(.*)\]\s*\}?', cell, re.DOTALL):
        if items := _QUOTED.findall(listed[1]):
            return [name for single, double in items if (name := single or parse_json(f'"{double}"'))]
        cell = listed[1].replace(",", ";")
    if is_known(cell, taxonomy):
        return [cell]
    return [name for part in _split(cell, "[;\n]") for name in _loosely_split(part, taxonomy)]


def is_known(name: str, taxonomy: Taxonomy) -> bool:
    return name.casefold() == "none" or bool(taxonomy.matches(_reading(name, taxonomy)[0]))


def label_of(name: str, taxonomy: Taxonomy) -> Label:
    if name.casefold() == "none" and not taxonomy.matches(name):
        return Label(NONE)
    topic, is_ruled_out = _reading(name, taxonomy)
    return Label(taxonomy.find(topic), is_ruled_out)


def shortest_names(taxonomy: Taxonomy) -> list[str]:
    """For each topic, the first of its title, path and id that means no other topic."""
    spellings = enumerate(zip(taxonomy.titles, taxonomy.paths, taxonomy.ids, strict=True))
    return [next(name for name in names if taxonomy.matches(name) == [topic]) for topic, names in spellings]


def _reading(name: str, taxonomy: Taxonomy) -> tuple[str, bool]:
    """The topic's name, and whether it is ruled out. A real title goes before the syntax."""
    rest = _NEGATION.sub("", name)
    readings = [(name, False), (plain_number(name), False), (rest, True), (plain_number(rest), True)]
    return next((reading for reading in readings if taxonomy.matches(reading[0])), (rest, rest != name))


def _loosely_split(part: str, taxonomy: Taxonomy) -> list[str]:
    """A title may hold a comma, so these marks part labels only where the pieces are known."""
    if not is_known(part, taxonomy):
        for marks, enough in (("[,|]", all), ("#", any)):
            pieces = _split(part, marks)
            if pieces and enough(is_known(piece, taxonomy) for piece in pieces):
                return pieces
    return [part]


def _split(cell: str, marks: str) -> list[str]:
    return [piece.strip() for piece in re.split(marks, cell) if piece.strip()]
