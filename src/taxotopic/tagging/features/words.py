"""What scorers see of a document: its weighted words, the titles that it matches, and its vector."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from taxotopic._linalg.sparse import BLOCK, Csr
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.tagging.features.matching import DENIES, match_names, weigh
from taxotopic.tagging.features.names import Kind
from taxotopic.tagging.features.spellings import Spellings, has_capitals

MATCHES_KEPT = 10
_STOP_WORD = np.int32(-2)


class Batch(NamedTuple):
    """Documents × columns as `counts` and as unit tf-idf `weights`; documents × topics as `matches`.

    `lengths` has each document's number of known words, and `vectors` its meaning, then its place in the
    latent space. `first` is the first document's row in its shard. `counts` and `weights` share their
    columns, so give SciPy a copy wherever it may sort them in place, as `power` and `sign` do.
    """

    first: int
    counts: Csr
    weights: Csr
    matches: Csr
    lengths: np.ndarray
    vectors: np.ndarray

    @property
    def size(self) -> int:
        return len(self.lengths)

    def between(self, first: int, last: int) -> "Batch":
        counts, weights, matches = (
            rows.between(first, last) for rows in (self.counts, self.weights, self.matches)
        )
        return Batch(
            self.first + first, counts, weights, matches, self.lengths[first:last], self.vectors[first:last]
        )


@dataclass(frozen=True)
class Matching:
    """How words are weighed and names are matched. A model saves its own copy."""

    # The word at position n counts 1 + lead × exp(-n / lead_span) times, since a subject comes early.
    lead: float = 0.5
    lead_span: float = 12.0
    saturation: float = 1.3  # BM25's k1,
    length_bias: float = 0.4  # and b.
    # A match grows with the title's words in order, a matching ancestor and a matching definition.
    phrase_gain: float = 0.4
    ancestor_gain: float = 2.0
    definition_gain: float = 3.0
    outdone: float = 0.3  # Multiplies the match of a name whose words a longer or shorter name explains.


@dataclass(frozen=True)
class NameIndex:
    """The taxonomy's names, as `match_names` needs them. `ancestors` has each topic's nearest helping one."""

    by_column: Csr
    longer: Csr
    topics: np.ndarray
    kinds: np.ndarray
    strengths: np.ndarray
    ancestors: np.ndarray


@dataclass(frozen=True)
class Features:
    """The columns are the `vocabulary`'s words, then the taxonomy's `phrases`. See `lexicon.py`.

    A stop word that is known only for a phrase has no `idf`.
    """

    vocabulary: Vocabulary
    spellings: Spellings
    phrases: np.ndarray
    idf: np.ndarray
    usual_length: float
    names: NameIndex
    matching: Matching

    @property
    def width(self) -> int:
        return len(self.idf)

    @cached_property
    def words(self) -> list[str]:
        """How each column is shown."""
        words = self.vocabulary.words
        return words + [f"{words[key >> 32]} {words[key & 0xFFFFFFFF]}" for key in self.phrases.tolist()]

    def columns_of(self, shard: Shard) -> np.ndarray:
        """The column of each of the shard's terms; -2 for other stop words, and -1 for unknown words."""
        columns = self.vocabulary.find(shard.terms)
        variants = self.spellings.variants(shard.terms)
        places = np.array(list(variants), np.int64)
        # A word that a name has itself stays that word.
        is_free = shard.is_content[places] & ~self._in_name[columns[places]]
        columns[places[is_free]] = self.vocabulary.find(variants.values())[is_free]
        return np.where((columns < 0) & ~shard.is_content, _STOP_WORD, columns)

    def read(self, shard: Shard, columns: np.ndarray, first: int, last: int) -> Batch:
        """The documents from `first` up to `last`, with no vectors yet. `columns` is from `columns_of`."""
        counts, weights, lengths = self.weigh(shard, columns, first, last)
        matches = self._match(self._without_false_acronyms(counts, shard, first), lengths)
        return Batch(first, counts, weights, matches, lengths, np.zeros((last - first, 0), np.float32))

    def read_all(self, shard: Shard, workers: Workers) -> Batch:
        blocks = workers.map_blocks(partial(self.read, shard, self.columns_of(shard)), len(shard), BLOCK)
        _, counts, weights, matches, lengths, vectors = zip(*blocks, strict=True)
        all_counts = Csr.stacked(counts)
        all_weights = all_counts._replace(values=np.concatenate([block.values for block in weights]))
        return Batch(
            0, all_counts, all_weights, Csr.stacked(matches), *map(np.concatenate, (lengths, vectors))
        )

    def weigh(self, shard: Shard, columns: np.ndarray, first: int, last: int) -> tuple[Csr, Csr, np.ndarray]:
        """The `counts`, `weights` and `lengths` of a batch."""
        tokens, offsets = shard.analysis.tokens, shard.analysis.offsets[first : last + 1]
        counts = Csr.allocate(last - first, 2 * int(offsets[-1] - offsets[0]))
        weights, lengths = np.empty(len(counts.values), np.float32), np.empty(last - first)
        places = np.full(self.width, -1, np.int32)
        known = self.idf, self._in_phrase, self.phrases
        weigh(tokens, offsets, columns, *known, self._leads, places, counts, weights, lengths)
        counts = counts.trimmed()
        return counts, counts._replace(values=weights[: len(counts.values)]), lengths

    def _without_false_acronyms(self, counts: Csr, shard: Shard, first: int) -> Csr:
        """A count of zero where a text has "car" and the taxonomy means "CAR"."""
        acronyms = self.spellings.acronyms
        if not acronyms:
            return counts
        capitals = dict(zip(self.vocabulary.find(acronyms).tolist(), acronyms.values(), strict=True))
        entries = np.flatnonzero(np.isin(counts.columns, list(capitals)))
        rows, values = first + np.searchsorted(counts.starts, entries, side="right") - 1, counts.values.copy()
        pairs = zip(counts.columns[entries].tolist(), rows.tolist(), strict=True)
        values[entries] *= [has_capitals(capitals[column], shard.texts[row]) for column, row in pairs]
        return counts._replace(values=values)

    def _match(self, counts: Csr, lengths: np.ndarray) -> Csr:
        names, how = self.names, self.matching
        dampings = how.saturation * (1 - how.length_bias + how.length_bias * lengths / self.usual_length)
        matches = Csr.allocate(counts.height, counts.height * (MATCHES_KEPT + self._exclusion_count))
        match_names(
            *(counts, dampings, names.by_column, names.longer, len(self.vocabulary)),
            *(names.topics, names.kinds, names.strengths, names.ancestors),
            (how.phrase_gain, how.ancestor_gain, how.definition_gain, how.outdone),
            np.zeros((len(names.topics), 3), np.float32),
            np.zeros((len(names.ancestors), 4), np.float32),
            np.empty((2, len(names.topics) + 1), np.int32),
            *(np.empty(MATCHES_KEPT, np.int32), np.empty(MATCHES_KEPT, np.float32), matches),
        )
        return matches.trimmed()

    @cached_property
    def _in_name(self) -> np.ndarray:
        """For each column, and for -1, whether a title, synonym or exclusion has it."""
        by_column, marked = self.names.by_column, np.zeros(self.width + 1, bool)
        columns = np.arange(self.width).repeat(np.diff(by_column.starts))
        marked[columns[self.names.kinds[by_column.columns] != Kind.DEFINITION]] = True
        return marked

    @cached_property
    def _in_phrase(self) -> np.ndarray:
        marked = np.zeros(len(self.vocabulary), bool)
        marked[self.phrases >> 32] = marked[self.phrases & 0xFFFFFFFF] = True
        return marked

    @cached_property
    def _leads(self) -> np.ndarray:
        lead, span = self.matching.lead, self.matching.lead_span
        return np.append(1 + lead * np.exp(-np.arange(5 * span) / span), 1).astype(np.float32)

    @cached_property
    def _exclusion_count(self) -> int:
        """The most topics that one document can be excluded from."""
        names = self.names
        denials = np.count_nonzero(names.longer.values >= DENIES)
        return len(set(names.topics[names.kinds == Kind.EXCLUSION].tolist())) + 2 * int(denials)
