"""Choosing a model's columns from a sample, and indexing the taxonomy's names by them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from taxotopic._linalg.sparse import BLOCK, Csr
from taxotopic._linalg.tfidf import inverse_frequencies
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.tagging.features.matching import DENIES, HAS_PHRASES
from taxotopic.tagging.features.names import Kind, Name
from taxotopic.tagging.features.spellings import Spellings
from taxotopic.tagging.features.words import Features, Matching, NameIndex
from taxotopic.tagging.tree import Tree

_STRENGTHS = {Kind.TITLE: 1.0, Kind.PART: 0.8, Kind.DEFINITION: 0.3, Kind.QUALIFIER: 0.0}
_SHARING = 0.3  # A word's weight in a name is its idf × (the number of titles that have it)^-0.3.
_WHOLE_DEFINITION = 20.0  # Words of a definition with this much idf are a whole match.
_NEGATIONS = {"non", "anti", "un", "nicht", "ikke", "icke", "niet"}  # Where they are no stop words.
_LONGEST_NESTING = 6  # Terms. Listing the stretches of a longer name would cost more than it mends.


def learn_features(
    shard: Shard,
    vocabulary: Vocabulary,
    names: Sequence[Name],
    tree: Tree,
    matching: Matching,
    workers: Workers,
) -> Features:
    """Columns for the `vocabulary`, and for every word and phrase of the names, which later texts may use."""
    spellings = Spellings.of(names, shard)
    names = _with_named_prefixes(names, spellings)
    vocabulary = _with_names(vocabulary, names, spellings, shard)
    named = {term for name in names for terms in (name.terms, *name.phrases) for term in terms}
    column = dict(zip(named, vocabulary.find(named).tolist(), strict=True))
    keys = {pair: column[pair[0]] << 32 | column[pair[1]] for name in names for pair in name.phrases}
    phrases = np.array(sorted(set(keys.values())), np.int64)
    places = len(vocabulary) + np.searchsorted(phrases, list(keys.values()))
    phrase_column = dict(zip(keys, places.tolist(), strict=True))

    def features(idf: np.ndarray, usual_length: float) -> Features:
        index = _index_names(names, column, phrase_column, idf, tree, matching, shard.analyser.stop_words)
        return Features(vocabulary, spellings, phrases, idf, usual_length, index, matching)

    counted = np.ones(len(vocabulary) + len(phrases), np.float32)
    silent = (named & shard.analyser.stop_words).difference(*(name.terms for name in names))
    counted[[column[term] for term in silent]] = 0
    draft = features(counted, 1.0)
    columns = draft.columns_of(shard)

    def tally(first: int, last: int) -> tuple[np.ndarray, float]:
        counts, _, lengths = draft.weigh(shard, columns, first, last)
        return np.bincount(counts.columns, minlength=len(counted)), lengths.sum()

    frequencies, length = map(sum, zip(*workers.map_blocks(tally, len(shard), BLOCK), strict=True))
    idf = (counted * inverse_frequencies(frequencies, len(shard))).astype(np.float32)
    return features(idf, max(float(length) / len(shard), 1.0))


def extended(vocabulary: Vocabulary, words: Mapping[str, str]) -> Vocabulary:
    """The vocabulary, then those terms of `words` that it lacks."""
    new = [term for term, column in zip(words, vocabulary.find(words).tolist(), strict=True) if column < 0]
    return Vocabulary(vocabulary.terms + new, vocabulary.words + [words[term] for term in new])


def _with_named_prefixes(names: Sequence[Name], spellings: Spellings) -> list[Name]:
    """A word that some name has keeps its own column, so a prefix that covers it gets a name for it."""
    terms = sorted({term for name in names if name.kind != Kind.DEFINITION for term in name.terms})
    prefixes_only = replace(Spellings.none(), aliases=spellings.aliases, prefixes=spellings.prefixes)
    covered = defaultdict(list)
    for place, star in prefixes_only.variants(terms).items():
        covered[star].append(terms[place])
    more = [
        name.replacing(term, other)
        for name in names
        for term in name.terms
        for other in covered.get(term, ())
    ]
    return list(dict.fromkeys([*names, *more]))


def _with_names(
    vocabulary: Vocabulary, names: Sequence[Name], spellings: Spellings, shard: Shard
) -> Vocabulary:
    spelt = shard.analyser.analyse([name.text for name in names])
    words = dict(zip(spelt.terms, spelt.words, strict=True))
    terms = sorted({term for name in names for terms in (name.terms, *name.phrases) for term in terms})
    # Show a term as the corpus spells it most, itself or else as a variant.
    variants, frequencies = spellings.variants(shard.terms), shard.document_frequencies
    for place in sorted(variants, key=frequencies.__getitem__):
        if variants[place].endswith("*") or len(variants[place]) == len(shard.terms[place]):
            words[variants[place]] = shard.analysis.words[place]
    for term, place in zip(terms, shard.find(terms).tolist(), strict=True):
        if place >= 0:
            words[term] = shard.analysis.words[place]
    return extended(vocabulary, {term: words.get(term, term.rstrip("*")) for term in terms})


def _index_names(
    names: Sequence[Name],
    column: dict[str, int],
    phrase_column: dict[tuple[str, str], int],
    idf: np.ndarray,
    tree: Tree,
    matching: Matching,
    stop_words: frozenset[str],
) -> NameIndex:
    entries: list[tuple[int, int, float]] = []
    strengths, rarities = np.ones(len(names), np.float32), idf.tolist()
    titles = Counter(term for name in names if name.kind == Kind.TITLE for term in name.terms)
    for number, name in enumerate(names):
        weights = {
            column[term]: rarities[column[term]] * max(titles[term], 1) ** -_SHARING for term in name.terms
        }
        total, scale = sum(rarities[word] for word in weights), 1 / sum(weights.values())
        if name.kind == Kind.DEFINITION:
            scale *= max(total / _WHOLE_DEFINITION, 1)
        entries += [(word, number, weight * scale) for word, weight in weights.items()]
        entries += [(phrase_column[pair], number, 1 / len(name.phrases)) for pair in name.phrases]
        if name.kind == Kind.EXCLUSION:
            strengths[number] = 1 + bool(name.phrases)
        else:  # Rare and long names say more than common and short ones.
            specificity = 1 if name.kind == Kind.DEFINITION else (min(max(total, 3.5), 20) / 5) ** 0.5
            strengths[number] = (
                _STRENGTHS[name.kind] * specificity / (1 + matching.phrase_gain * bool(name.phrases) / 2)
            )
    topics = np.array([name.topic for name in names], np.int32)
    kinds = np.array(
        [Kind.DEFINITION if name.kind == Kind.QUALIFIER else name.kind for name in names], np.int32
    )
    longer = _rows(_nested_names(names, tree, stop_words), len(names))
    return NameIndex(_rows(entries, len(idf)), longer, topics, kinds, strengths, _helping_ancestors(tree))


def _nested_names(
    names: Sequence[Name], tree: Tree, stop_words: frozenset[str]
) -> list[tuple[int, int, float]]:
    """(a name, a longer name of an unrelated topic that contains it, flags).

    A name that differs only by a function word, such as "non" or "without", is taken to deny the other.
    """
    numbers = defaultdict(list)
    for number, name in enumerate(names):
        if name.kind <= Kind.PART:
            numbers[name.terms].append(number)
    ends = tree.ends.tolist()
    found: list[tuple[int, int, float]] = []
    for terms, long_ones in numbers.items():
        spans = combinations(range(len(terms) + 1), 2) if len(terms) <= _LONGEST_NESTING else ()
        inner = [terms[first:last] for first, last in spans if last - first < len(terms)]
        for short in (number for part in inner for number in numbers.get(part, ())):
            for long in long_ones:
                first, second = sorted((names[short].topic, names[long].topic))
                if second >= ends[first]:
                    denies = all(
                        term in stop_words or term in _NEGATIONS
                        for term in terms
                        if term not in names[short].terms
                    )
                    found.append((short, long, HAS_PHRASES * bool(names[long].phrases) + DENIES * denies))
    return found


def _helping_ancestors(tree: Tree) -> np.ndarray:
    """The parents, or the grandparent where a title holds its parent's, whose match would count twice."""
    words = [set(title.casefold().replace("-", " ").split()) for title in tree.titles]
    holds = [parent >= 0 and words[parent] <= own for parent, own in zip(tree.parents, words, strict=True)]
    return np.where(holds, tree.parents[tree.parents], tree.parents)


def _rows(entries: list[tuple[int, int, float]], height: int) -> Csr:
    rows, columns, values = np.array(sorted(entries)).reshape(-1, 3).T
    starts = np.searchsorted(rows, np.arange(height + 1)).astype(np.int32)
    return Csr(starts, columns.astype(np.int32), values.astype(np.float32))
