"""The entries of a BibTeX file, with their fields as BibTeX itself reads them."""

import re
from collections.abc import Iterator

import bibtexparser
from bibtexparser.model import Entry, ParsingFailedBlock, String

from taxotopic.errors import InputError, log

# Each @string can double the length of the one before it.
MOST_CHARACTERS = 1_000_000
_TOKEN = re.compile(r'\\[{}"]|[{}"#%\n]|[^{}"#%\n\\]+|\\')


def read_entries(text: str) -> dict[str, dict[str, str]]:
    """Each entry's fields by its key. Their names are in lower case, and their values are still LaTeX."""
    strings: dict[str, str] = {}
    entries: dict[str, dict[str, str]] = {}
    for block in bibtexparser.parse_string(text, parse_stack=[]).blocks:
        place = f"the entry on line {(block.start_line or 0) + 1:,}"
        # The parser sets aside what repeats a field or a name, but keeps what it read.
        read = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
        if read is None:
            raise InputError(f"{place} is not valid BibTeX. Mend or remove it.")
        if isinstance(read, String):
            strings[read.key.lower()] = _expanded(read.value, strings, place)
        elif isinstance(read, Entry):
            if read.key in entries:
                raise InputError(f"{place} repeats a key. Mend or remove it.")
            entries[read.key] = _fields(read, strings, place)
    by_key = {key.lower(): fields for key, fields in entries.items()}
    return {key: _inherited(fields, by_key) for key, fields in entries.items()}


def _fields(entry: Entry, strings: dict[str, str], place: str) -> dict[str, str]:
    """Of a repeated field, the first counts."""
    fields: dict[str, str] = {}
    for field in entry.fields:
        name = re.sub("%.*", "", field.key).strip().lower()  # The parser joins a comment to the next name.
        if name not in fields:
            fields[name] = _expanded(field.value, strings, place)
        elif name in ("author", "title"):
            log.warning(f"{place.capitalize()} has more than one {name} field. The first is used.")
    return fields


def _expanded(value: str, strings: dict[str, str], place: str) -> str:
    """The parts that `#` joins. The name of an undefined string stays, since it still tells venues apart."""
    text = ""
    for part in map(str.strip, _parts(value)):
        text += part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part)
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"{place} has a value of over {MOST_CHARACTERS:,} characters. Shorten it.")
    return text


def _parts(value: str) -> Iterator[str]:
    """Outside braces and quotes, `#` ends a part and `%` starts a comment."""
    part, depth, in_quotes, in_comment = "", 0, False, False
    for token in _TOKEN.findall(value):
        is_outside = depth == 0 and not in_quotes
        if in_comment or (is_outside and token == "%"):
            in_comment = token != "\n"
        elif is_outside and token == "#":
            yield part
            part = ""
        else:
            part += token
            depth += (token == "{") - (token == "}")
            in_quotes ^= depth == 0 and token == '"'
    yield part


def _inherited(fields: dict[str, str], by_key: dict[str, dict[str, str]]) -> dict[str, str]:
    """An entry takes what it lacks from its `crossref`, whose title is the title of the book it is in."""
    parent = by_key.get(fields["crossref"].strip().lower(), {}) if "crossref" in fields else {}
    return ({"booktitle": parent["title"]} if "title" in parent else {}) | parent | fields
