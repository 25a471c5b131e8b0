"""What a classifier sees of a document: its weighted words, and the titles that it matches."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from taxotopic.csr import rows_of
from taxotopic.guided.matching import match_names, weigh
from taxotopic.guided.names import Kind, Name
from taxotopic.guided.rows import BLOCK, Rows
from taxotopic.guided.settings import Settings
from taxotopic.guided.tree import Tree
from taxotopic.shards import Shard, Vocabulary
from taxotopic.shards.sampling import select
from taxotopic.workers import Workers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MATCHES_KEPT = 10


class Weighed(NamedTuple):
    """Documents × columns as `counts` and as unit tf-idf `weights`; documents × topics as `matches`.

    `lengths` has each document's number of known words. `counts` and `weights` share their columns,
    so give SciPy a copy wherever it may sort them in place, as `power` and `sign` do.
    """

    counts: Rows
    weights: Rows
    matches: Rows
    lengths: np.ndarray

    def between(self, first: int, last: int) -> "Weighed":
        counts, weights, matches = (rows.between(first, last) for rows in self[:3])
        return Weighed(counts, weights, matches, self.lengths[first:last])


@dataclass(frozen=True)
class Lexicon:
    """The columns are the vocabulary's words, then the `phrases` of the taxonomy.

    A stop word that is known only for a phrase has no `idf`. The name arrays are as `match_names` needs them.
    """

    idf: np.ndarray
    phrases: np.ndarray
    usual_length: np.ndarray
    names: Rows
    name_topics: np.ndarray
    name_kinds: np.ndarray
    name_strengths: np.ndarray


@dataclass(frozen=True)
class Features:
    vocabulary: Vocabulary
    lexicon: Lexicon
    tree: Tree
    settings: Settings

    @classmethod
    def learn(
        cls,
        shard: Shard,
        names: list[Name],
        tree: Tree,
        settings: Settings,
        most_terms: int,
        workers: Workers,
        precious: np.ndarray | None = None,
    ) -> Self:
        """Choose the columns from a shard.

        Pruning spares the words of every name, and of the `precious` rows.
        """
        spared = {term for name in names for terms in (name.terms, *name.phrases) for term in terms}
        rare = (
            set()
            if precious is None
            else set(select(shard, precious).terms[:most_terms]) - shard.analyser.stop_words
        )
        least = 1 if len(shard) < settings.few_documents else 2
        vocabulary = Vocabulary.of(shard, least_documents=least, most_terms=most_terms, keep=spared | rare)
        # An exclusion must hold for later documents, even if none of these has its words.
        excluded = {term for name in names if name.kind == Kind.EXCLUSION for term in name.terms}
        if absent := sorted(excluded.difference(vocabulary.terms)):
            vocabulary = Vocabulary(vocabulary.terms + absent, vocabulary.words + absent)
        column = dict(zip(spared, vocabulary.find(spared).tolist(), strict=True))
        keys = {
            phrase: column[phrase[0]] << 32 | column[phrase[1]]
            for name in names
            for phrase in name.phrases
            if min(column[phrase[0]], column[phrase[1]]) >= 0
        }
        phrases = np.array(sorted(set(keys.values())), np.int64)
        silent = (spared & shard.analyser.stop_words).difference(*(name.terms for name in names))
        counted = np.ones(len(vocabulary) + len(phrases), np.float32)
        counted[[column[term] for term in silent if column[term] >= 0]] = 0

        nothing = np.zeros(0, np.int32)
        draft = Lexicon(counted, phrases, np.ones(1), Rows.allocate(0, 0), nothing, nothing, counted[:0])
        first_look = cls(vocabulary, draft, tree, settings)
        columns = first_look.columns_of(shard)

        def tally(first: int, last: int) -> tuple[np.ndarray, float]:
            counts, _, lengths = first_look._weigh(shard, columns, first, last)
            return np.bincount(counts.columns, minlength=len(counted)), lengths.sum()

        frequencies, length = map(sum, zip(*workers.map_blocks(tally, len(shard), BLOCK), strict=True))
        idf = (counted * np.log((len(shard) + 1) / (frequencies + 0.5))).astype(np.float32)
        phrase_column = dict(
            zip(keys, len(vocabulary) + np.searchsorted(phrases, list(keys.values())), strict=True)
        )
        usual_length = np.array([max(length / len(shard), 1.0)])
        index = _index_names(names, column, phrase_column, idf, settings)
        return cls(vocabulary, Lexicon(idf, phrases, usual_length, *index), tree, settings)

    @property
    def width(self) -> int:
        return len(self.lexicon.idf)

    @cached_property
    def words(self) -> list[str]:
        """How each column is shown."""
        words = self.vocabulary.words
        return words + [
            f"{words[key >> 32]} {words[key & 0xFFFFFFFF]}" for key in self.lexicon.phrases.tolist()
        ]

    def words_of(self, kind: Kind) -> "csr_array":
        """Topics × columns, with a one where a name of this kind has the word or phrase."""
        from scipy.sparse import csr_array

        lexicon = self.lexicon
        columns = rows_of(lexicon.names.starts)
        kept = lexicon.name_kinds[lexicon.names.columns] == kind
        places = lexicon.name_topics[lexicon.names.columns[kept]], columns[kept]
        return csr_array((np.ones(kept.sum(), np.float32), places), shape=(len(self.tree), self.width)).sign()

    def weakened(self, factors: np.ndarray) -> Self:
        """The same, with the matches of each topic's title multiplied by its factor."""
        lexicon = self.lexicon
        scales = np.where(lexicon.name_kinds <= Kind.PART, factors[lexicon.name_topics], np.float32(1))
        return replace(self, lexicon=replace(lexicon, name_strengths=lexicon.name_strengths * scales))

    def columns_of(self, shard: Shard) -> np.ndarray:
        """The column of each of the shard's terms; -2 for other stop words, and -1 for unknown words."""
        columns = self.vocabulary.find(shard.terms)
        return np.where((columns < 0) & ~shard.is_content, np.int32(-2), columns)

    def read(self, shard: Shard, columns: np.ndarray, first: int, last: int) -> Weighed:
        """Weigh the documents from `first` up to `last`. `columns` is from `columns_of`."""
        counts, weights, lengths = self._weigh(shard, columns, first, last)
        return Weighed(counts, weights, self._match(counts, lengths), lengths)

    def read_all(self, shard: Shard, workers: Workers) -> Weighed:
        blocks = workers.map_blocks(partial(self.read, shard, self.columns_of(shard)), len(shard), BLOCK)
        counts, weights, matches, lengths = zip(*blocks, strict=True)
        all_counts = Rows.stacked(counts)
        all_weights = all_counts._replace(values=np.concatenate([block.values for block in weights]))
        return Weighed(all_counts, all_weights, Rows.stacked(matches), np.concatenate(lengths))

    def rematch(self, documents: Weighed, workers: Workers) -> Weighed:
        """The same documents, matched with the names as they are now."""

        def match(first: int, last: int) -> Rows:
            return self._match(documents.counts.between(first, last), documents.lengths[first:last])

        blocks = workers.map_blocks(match, len(documents.lengths), BLOCK)
        return documents._replace(matches=Rows.stacked(blocks))

    def _match(self, counts: Rows, lengths: np.ndarray) -> Rows:
        lexicon, settings = self.lexicon, self.settings
        dampings = lengths * (settings.saturation * settings.length_bias / lexicon.usual_length[0])
        dampings += settings.saturation * (1 - settings.length_bias)
        matches = Rows.allocate(counts.height, counts.height * (MATCHES_KEPT + self._exclusion_count))
        # Where most topics are absent, a parent's word must not also count as context for its child.
        parents = self.tree.wider_parents if settings.crowding else self.tree.parents
        match_names(
            *(counts, dampings, lexicon.names, len(self.vocabulary)),
            *(lexicon.name_topics, lexicon.name_kinds, lexicon.name_strengths, parents),
            (settings.phrase_gain, settings.ancestor_gain, settings.definition_gain),
            np.zeros((len(lexicon.name_topics), 3), np.float32),
            np.zeros((len(self.tree), 4), np.float32),
            np.empty((2, len(lexicon.name_topics) + 1), np.int32),
            *(np.empty(MATCHES_KEPT, np.int32), np.empty(MATCHES_KEPT, np.float32), matches),
        )
        return matches.trimmed()

    def _weigh(
        self, shard: Shard, columns: np.ndarray, first: int, last: int
    ) -> tuple[Rows, Rows, np.ndarray]:
        tokens, offsets = shard.analysis.tokens, shard.analysis.offsets[first : last + 1]
        counts = Rows.allocate(last - first, 2 * int(offsets[-1] - offsets[0]))
        weights, lengths = np.empty(len(counts.values), np.float32), np.empty(last - first)
        places = np.full(self.width, -1, np.int32)
        known = self.lexicon.idf, self._in_phrase, self.lexicon.phrases
        weigh(tokens, offsets, columns, *known, self._leads, places, counts, weights, lengths)
        counts = counts.trimmed()
        return counts, counts._replace(values=weights[: len(counts.values)]), lengths

    @cached_property
    def _in_phrase(self) -> np.ndarray:
        marked = np.zeros(len(self.vocabulary), bool)
        marked[self.lexicon.phrases >> 32] = marked[self.lexicon.phrases & 0xFFFFFFFF] = True
        return marked

    @cached_property
    def _leads(self) -> np.ndarray:
        positions = np.arange(5 * self.settings.lead_span)
        return np.append(1 + self.settings.lead * np.exp(-positions / self.settings.lead_span), 1).astype(
            np.float32
        )

    @cached_property
    def _exclusion_count(self) -> int:
        return len(set(self.lexicon.name_topics[self.lexicon.name_kinds == Kind.EXCLUSION].tolist()))


