"""The work folder's copy of the taxonomy, and the changes that the page makes to it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from taxotopic._runtime.workers import lazy
from taxotopic.checking.files import WorkFile
from taxotopic.checking.finding import Finder, position_of
from taxotopic.errors import InputError
from taxotopic.io.files import quoted
from taxotopic.labels.cells import is_known, shortest_names
from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy
from taxotopic.taxonomies.building import Entry
from taxotopic.taxonomies.descriptions import Fields, merged, split_items, stated_fields
from taxotopic.taxonomies.names import name_key, one_line

FILE = "taxonomy.csv"


class Lookups:
    """What takes a while to work out for a large taxonomy."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy

    @lazy
    def finder(self) -> Finder:
        return Finder(self.taxonomy)

    @lazy
    def tree(self) -> Tree:
        return Tree(self.taxonomy)

    @lazy
    def names(self) -> list[str]:
        return shortest_names(self.taxonomy)


class Draft:
    """The taxonomy that answers name and the next refit uses. Until the first edit it is the model's."""

    def __init__(self, folder: Path, original: Taxonomy, language: str) -> None:
        self.file, self.original, self._language = WorkFile(folder / FILE), original, language
        self.lookups = Lookups(original)

    @property
    def taxonomy(self) -> Taxonomy:
        return self.lookups.taxonomy

    def refresh(self) -> None:
        """Read the file if anything else has written it."""
        if not self.file.has_changed:
            return
        source = self.file.path if self.file.path.exists() else self.original
        self.lookups = Lookups(Taxonomy.read(source, language=self._language))
        self.file.was_read(self.taxonomy.to_frame())

    def position(self, topic_id: str) -> int:
        if (topic := position_of(topic_id, self.taxonomy)) is None:
            raise InputError(f"The taxonomy has no topic {quoted(topic_id)} now. Reload the page.")
        return topic

    def add_words(self, topic_id: str, words: str, is_excluded: bool) -> None:
        """`words` are parted by commas. One that the topic had the other way round changes sides."""
        items = split_items(words)
        new = stated_fields([], "", items) if is_excluded else stated_fields(items, "", [])
        if not any(map(str.isalnum, "".join(new.synonyms + new.exclusions))):
            raise InputError("There is no word to add. Type one, or several with commas between them.")
        topic = self.position(topic_id)
        self._set(
            topic, merged(_without(fields_of(topic, self.taxonomy), *new.synonyms, *new.exclusions), new)
        )

    def remove_word(self, topic_id: str, word: str) -> None:
        topic = self.position(topic_id)
        self._set(topic, _without(fields_of(topic, self.taxonomy), word))

    def add_topic(self, title: str, parent_id: str | None, words: str) -> str:
        """Returns the new topic's id."""
        if not (title := one_line(title)) or ">" in title:
            raise InputError("Give the topic a title, without a > in it.")
        if is_known(title, self.taxonomy):  # Answers name topics by their titles, which must stay clear.
            raise InputError(f"{quoted(title)} has a meaning in this taxonomy already. Choose another title.")
        parent = None if parent_id is None else self.position(parent_id)
        fields = stated_fields(split_items(words), "", [])
        self._save(Taxonomy.of([*self._entries(), Entry("new", parent, title, "the page", fields=fields)]))
        return self.taxonomy.ids[len(self.taxonomy) - 1 if parent is None else self.taxonomy.ends[parent] - 1]

    def remove_topic(self, topic: int) -> None:
        if self.taxonomy.children[topic] or len(self.taxonomy) == 1:
            raise InputError("Only a topic with none below it can be removed, and not the last one.")
        self._save(Taxonomy.of(entry for entry in self._entries() if entry.key != topic))

    def _entries(self) -> list[Entry]:
        old = self.taxonomy
        return [
            Entry(
                topic,
                None if parent < 0 else parent,
                old.titles[topic],
                "the taxonomy",
                id=old.ids[topic],
                fields=fields_of(topic, old),
                labels=old.labels[topic],
                notation=old.notations[topic],
            )
            for topic, parent in enumerate(old.parents)
        ]

    def _set(self, topic: int, fields: Fields) -> None:
        old = self.taxonomy
        values = {"synonyms": fields.synonyms, "exclusions": fields.exclusions, "descriptions": str(fields)}
        columns = {name: getattr(old, name) for name in values}
        changed: dict[str, Any] = {
            name: (*each[:topic], values[name], *each[topic + 1 :]) for name, each in columns.items()
        }
        self._save(replace(old, **changed))

    def _save(self, taxonomy: Taxonomy) -> None:
        self.file.write(taxonomy.to_frame())
        self.lookups = Lookups(taxonomy)


def fields_of(topic: int, taxonomy: Taxonomy) -> Fields:
    return Fields(taxonomy.synonyms[topic], taxonomy.definitions[topic], taxonomy.exclusions[topic])


def edited_titles(old: Taxonomy, new: Taxonomy) -> list[str]:
    """The titles of the topics that are new, gone or changed."""
    if old is new:
        return []
    before, after = (
        {name: (each.titles[n], each.paths[n], fields_of(n, each)) for n, name in enumerate(each.ids)}
        for each in (old, new)
    )
    return [row[0] for name, row in (before | after).items() if before.get(name) != after.get(name)]


def _without(fields: Fields, *words: str) -> Fields:
    keys = set(map(name_key, words))
    synonyms, exclusions = (
        tuple(word for word in each if name_key(word) not in keys)
        for each in (fields.synonyms, fields.exclusions)
    )
    return Fields(synonyms, fields.definition, exclusions)
