"""A topic's synonyms, definition and exclusions, and the one line of text that shows all three.

A description is read from the left, a passage between semicolons at a time. A passage lists synonyms,
until one has an item of more than four words: there the definition starts. An item that starts with a
hyphen is an exclusion. The words `synonyms:` and `definition:` overrule the count of words.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from taxotopic.taxonomies.names import one_line

_LONGEST_SYNONYM = 4  # Words.
_LONG_UNSPACED = re.compile(r"[\u3040-\u9fff]{11}")  # Chinese or Japanese.
_MARKS = ",、，;；"
_EXCLUDED = re.compile(r'-["“\w]')
_EXCLUSION = re.compile(rf'(^|[{_MARKS}] ?| )-(["“\w](?:(?! -\w)[^{_MARKS}])*)')
_QUOTED = r'"(?:[^"]|"")*"'
_ITEM = re.compile(
    rf"(?P<definition>definition:.*)|-?{_QUOTED}(?= ?(?:[{_MARKS}]|$))|[^{_MARKS} ][^{_MARKS}]*"
)
_NAMED = re.compile(r"^synonyms:|(?:^|; ?)definition:")


class Fields(NamedTuple):
    synonyms: tuple[str, ...] = ()
    definition: str = ""
    exclusions: tuple[str, ...] = ()

    def __str__(self) -> str:
        return _line(self.synonyms, self.exclusions, self.definition)


def merged(*several: Fields) -> Fields:
    """All that the fields say, each thing once and on one line."""
    return Fields(
        _distinct(word for fields in several for word in fields.synonyms),
        "; ".join(_distinct(fields.definition for fields in several)),
        _distinct(word for fields in several for word in fields.exclusions),
    )


def stated_fields(synonyms: Iterable[str], definition: str, exclusions: Iterable[str]) -> Fields:
    """From a table's cells or a dict's values. Among synonyms, `-word` is an exclusion here too."""
    wanted, unwanted = _listed(synonyms), _listed(exclusions)
    return Fields(wanted.synonyms, definition, wanted.exclusions + unwanted.synonyms + unwanted.exclusions)


def split_items(cell: str) -> list[str]:
    """Where line breaks or bars part most items, as in ESCO, a comma belongs to its item."""
    lines = [line for line in re.split(r"[\r\n|]", cell) if line.strip()]
    if len(lines) > max(1, 2 * sum(bool(re.search(f"[{_MARKS}]", line)) for line in lines)):
        return lines
    return re.split(rf"[{_MARKS}\r\n|]|\s(?=-\w)", cell)


def split_descriptions(descriptions: Sequence[str], stated: Sequence[Fields] | None = None) -> list[Fields]:
    """Each topic's fields: those that are `stated`, with those in its description.

    A short description that reads like a sentence is a definition where most topics have one, or where
    the topic's synonyms are stated apart.
    """
    stated = stated or [Fields()] * len(descriptions)

    def split_all(expects_prose: bool) -> list[Fields]:
        return [
            merged(own, _split(text, expects_prose or bool(own.synonyms))) if text or any(own) else own
            for text, own in zip(descriptions, stated, strict=True)
        ]

    found = split_all(False)
    return split_all(True) if sum(bool(each.definition) for each in found) > len(found) / 2 else found


def shown_description(typed: str, stated: Fields, fields: Fields) -> str:
    """Free text stays as it was typed. Anything else is shown in one order."""
    return str(fields) if any(stated) or _NAMED.search(typed) else typed


def written_descriptions(descriptions: Sequence[str], fields: Sequence[Fields]) -> list[str]:
    """Descriptions that split into exactly these `fields`: those that would not get their parts named."""
    written, plain = list(descriptions), set(range(len(descriptions)))
    while True:  # Naming some definitions can tip the taxonomy into expecting prose.
        found = split_descriptions(written)
        if not (misread := {topic for topic in plain if found[topic] != fields[topic]}):
            return written
        for topic in misread:
            written[topic] = _with_names(fields[topic])
        plain -= misread


def _split(description: str, expects_prose: bool) -> Fields:
    if _NAMED.search(description):
        return _split_named(description)
    exclusions = []

    def take(found: re.Match[str]) -> str:
        # In running text, a hyphen may be a minus sign or a dash.
        in_prose = found[1] == " " and _is_long(description[max(found.start() - 200, 0) : found.start()])
        if in_prose and (found[2][0].isdigit() or _is_long(found[2])):
            return found[0]
        exclusions.append(_unquoted(found[2].strip()))
        return found[1] if found[1].strip() in (";", "；") else ""

    rest = _EXCLUSION.sub(take, description).strip(_MARKS + " ")
    synonyms: list[str] = []
    for passage in re.finditer("[^;；]+", rest):
        items = [item.strip() for item in re.split("[,、，]", passage[0]) if item.strip()]
        is_last = passage.end() == len(rest)
        if any(map(_is_long, items)) or (expects_prose and is_last and _is_sentence(items)):
            return Fields(tuple(synonyms), rest[passage.start() :].lstrip(_MARKS + " "), tuple(exclusions))
        synonyms += map(_unquoted, items)
    return Fields(tuple(synonyms), "", tuple(exclusions))


def _split_named(description: str) -> Fields:
    found = list(_ITEM.finditer(description.removeprefix("synonyms:")))
    definition = found.pop()[0].removeprefix("definition:") if found and found[-1]["definition"] else ""
    return _listed(item[0] for item in found)._replace(definition=definition)


def _with_names(fields: Fields) -> str:
    def quoted(word: str) -> str:
        is_plain = re.fullmatch(rf'\w[^{_MARKS}":]*', word)
        return word if is_plain else '"' + word.replace('"', '""') + '"'

    definition = fields.definition and f"definition: {fields.definition}"
    line = _line(map(quoted, fields.synonyms), map(quoted, fields.exclusions), definition)
    return line if definition else f"synonyms: {line}"


def _line(synonyms: Iterable[str], exclusions: Iterable[str], definition: str) -> str:
    listed = ", ".join([*synonyms, *(f"-{word}" for word in exclusions)])
    return "; ".join(filter(None, [listed, definition]))


def _listed(items: Iterable[str]) -> Fields:
    words = [item.strip() for item in items if item.strip()]
    return Fields(
        tuple(_unquoted(word) for word in words if not _EXCLUDED.match(word)),
        exclusions=tuple(_unquoted(word[1:]) for word in words if _EXCLUDED.match(word)),
    )


def _unquoted(item: str) -> str:
    return item[1:-1].replace('""', '"') if re.fullmatch(f"{_QUOTED}|“[^“”]*”", item) else item


def _distinct(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(one_line, words))))


def _is_long(item: str) -> bool:
    return len(item.split()) > _LONGEST_SYNONYM or bool(_LONG_UNSPACED.search(item))


def _is_sentence(items: list[str]) -> bool:
    """As "Payments, to retired people", and unlike "Premier League" or "soccer, five a side"."""
    return items[0][0].isupper() and any(word.islower() for item in items for word in item.split()[1:])