def _index_names(
    names: list[Name],
    column: dict[str, int],
    phrase_column: dict[tuple[str, str], int],
    idf: np.ndarray,
    settings: Settings,
) -> tuple[Rows, np.ndarray, np.ndarray, np.ndarray]:
    """For each column the names that hold it; and each name's topic, kind and strength."""
    kind_strengths = (1.0, settings.part_strength, settings.definition_strength, 1.0)
    entries: list[tuple[int, int, float]] = []
    strengths = np.ones(len(names), np.float32)
    titles = Counter(term for name in names if name.kind == Kind.TITLE for term in name.terms)
    for number, name in enumerate(names):
        weights = {column[term]: float(idf[column[term]]) for term in name.terms if column[term] >= 0}
        if not weights:
            continue
        # A word that the documents never use counts as a usual one of this name, and is missed.
        total = sum(weights.values()) * len(name.terms) / len(weights)
        # A word that many titles share, like "game" in "board game", does little to pick out one of them.
        shares = {
            column[term]: idf[column[term]] * max(titles[term], 1) ** -settings.sharing
            for term in name.terms
            if column[term] >= 0
        }
        scale = len(shares) / len(name.terms) / sum(shares.values())
        if name.kind == Kind.DEFINITION:
            scale *= max(total / settings.definition_idf, 1)
        entries += [(word, number, share * scale) for word, share in shares.items()]
        entries += [
            (phrase_column[p], number, 1 / len(name.phrases)) for p in name.phrases if p in phrase_column
        ]
        if name.kind == Kind.EXCLUSION:
            strengths[number] = 1 + bool(name.phrases)
        else:  # Rare and long names say more than common and short ones.
            specificity = min(max(total, 3.5), 20) / 5 if name.kind != Kind.DEFINITION else 1
            strengths[number] = (
                kind_strengths[name.kind]
                * specificity**0.5
                / (1 + settings.phrase_gain * bool(name.phrases) / 2)
            )
    columns, numbers, shares = np.array(sorted(entries)).reshape(-1, 3).T
    starts = np.searchsorted(columns, np.arange(len(idf) + 1)).astype(np.int32)
    topics, kinds = (
        np.array([getattr(name, part) for name in names], np.int32) for part in ("topic", "kind")
    )
    return Rows(starts, numbers.astype(np.int32), shares.astype(np.float32)), topics, kinds, strengths
