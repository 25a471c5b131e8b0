"""The queries of a taxonomy: every way that a topic is named, by its title or its description."""

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain, pairwise

from taxotopic.guided.tree import Tree
from taxotopic.text import Analyser

_BETWEEN_PARTS = re.compile(r"[,/&;、，；]| and | or ", re.IGNORECASE)
_BETWEEN_ITEMS = re.compile(r"[,、，]|\s(?=-\w)")
_EXCLUDED = re.compile(r'-["“\w]')
# A description with a longer item is prose.
_LONGEST_SYNONYM = 4  # Words.
_LONG_UNSPACED = re.compile(r"[\u3040-\u9fff]{11}")  # Chinese or Japanese.


class Kind(IntEnum):
    TITLE = 0  # Or a synonym.
    PART = 1
    DEFINITION = 2
    EXCLUSION = 3


@dataclass(frozen=True)
class Name:
    """`phrases` are neighbouring terms, which count for more when a text has them in that order."""

    topic: int
    kind: Kind
    terms: tuple[str, ...]
    phrases: tuple[tuple[str, str], ...]


def names_of(tree: Tree, analyser: Analyser, *, descriptions: bool = True) -> list[Name]:
    described = tree.descriptions if descriptions else [""] * len(tree)
    expects_prose = is_glossary(described)
    spelt = [
        (topic, kind, text)
        for topic, (title, description) in enumerate(zip(tree.titles, described, strict=True))
        for kind, text in (*_title_texts(title), *_description_texts(description, expects_prose))
    ]
    stop_words, names = analyser.stop_words, []
    titled: defaultdict[int, set[str]] = defaultdict(set)
    for (topic, kind, _), terms in zip(spelt, analyser.terms([text for *_, text in spelt]), strict=True):
        content = [term for term in terms if term not in stop_words]
        if kind == Kind.TITLE:
            titled[topic].update(content)
        elif kind == Kind.DEFINITION:  # A definition that repeats the title confirms nothing.
            content = [term for term in content if term not in titled[topic]]
        if not content and kind in (Kind.TITLE, Kind.EXCLUSION):
            content = terms  # "The Who" has nothing else.
        if not content:
            continue
        # Stop words are skipped within a phrase, unless there would be none without them: "for sale".
        phrases = pairwise(content if len(content) > 1 else terms)
        if kind == Kind.DEFINITION or analyser.makes_pairs:
            phrases = pairwise(())
        distinct = tuple(dict.fromkeys(content)), tuple(dict.fromkeys(phrases))
        # What a topic excludes, its subtopics exclude too.
        topics = range(topic, tree.ends[topic] if kind == Kind.EXCLUSION else topic + 1)
        names += [Name(each, kind, *distinct) for each in topics]
    return names


def is_glossary(descriptions: list[str]) -> bool:
    """Whether most topics are defined in prose."""
    kinds = [kind for text in descriptions for kind, _ in _description_texts(text, False)]
    return kinds.count(Kind.DEFINITION) > len(descriptions) / 2


def without_exclusions(description: str) -> str:
    return ", ".join(text for kind, text in _description_texts(description, False) if kind != Kind.EXCLUSION)


def is_broad(title: str) -> bool:
    """Whether a title, or a part of it, is a single word."""
    return any(len(text.split()) == 1 for _, text in _title_texts(title))


def _title_texts(title: str) -> list[tuple[Kind, str]]:
    """The title, and its parts if it lists several.

    In "pet product and service" the last word shares the first part's "pet", so it does not stand alone.
    """
    parts = [part.split() for part in _BETWEEN_PARTS.split(title) if part.strip()]
    texts = [(Kind.TITLE, title)]
    for before, words in pairwise([[], *parts] if len(parts) > 1 else []):
        shared = before[:-1] if len(words) == 1 and "," not in title else []
        texts.append((Kind.PART, " ".join([*shared, *words])))
    return texts


def _description_texts(description: str, expects_prose: bool) -> list[tuple[Kind, str]]:
    """Between semicolons stands either a list of synonyms or prose. Both may hold `-excluded` items.

    With `expects_prose`, a last passage that looks like a sentence is prose however short it is.
    """
    texts: list[tuple[Kind, str]] = []
    passages = []
    for passage in re.split("[;；]", description):
        items = [item.strip() for item in _BETWEEN_ITEMS.split(passage)]
        texts += [(Kind.EXCLUSION, item[1:]) for item in items if _EXCLUDED.match(item)]
        if items := [item for item in items if item and not _EXCLUDED.match(item)]:
            passages.append(items)
    for place, items in enumerate(passages):
        is_last = place == len(passages) - 1
        if any(map(_is_long, items)) or (expects_prose and is_last and _is_sentence(items)):
            return [*texts, (Kind.DEFINITION, ", ".join(chain(*passages[place:])))]
        texts += [(Kind.TITLE, item) for item in items]
    return texts


def _is_long(item: str) -> bool:
    return len(item.split()) > _LONGEST_SYNONYM or bool(_LONG_UNSPACED.search(item))


def _is_sentence(items: list[str]) -> bool:
    """As "Payments, to retired people", and unlike "Premier League" or "soccer, five a side"."""
    return items[0][0].isupper() and any(word.islower() for item in items for word in item.split()[1:])
