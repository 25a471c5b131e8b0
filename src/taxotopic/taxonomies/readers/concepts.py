"""Concepts with labels in several languages and any number of parents, as SKOS and IPTC state them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from taxotopic.errors import log
from taxotopic.taxonomies.building import Entry, check_size
from taxotopic.taxonomies.descriptions import Fields
from taxotopic.taxonomies.readers.languages import best_tag, is_in, warn_of_others


@dataclass
class Concept:
    titles: dict[str, str] = field(default_factory=dict)  # By language tag, like the next two.
    definitions: dict[str, str] = field(default_factory=dict)
    synonyms: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    parents: list[str] = field(default_factory=list)
    notation: str = ""
    retired: bool = False


def check_labelled(count: int) -> None:
    """Refuse a vast file early. A tenth of the things with labels may be schemes and collections."""
    check_size(count * 9 // 10)


def concept_entries(concepts: Mapping[str, Concept], language: str | None) -> Iterator[Entry]:
    """A concept with several parents goes under the first that the file names."""
    chosen, shared, untitled = [], [], []
    for key, concept in concepts.items():
        parents = [parent for parent in dict.fromkeys(concept.parents) if parent != key]
        known = [parent for parent in parents if parent in concepts]
        live = [parent for parent in known if not concepts[parent].retired]
        parent = next(iter(live or known or parents), None)
        if concept.retired or not concept.titles:
            untitled += [key] * (not concept.retired)
            yield Entry(key, known[0] if known else None, key, key, id=key, retired=True)
            continue
        tag = best_tag(concept.titles, language)
        chosen.append(tag)
        shared += [concept.titles[tag]] * (len(live) > 1)
        # Words in another language than the title's would only mislead.
        own = tag or language or "en"
        fitting = {
            other for other in (*concept.definitions, *concept.synonyms) if not other or is_in(other, own)
        }
        defined = concept.definitions.keys() & fitting
        definition = concept.definitions[best_tag(defined, tag)] if defined else ""
        synonyms = [word for other, words in concept.synonyms.items() if other in fitting for word in words]
        yield Entry(
            key,
            parent,
            concept.titles[tag],
            key,
            id=key,
            fields=Fields(tuple(synonyms), definition),
            labels=concept.titles,
            notation=concept.notation,
        )
    warn_of_others(chosen, language)
    if shared:
        log.warning(
            f"{len(shared):,} topics have several parents and go under the first, such as {shared[0]!r}."
        )
    if untitled:
        log.warning(f"{len(untitled):,} concepts have no label and are left out, such as {untitled[0]!r}.")
