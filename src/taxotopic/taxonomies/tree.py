"""The tree of topics."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

import polars as pl

from taxotopic.errors import InputError
from taxotopic.taxonomies.building import Entry, build
from taxotopic.taxonomies.descriptions import Fields, split_descriptions, written_descriptions
from taxotopic.taxonomies.names import STEP, name_key
from taxotopic.taxonomies.readers.outline import write_outline
from taxotopic.taxonomies.readers.reading import open_entries, saved_taxonomy


@dataclass(frozen=True, repr=False)
class Taxonomy:
    """Topics as parallel tuples, each parent before its subtree and siblings in the user's order."""

    ids: tuple[str, ...]
    titles: tuple[str, ...]
    descriptions: tuple[str, ...]  # The synonyms, exclusions and definition on one line, for people.
    parents: tuple[int, ...]  # The position of each topic's parent; -1 at the top level.
    synonyms: tuple[tuple[str, ...], ...]
    definitions: tuple[str, ...]
    exclusions: tuple[tuple[str, ...], ...]
    labels: tuple[dict[str, str], ...] = field(hash=False)  # Titles by language tag, if there are several.
    notations: tuple[str, ...]

    @classmethod
    def read(cls, source: Any, *, language: str | None = None, encoding: str | None = None) -> "Taxonomy":
        """Read a file, a list of titles or paths, a nested dict or a table.

        `language` picks the labels of a file that has them in several languages.
        """
        if isinstance(source, Taxonomy):
            return source
        if (saved := saved_taxonomy(source)) is not None:
            return cls.from_json(saved)
        with open_entries(source, language, encoding) as entries:
            if taxonomy := cls.of(entries):
                return taxonomy
            raise InputError("there are no topics. Write one title on each line, with subtopics indented.")

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Self:
        """The tree of the topics that a reader found."""
        return cls.from_json(build(entries))

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        children: list[list[int]] = [[] for _ in self.ids]
        for topic, parent in enumerate(self.parents):
            if parent >= 0:
                children[parent].append(topic)
        return tuple(map(tuple, children))

    @cached_property
    def depths(self) -> tuple[int, ...]:
        """Each topic's level, from 1 at the top."""
        depths: list[int] = []
        for parent in self.parents:
            depths.append(depths[parent] + 1 if parent >= 0 else 1)
        return tuple(depths)

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """Each topic's titles from the top down, as "A > B > C"."""
        paths: list[str] = []
        for title, parent in zip(self.titles, self.parents, strict=True):
            paths.append(paths[parent] + STEP + title if parent >= 0 else title)
        return tuple(paths)

    @cached_property
    def ends(self) -> tuple[int, ...]:
        """The position one past each topic's subtree."""
        ends = list(range(1, len(self) + 1))
        for topic in reversed(range(len(self))):
            if (parent := self.parents[topic]) >= 0:
                ends[parent] = max(ends[parent], ends[topic])
        return tuple(ends)

    def matches(self, name: str) -> list[int]:
        """The topics that `name` may mean.

        An exact id goes first, then an id, path, title or notation in any case.
        """
        exact, *folded = self._lookups
        if name in exact:
            return exact[name]
        key = name_key(name)
        return next((lookup[key] for lookup in folded if key in lookup), [])

    def find(self, name: str) -> int:
        """The position of the one topic with this id, path or title."""
        name = str(name)
        found = self.matches(name)
        if len(found) == 1:
            return found[0]
        if found:
            choices = ", ".join(map(self._describe, found[:5]))
            raise InputError(f"{name!r} names {len(found)} topics: {choices}. Give the path or the id.")
        known = {key: topics[0] for lookup in self._lookups[1:] for key, topics in lookup.items()}
        close = dict.fromkeys(known[key] for key in get_close_matches(name_key(name)[:200], known))
        hint = f"Did you mean {' or '.join(map(self._describe, close))}?" if close else ""
        raise InputError(f"The taxonomy has no topic {name!r}. {hint or 'Give an id, a path or a title.'}")

    def to_frame(self) -> pl.DataFrame:
        """A table that reads back as the same taxonomy. Notations and labels get columns if there are any."""
        columns: dict[str, Any] = {
            "id": self.ids,
            "parent": [self.ids[parent] if parent >= 0 else None for parent in self.parents],
            "title": self.titles,
            "description": self._written_descriptions(),
        }
        if any(self.notations):
            columns["notation"] = self.notations
        for tag in sorted({tag for labels in self.labels for tag in labels}):
            columns[f"title ({tag})"] = [labels.get(tag) for labels in self.labels]
        return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))

    def to_json(self) -> dict[str, list[Any]]:
        """The taxonomy as a model saves it, from format 2 on."""
        return json.loads(json.dumps({each.name: getattr(self, each.name) for each in fields(self)}))

    @classmethod
    def from_json(cls, data: Mapping[str, list[Any]]) -> Self:
        """Read what `to_json` gave, in this release or an earlier one."""
        if "synonyms" not in data:
            return cls.from_format_1(data)
        return cls(
            ids=tuple(data["ids"]),
            titles=tuple(data["titles"]),
            descriptions=tuple(data["descriptions"]),
            parents=tuple(data["parents"]),
            synonyms=tuple(map(tuple, data["synonyms"])),
            definitions=tuple(data["definitions"]),
            exclusions=tuple(map(tuple, data["exclusions"])),
            labels=tuple(map(dict, data["labels"])),
            notations=tuple(data["notations"]),
        )

    @classmethod
    def from_format_1(cls, data: Mapping[str, list[Any]]) -> Self:
        """Format 1 held only descriptions. They stay as saved, since they order its arrays."""
        split, count = split_descriptions(data["descriptions"]), len(data["ids"])
        added: dict[str, list[Any]] = {
            "synonyms": [each.synonyms for each in split],
            "definitions": [each.definition for each in split],
            "exclusions": [each.exclusions for each in split],
            "labels": [{}] * count,
            "notations": [""] * count,
        }
        return cls.from_json({**data, **added})

    def __str__(self) -> str:
        """The outline, which reads back as the same tree."""
        return write_outline(self.depths, self.titles, self._written_descriptions())

    def __repr__(self) -> str:
        return f"<Taxonomy: {self.summary()}>"

    def summary(self) -> str:
        depth = max(self.depths, default=0)
        return f"{len(self):,} topics, {self.parents.count(-1):,} at the top level, depth {depth}"

    def _written_descriptions(self) -> list[str]:
        stated = list(map(Fields, self.synonyms, self.definitions, self.exclusions))
        return written_descriptions(self.descriptions, stated)

    def _describe(self, topic: int) -> str:
        path, topic_id = self.paths[topic], self.ids[topic]
        return repr(path) if path == topic_id else f"{path!r} (id {topic_id})"

    @cached_property
    def _lookups(self) -> list[dict[str, list[int]]]:
        lookups = [{topic_id: [topic] for topic, topic_id in enumerate(self.ids)}]
        for names in (self.ids, self.paths, self.titles, self.notations):
            lookup = defaultdict(list)
            for topic, name in enumerate(names):
                if name:
                    lookup[name_key(name)].append(topic)
            lookups.append(dict(lookup))
        return lookups
