"""Where a text spells a title's word in another way, or only seems to spell it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from taxotopic.corpus import Shard
from taxotopic.tagging.features.names import Kind, Name
from taxotopic.text import Analyser
from taxotopic.text.languages import STEMMERS

# Languages that write a compound as one word.
_COMPOUNDING = {"af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv"}
# Below these numbers of letters, likeness is mostly chance: "Bär" and "Bar", "Sport" and "Transport".
_LEAST_FOLDED, _LEAST_PART, _LEAST_REST = 5, 4, 5
_LEAST_ROOT, _LONGEST_ENDING = 6, 2
_MARKS = re.compile("[\u0300-\u036f]")
_ACRONYM = re.compile(r"\b[A-Z]{2,6}\b")
_CASES_SEEN = 200


@dataclass(frozen=True)
class Spellings:
    """Which terms count as a name's term. Each table's values are such terms.

    `aliases` has whole terms, `prefixes` their beginnings, and `unaccented` terms without accents.
    `heads` and `tails` begin and end compounds. `acronyms` has, for a term that is also an ordinary word,
    the capitals that a text must have. `roots` are what a term's inflected forms begin with.
    """

    aliases: dict[str, str]
    prefixes: dict[str, str]
    unaccented: dict[str, str]
    heads: dict[str, str]
    tails: dict[str, str]
    acronyms: dict[str, str]
    roots: dict[str, str] = field(default_factory=dict)

    @classmethod
    def none(cls) -> Self:
        return cls({}, {}, {}, {}, {}, {})

    @classmethod
    def of(cls, names: Sequence[Name], shard: Shard) -> Self:
        analyser = shard.analyser
        names = [name for name in names if name.kind not in (Kind.DEFINITION, Kind.QUALIFIER)]
        terms = sorted({term for name in names for term in name.terms} - analyser.stop_words)
        # Longest first, so that the most specific prefix wins.
        prefixes = {term[:-1]: term for term in sorted(terms, key=len, reverse=True) if term.endswith("*")}
        aliases = {}
        if prefixes:  # A stem may be shorter than the prefix: "immigration" is "immigr".
            spelt = [*zip(shard.terms, shard.analysis.words, strict=True), *_stems(list(prefixes), analyser)]
            starts = tuple(prefixes)
            aliases = {
                term: next(star for prefix, star in prefixes.items() if word.startswith(prefix))
                for term, word in spelt
                if word.startswith(starts)
            }
        spelt_so = zip(terms, (shard.find(terms) >= 0).tolist(), strict=True)
        unaccented = {
            _fold(term): term for term, is_used in spelt_so if len(term) >= _LEAST_FOLDED or not is_used
        }
        heads, tails = {}, {}
        if analyser.language in _COMPOUNDING:
            stems = _stems(sorted({word for name in names for word in name.text.split()}), analyser)
            known = set(terms)
            parts = [(term, word) for term, word in stems if term in known and len(term) >= _LEAST_PART]
            heads = {_fold(word): term for term, word in parts}
            tails = {_fold(term): term for term, _ in parts}
        acronyms = _ambiguous_acronyms(names, shard)
        return cls(aliases, prefixes, unaccented, heads, tails, acronyms, _roots(terms, analyser.language))

    def variants(self, terms: Sequence[str]) -> dict[int, str]:
        """For those of `terms` that stand for a name's term: their places, and that term."""
        if self.prefixes or self.heads or self.roots:
            places: Sequence[int] = range(len(terms))
        else:
            accented = self._accented
            places = [place for place, term in enumerate(terms) if not term.isascii() or term in accented]
        return {place: found for place in places if (found := self._variant(terms[place]))}

    def _variant(self, term: str) -> str | None:
        if term in self.aliases:
            return self.aliases[term]
        for prefix, star in self.prefixes.items():
            if term.startswith(prefix):
                return star
        folded = _fold(term)
        # Two spellings that both have accents are different words.
        if (found := self.unaccented.get(folded)) and folded in (term, found):
            return found
        for size in range(len(term), len(term) - _LONGEST_ENDING - 1, -1) if self.roots else ():
            if size >= _LEAST_ROOT and (found := self.roots.get(term[:size])):
                return found
        for size in range(len(folded) - _LEAST_PART, _LEAST_PART - 1, -1) if self.heads else ():
            # A compound is a kind of its last part, so that goes first.
            tail = self.tails.get(folded[-size:]) if len(folded) - size >= _LEAST_REST else None
            if found := tail or self.heads.get(folded[:size]):
                return found
        return None

    @cached_property
    def _accented(self) -> set[str]:
        return {folded for folded, term in self.unaccented.items() if folded != term}


def has_capitals(acronym: str, text: str) -> bool:
    return acronym in text and re.search(rf"\b{acronym}s?\b", text) is not None


def _fold(term: str) -> str:
    return term if term.isascii() else _MARKS.sub("", unicodedata.normalize("NFD", term))


def _roots(terms: list[str], language: str) -> dict[str, str]:
    """Each term, with and without its last letter.

    Where words inflect more than in English, a stemmer cuts the forms of one word at different places, and
    the stem's last letter may change: "tutkimus" and "tutkimuksen" become "tutkimus" and "tutkimuks".
    """
    if language == "en" or language not in STEMMERS:
        return {}
    words = [term for term in terms if term.isalpha()]
    return {root: term for cut in (-1, None) for term in words if len(root := term[:cut]) >= _LEAST_ROOT}


def _stems(words: list[str], analyser: Analyser) -> list[tuple[str, str]]:
    found = zip(analyser.terms(words), words, strict=True)
    return [(terms[0], word.casefold().strip(",;/")) for terms, word in found if len(terms) == 1]


def _ambiguous_acronyms(names: Sequence[Name], shard: Shard) -> dict[str, str]:
    """The names' acronyms that the corpus mostly writes as ordinary words, as "CAR" is "car"."""
    titles = [name.text for name in names if name.kind == Kind.TITLE]
    if sum(map(str.isupper, titles)) > len(titles) / 2:  # Capitals are this taxonomy's style.
        return {}
    # A lone word in capitals is an acronym; a phrase in capitals is only shouted.
    lower = [name.text for name in names if not name.text.isupper() or " " not in name.text]
    acronyms = {word for text in lower for word in _ACRONYM.findall(text)}
    words = {word.casefold() for text in titles for word in text.split() if not word.isupper()}
    tokens, offsets, found = shard.analysis.tokens, shard.analysis.offsets, {}
    for term, word in _stems(sorted(acronyms), shard.analyser):
        if word in words or (number := shard.find([term])[0]) < 0:
            continue
        rows = np.unique(np.searchsorted(offsets, np.flatnonzero(tokens == number), side="right") - 1)
        texts = [shard.texts[row] for row in rows[:_CASES_SEEN].tolist()]
        # A text in one case says nothing about how the word is written.
        capitals = [
            has_capitals(word.upper(), text) for text in texts if text not in (text.lower(), text.upper())
        ]
        if sum(capitals) < len(capitals) / 2 and (any(capitals) or _has_synonym(names, word.upper())):
            found[term] = word.upper()
    return found


def _has_synonym(names: Sequence[Name], acronym: str) -> bool:
    """Without one, a word that the corpus never writes in capitals was only typed in them."""
    topics = {name.topic for name in names if name.text == acronym}
    return any(name.topic in topics and name.kind == Kind.TITLE and name.text != acronym for name in names)
