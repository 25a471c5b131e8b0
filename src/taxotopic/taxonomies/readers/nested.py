"""Nested dicts and lists, as in YAML and JSON."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, count
from typing import Any, TypeGuard

from taxotopic.errors import InputError
from taxotopic.io.columns import column_key
from taxotopic.io.files import quoted
from taxotopic.taxonomies.building import MOST_LEVELS, Entry, check_depth, check_size
from taxotopic.taxonomies.descriptions import split_items, stated_fields
from taxotopic.taxonomies.names import STEP
from taxotopic.taxonomies.readers.headers import ABOUT, LANGUAGE_TAG, TITLES
from taxotopic.taxonomies.readers.outline import split_description

_CHILDREN = ("children", "subtopics", "subcategories", "narrower", "topics", "categories", "taxonomy")
_FIELDS = {"id", "notation", *chain(*ABOUT.values()), *_CHILDREN}


def parse_yaml(text: str) -> Any:
    """Every scalar stays a string, so that the titles "No" and "007" keep their spelling."""
    import yaml

    class Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
        def construct_mapping(self, node: Any, deep: bool = False) -> dict[str, Any]:
            super().construct_mapping(node, deep)
            return unique_keys([tuple(map(self.construct_object, pair)) for pair in node.value])

        def construct_scalar(self, node: Any) -> str:
            return "" if not node.style and node.value in ("~", "null") else node.value

    try:
        depth = 0
        for event in yaml.parse(text, Loader):  # The loader itself would overflow the stack.
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > 4 * MOST_LEVELS:
                check_depth(depth, f"line {event.start_mark.line + 1}")
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place, cause = f"line {mark.line + 1}" if mark else "it", getattr(error, "problem", error)
        raise InputError(f"{place} is not valid YAML ({cause}). Mend it there.") from None


def unique_keys(pairs: list[Any]) -> dict[str, Any]:
    """Parsers keep only the last of two equal keys, which would lose a branch."""
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content:
            raise InputError(f"{quoted(key)} comes twice under one parent. Merge the two.")
        content[key] = value
    return content


def fields_of(node: Mapping[Any, Any]) -> dict[str, Any]:
    return {column_key(str(key)): value for key, value in node.items()}


def list_of_topics(content: Any) -> Any:
    """The content of a wrapper such as {"version": 2, "topics": [...]}; anything else as it is."""
    if isinstance(content, Mapping):
        inner = [key for key, value in content.items() if isinstance(value, Mapping | list | tuple)]
        if len(inner) == 1 and inner[0] in ("topics", "categories", "taxonomy"):
            return content[inner[0]]
    return content


def read_nested(content: Any) -> Iterator[Entry]:
    """A key is a title and its value a description or the subtopics; or a dict has title and children."""
    visits = count(1)

    def walk(node: Any, parent: int | None, path: tuple[str, ...]) -> Iterator[Entry]:
        for title, fields in _topics(node, STEP.join(path) or "the top level"):
            # YAML aliases can make a small file unfold without end.
            check_size(key := next(visits))
            place = quoted(STEP.join([*path, title]), 200)
            check_depth(len(path) + 1, place)
            yield _entry(Entry(key, parent, title, place), fields)
            for name in _CHILDREN:
                yield from walk(fields.get(name), key, (*path, title))

    return walk(content, None, ())


def _entry(entry: Entry, fields: dict[str, Any]) -> Entry:
    def words(name: str) -> list[str]:
        return _words(fields.get(name), entry.place)

    def items(kind: str) -> list[str]:
        """A list's items are whole, and a string is a list with commas."""
        return [
            item
            for name in ABOUT[kind]
            for item in (split_items(fields[name]) if isinstance(fields.get(name), str) else words(name))
        ]

    entry.id, entry.notation = "".join(words("id")) or None, ", ".join(words("notation"))
    entry.description = ", ".join(words("description"))
    entry.fields = stated_fields(items("synonyms"), ", ".join(words("definition")), items("exclusions"))
    if _are_labels(labels := fields.get("labels")):
        entry.labels = dict(labels)
    return entry


def with_label_columns(row: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """The record with its `labels` spread over keys such as "title (de)", as a table has them."""
    if not _are_labels(labels := row.get("labels")):
        return row
    return {**row, **{f"title ({tag})": label for tag, label in labels.items()}}


def _are_labels(value: Any) -> TypeGuard[Mapping[str, str]]:
    """Whether this maps language tags to titles. Otherwise "labels" may be the title of a subtopic."""
    return isinstance(value, Mapping) and all(
        isinstance(label, str) and label and re.fullmatch(LANGUAGE_TAG, str(tag))
        for tag, label in value.items()
    )


def _topics(node: Any, place: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for item in node if isinstance(node, list | tuple) else [node]:
        if isinstance(item, Mapping):
            fields = fields_of(item)
            title = next((name for name in TITLES if _is_word(fields.get(name))), None)
            if title is not None and (
                title in item or _FIELDS.intersection(fields) or isinstance(node, list)
            ):
                _check_fields(fields, str(fields[title]))
                yield str(fields[title]), fields
            elif _is_word(fields.get("id")) and fields.keys() <= {*_FIELDS, *TITLES}:
                raise InputError(f"the topic with the id {quoted(fields['id'])} has no title. Give it one.")
            else:
                yield from ((str(key), _content(value)) for key, value in item.items())
        elif _is_word(item):
            title, description = split_description(str(item))
            yield title, {"description": description}
        elif item is not None and item != "":
            raise InputError(
                f"under {place} there is a {type(item).__name__} with no title. Put each list under a title."
            )


def _check_fields(fields: dict[str, Any], title: str) -> None:
    for name, value in fields.items():
        if (
            name not in _FIELDS
            and isinstance(value, list)
            and any(isinstance(item, Mapping) for item in value)
        ):
            raise InputError(f"{quoted(title)} has a list named {quoted(name)}. Name subtopics `children`.")


def _content(value: Any) -> dict[str, Any]:
    if _is_word(value):
        return {"description": value}
    if isinstance(value, Mapping) and (
        stated := {
            key: inner
            for key, inner in value.items()
            if key in _FIELDS or (key == "labels" and _are_labels(inner))
        }
    ):
        # Subtopics may stand beside a description.
        others = {key: inner for key, inner in value.items() if key not in stated}
        return {"narrower": others} | stated
    return {"children": value}


def _words(value: Any, place: str) -> list[str]:
    values = [
        item for item in (value if isinstance(value, list | tuple) else [value]) if item not in (None, "")
    ]
    if not all(map(_is_word, values)):
        raise InputError(f"the id or description of {place} is not text. Give words, or a list of words.")
    return list(map(str, values))


def _is_word(value: Any) -> bool:
    return isinstance(value, str | int | float) and value != ""
