"""Every way that a topic is named: its title, the title's parts, synonyms, definition and exclusions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

import numpy as np

from taxotopic.tagging.tree import Tree
from taxotopic.text import Analyser

BETWEEN_PARTS = re.compile(r"[,/&;、，；]| and | or ", re.IGNORECASE)
_BRACKETS = re.compile(r"\s+\(([^()]*)\)|（([^（）]*)）")
_PREFIX = re.compile(r"(\w+)\*")
_THE_REST = re.compile(
    r"(all |any |everything |anything |something )?(others?|else|misc\.?|miscellaneous|miscellany|various)"
    r"|un(categori[sz]ed|classified)|none of (the above|these)|the rest|sonstiges?|andere[s]?|verschiedenes"
    r"|autres?|divers|otr[oa]s?|outr[oa]s?|varios|altr[oi]|overige?|övrigt|andet|annet|muut?|inne|khác"
    r"|другое|прочее|разное|其他|其它|その他|기타"
)
_GENERAL_NOUNS = {"topic", "topics", "subjects", "issue", "issues", "category", "categories", "things"}


class Kind(IntEnum):
    TITLE = 0  # Or a synonym.
    PART = 1  # "Science" in "Science and technology".
    DEFINITION = 2
    EXCLUSION = 3
    QUALIFIER = 4  # "Planet" in "Mercury (planet)". It confirms a match, but never makes one.


@dataclass(frozen=True)
class Name:
    """`phrases` are neighbouring terms, which count for more when a text has them in that order.

    A term that ends in a star stands for the words that start so.
    """

    topic: int
    kind: Kind
    terms: tuple[str, ...]
    phrases: tuple[tuple[str, str], ...]
    text: str

    def replacing(self, term: str, other: str) -> "Name":
        def swapped(terms: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(other if each == term else each for each in terms)

        phrases = tuple((first, second) for first, second in map(swapped, self.phrases))
        return replace(self, terms=swapped(self.terms), phrases=phrases)


def names_of(tree: Tree, analyser: Analyser) -> list[Name]:
    spelt = list(_spelt_names(tree))
    sequences = analyser.terms([text for *_, text in spelt])
    stop_words, names = analyser.stop_words, []
    telling = _telling_stop_words(spelt, sequences, stop_words)
    titled: defaultdict[int, set[str]] = defaultdict(set)
    for (topic, kind, text), terms in zip(spelt, sequences, strict=True):
        for prefix in _PREFIX.findall(text):
            stems = analyser.terms([prefix])[0]
            terms = [f"{prefix.casefold()}*" if [term] == stems else term for term in terms]
        content = [term for term in terms if term not in stop_words or (topic, term) in telling]
        if kind == Kind.TITLE:
            titled[topic].update(content)
        elif kind in (Kind.DEFINITION, Kind.QUALIFIER):  # Repeating the title confirms nothing.
            content = [term for term in content if term not in titled[topic]]
        if not content and kind in (Kind.TITLE, Kind.EXCLUSION):
            content = terms  # "The Who" has nothing else.
        if not content:
            continue
        # Stop words are skipped within a phrase, unless there would be none without them: "for sale".
        phrases = pairwise(content if len(content) > 1 else terms)
        if kind in (Kind.DEFINITION, Kind.QUALIFIER) or analyser.makes_pairs:
            phrases = pairwise(())
        distinct = tuple(dict.fromkeys(content)), tuple(dict.fromkeys(phrases))
        # What a topic excludes, its subtopics exclude too.
        topics = range(topic, tree.ends[topic] if kind == Kind.EXCLUSION else topic + 1)
        names += [Name(each, kind, *distinct, text) for each in topics]
    return names


def catch_alls(tree: Tree) -> np.ndarray:
    """Whether each topic stands for whatever fits none of its siblings, as "Other" or "Other sports" do."""
    found = np.zeros(len(tree), bool)
    siblings = np.bincount(tree.parents + 1)[tree.parents + 1] - 1
    for topic in np.flatnonzero(tree.is_leaf & (siblings > 0)).tolist():
        parent = tree.parents[topic]
        general = _GENERAL_NOUNS.union(_words(tree.titles[parent]) if parent >= 0 else ())
        parts = [
            " ".join(word for word in _words(part) if not {word, word + "s", word[:-1]} & general)
            for part in BETWEEN_PARTS.split(tree.titles[topic])
        ]
        found[topic] = any(parts) and all(_THE_REST.fullmatch(part) for part in parts if part)
    return found


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _spelt_names(tree: Tree) -> Iterator[tuple[int, Kind, str]]:
    taxonomy, is_catch_all = tree.taxonomy, catch_alls(tree)
    fields = map(tree.in_order, (taxonomy.synonyms, taxonomy.definitions, taxonomy.exclusions))
    for topic, (title, synonyms, definition, exclusions) in enumerate(zip(tree.titles, *fields, strict=True)):
        if is_catch_all[topic]:  # "Other" under "Sport" is about sport, and at the top level about nothing.
            title = tree.titles[tree.parents[topic]] if tree.parents[topic] >= 0 else ""
        texts = _title_texts(title)
        texts += [(Kind.TITLE, synonym) for synonym in synonyms]
        texts += [(Kind.DEFINITION, definition), *((Kind.EXCLUSION, text) for text in exclusions)]
        yield from ((topic, kind, text) for kind, text in texts if text)


def _title_texts(title: str) -> list[tuple[Kind, str]]:
    """The title, its parts if it lists several, and what it has in brackets.

    In "pet product and service" the last word shares the first part's "pet", so it does not stand alone.
    """
    bracketed, title = ["".join(found) for found in _BRACKETS.findall(title)], _BRACKETS.sub("", title)
    parts = [part.split() for part in BETWEEN_PARTS.split(title) if part.strip()]
    texts = [(Kind.TITLE, title)]
    for before, words in pairwise([[], *parts] if len(parts) > 1 else []):
        shared = before[:-1] if len(words) == 1 and "," not in title else []
        texts.append((Kind.PART, " ".join([*shared, *words])))
    # "Consumer price index (CPI)" gives its own initials, which are a synonym.
    initials = "".join(word[0] for word in _words(title))
    return texts + [
        (Kind.TITLE if text.casefold() == initials else Kind.QUALIFIER, text) for text in bracketed
    ]


def _telling_stop_words(
    spelt: list[tuple[int, Kind, str]], sequences: list[list[str]], stop_words: frozenset[str]
) -> set[tuple[int, str]]:
    """(topic, stop word) where it is all that sets a title apart: "non" in "Non-Hodgkin lymphoma"."""
    twins: defaultdict[tuple[str, ...], list[tuple[int, set[str]]]] = defaultdict(list)
    for (topic, kind, _), terms in zip(spelt, sequences, strict=True):
        if kind == Kind.TITLE:
            content = tuple(term for term in terms if term not in stop_words)
            twins[content].append((topic, set(terms).difference(content)))
    telling: set[tuple[int, str]] = set()
    for content, group in twins.items():
        if content and len({topic for topic, _ in group}) > 1:
            shared = set.intersection(*(words for _, words in group))
            telling.update((topic, word) for topic, words in group for word in words - shared)
    return telling
