"""From the topics that a reader found, in any order, to a checked tree."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from taxotopic.errors import InputError
from taxotopic.io.files import quoted
from taxotopic.taxonomies.descriptions import Fields, shown_description, split_descriptions
from taxotopic.taxonomies.names import STEP, name_key, one_line

MOST_TOPICS = 100_000
MOST_LEVELS = 20
MOST_LINES = 2_000_000  # More than topics, since a cell may have many.
MOST_FILE_BYTES = 200_000_000
MOST_TITLE_CHARACTERS = 1000


@dataclass
class Entry:
    """One topic as a file states it."""

    key: Hashable  # What its children call it.
    parent: Hashable | None
    title: str
    place: str  # Where it stands in the file, for messages.
    description: str = ""  # Free text, which is split into fields once the whole taxonomy is known.
    id: str | None = None  # Without one, the id is the path.
    retired: bool = False
    fields: Fields = field(default_factory=Fields)  # What the file states apart from the description.
    labels: dict[str, str] = field(default_factory=dict)
    notation: str = ""


def build(found: Iterable[Entry]) -> dict[str, list[Any]]:
    """The tree, laid out as `Taxonomy.to_json` does.

    Retired topics are left out, and their live children move up.
    """
    entries = list(islice(found, MOST_TOPICS + 1))
    check_size(len(entries))
    by_key: dict[Hashable, Entry] = {}
    below = defaultdict(list)
    for entry in entries:
        if (twin := by_key.setdefault(entry.key, entry)) is not entry:
            raise _twice(entry.id or entry.title, twin, entry)
        below[entry.parent].append(entry)
    for entry in entries:
        if entry.parent is not None and entry.parent not in by_key:
            raise InputError(
                f"{quoted(entry.title)} ({entry.place}) has the parent {quoted(entry.parent)}, which is not "
                "a topic. Add that topic, or leave the parent empty for the top level."
            )
    topics: list[tuple[str, str, int]] = []
    by_id: dict[str, Entry] = {}
    unreached = dict(by_key)
    waiting = [(entry, -1, "", 1) for entry in reversed(below[None])]
    while waiting:
        entry, parent, path, depth = waiting.pop()
        del unreached[entry.key]
        if not entry.retired:
            check_depth(depth, entry.place)
            title = _title(entry)
            path = path + STEP + title if path else title
            topic_id = entry.id or path
            if (twin := by_id.setdefault(topic_id, entry)) is not entry:
                raise _twice(topic_id, twin, entry)
            topics.append((topic_id, title, parent))
            parent, depth = len(topics) - 1, depth + 1
        waiting += [(child, parent, path, depth) for child in reversed(below.get(entry.key, ()))]
    if unreached:
        raise _cycle(unreached)
    return {
        "ids": [topic_id for topic_id, _, _ in topics],
        "titles": [title for _, title, _ in topics],
        "parents": [parent for _, _, parent in topics],
        **_details(list(by_id.values())),
    }


def _details(entries: list[Entry]) -> dict[str, list[Any]]:
    typed, stated = [one_line(entry.description) for entry in entries], [entry.fields for entry in entries]
    fields = split_descriptions(typed, stated)
    # Labels that only repeat the titles say nothing new.
    translated = any(label != entry.title for entry in entries for label in entry.labels.values())
    return {
        "descriptions": list(map(shown_description, typed, stated, fields)),
        "synonyms": [each.synonyms for each in fields],
        "definitions": [each.definition for each in fields],
        "exclusions": [each.exclusions for each in fields],
        "labels": [
            {tag: one_line(label) for tag, label in entry.labels.items() if tag and translated}
            for entry in entries
        ],
        "notations": [one_line(entry.notation) for entry in entries],
    }


class Paths:
    """Collects topics that are stated as paths. An ancestor need not be stated, and a path may repeat."""

    def __init__(self) -> None:
        self.entries: dict[tuple[str, ...], Entry] = {}

    def add(
        self, steps: Iterable[str], place: str, description: str = "", topic_id: str | None = None
    ) -> Entry:
        titles = list(map(one_line, steps))
        path = tuple(map(name_key, titles))
        check_depth(len(path), place)
        for depth in range(1, len(path) + 1):
            if path[:depth] not in self.entries:
                self.entries[path[:depth]] = Entry(
                    path[:depth], path[: depth - 1] or None, titles[depth - 1], place
                )
        check_size(len(self.entries))
        entry = self.entries[path]
        if topic_id and entry.id and topic_id != entry.id:
            raise InputError(
                f"{quoted(STEP.join(titles))} has two ids, {entry.id} ({entry.place}) and "
                f"{topic_id} ({place}). Remove one, or change its title."
            )
        entry.id = entry.id or topic_id
        if description and description != entry.description:
            entry.description = f"{entry.description}, {description}" if entry.description else description
        return entry


def check_size(topics: int) -> None:
    if topics > MOST_TOPICS:
        raise InputError(
            f"there are more than {MOST_TOPICS:,} topics, the limit. Keep the branches you need."
        )


def check_depth(depth: int, place: str) -> None:
    if depth > MOST_LEVELS:
        raise InputError(f"{place} is more than {MOST_LEVELS} levels deep, the limit. Merge some levels.")


def check_title(characters: int, place: str) -> None:
    if characters > MOST_TITLE_CHARACTERS:
        raise InputError(
            f"the title at {place} is longer than {MOST_TITLE_CHARACTERS:,} characters, the limit. "
            "Check that this is the taxonomy and not the documents."
        )


def _title(entry: Entry) -> str:
    title = one_line(entry.title)
    if not title:
        raise InputError(f"the topic at {entry.place} has no title. Give it one, or remove it.")
    check_title(len(title), entry.place)
    return title


def _twice(name: str, first: Entry, second: Entry) -> InputError:
    return InputError(
        f"{quoted(name)} comes twice, at {first.place} and {second.place}. Remove or rename one."
    )


def _cycle(unreached: dict[Hashable, Entry]) -> InputError:
    trail: dict[Hashable, int] = {}
    key = next(iter(unreached))
    while key not in trail:
        trail[key] = len(trail)
        key = unreached[key].parent
    loop = [quoted(unreached[step].title) for step in [*list(trail)[trail[key] :], key]]
    return InputError(
        f"the parents form a cycle from {unreached[key].place}: {' is under '.join(loop[:8])}. "
        "Give one of these another parent."
    )
