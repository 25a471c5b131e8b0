"""What the words of two titles say about their topics."""

from collections.abc import Iterable
from itertools import islice

from taxotopic.tagging.features.names import BETWEEN_PARTS
from taxotopic.tagging.tree import Tree
from taxotopic.text import Analyser

# The terms of each thing that a title lists, so that "Hotels & motels" and "Motel and hotel" are one name.
Name = frozenset[tuple[str, ...]]


def names_of(tree: Tree, analyser: Analyser) -> list[list[Name]]:
    """Each topic's title, then its synonyms."""
    synonyms = tree.in_order(tree.taxonomy.synonyms)
    texts = [[title, *others] for title, others in zip(tree.titles, synonyms, strict=True)]
    names = iter(_analysed([text for own in texts for text in own], analyser))
    return [list(islice(names, len(own))) for own in texts]


def _analysed(texts: list[str], analyser: Analyser) -> Iterable[Name]:
    parts = [BETWEEN_PARTS.split(text) for text in texts]
    terms = iter(analyser.terms([part for own in parts for part in own]))
    for text, own in zip(texts, parts, strict=True):
        yield frozenset(filter(None, map(tuple, islice(terms, len(own))))) or frozenset([(text,)])


def covers(wide: Name, narrow: Name) -> bool:
    """Whether each part of `narrow` is a part of `wide`, or a kind of one: "red wine" of "wine"."""
    return all(any(part[-len(other) :] == other for other in wide) for part in narrow)
