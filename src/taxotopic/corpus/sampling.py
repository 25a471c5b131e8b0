"""Bounded samples of a corpus, as one shard."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import polars as pl

from taxotopic._linalg.sparse import places_of
from taxotopic._runtime.series import taken
from taxotopic._runtime.storage import pack_strings
from taxotopic._runtime.workers import Workers, lazy
from taxotopic.corpus.collection import Collection
from taxotopic.corpus.shard import Shard
from taxotopic.text import Analyser, Analysis, Texts
from taxotopic.text.packed import PADDING

_LONG_ROW = 50  # From this many values, a slice costs less than an index for each.


class _MergedShard(Shard):
    """Documents taken from shards that were analysed already."""

    def __init__(
        self,
        rows: pl.DataFrame,
        texts: list[np.ndarray],
        sizes: np.ndarray,
        analysis: Analysis,
        analyser: Analyser,
    ) -> None:
        super().__init__(rows, analyser)
        self._text_runs, self._text_sizes = texts, sizes
        self.__dict__["analysis"] = analysis

    @lazy
    def texts(self) -> Texts:
        padding = np.frombuffer(PADDING.encode(), np.uint8)
        return Texts(np.concatenate([*self._text_runs, padding]), _offsets(self._text_sizes))


def merge(shards: Iterable[Shard]) -> Shard:
    """One shard with all the documents of these, in order."""
    given = list(shards)
    if len(given) == 1:
        return given[0]
    numbers: dict[str, int] = {}
    mappings = [
        np.array([numbers.setdefault(t, len(numbers)) for t in shard.terms], np.int32) for shard in given
    ]
    words, best = np.empty(len(numbers), object), np.full(len(numbers), -1, np.int32)
    is_content = np.empty(len(numbers), bool)
    for shard, mapping in zip(given, mappings, strict=True):  # Spell each term as the shard that has it most.
        is_content[mapping] = shard.is_content
        better = shard.document_frequencies > best[mapping]
        words[mapping[better]] = np.array(shard.analysis.words, object)[better]
        best[mapping[better]] = shard.document_frequencies[better]
    tokens = np.concatenate(
        [mapping[shard.analysis.tokens] for shard, mapping in zip(given, mappings, strict=True)]
    )
    offsets = _offsets(np.concatenate([np.diff(shard.analysis.offsets) for shard in given]))
    return _MergedShard(
        pl.concat([shard.rows for shard in given], how="diagonal"),
        [shard.texts.data[: shard.texts.offsets[-1]] for shard in given],
        np.concatenate([np.diff(shard.texts.offsets) for shard in given]),
        Analysis(tokens, offsets, pack_strings(numbers), pack_strings(words), is_content),
        given[0].analyser,
    )


def select(shard: Shard, rows: np.ndarray) -> Shard:
    """A shard with these documents only, and only their terms."""
    analysis = shard.analysis
    tokens, lengths = _gather(analysis.tokens, analysis.offsets, rows)
    used = np.flatnonzero(np.bincount(tokens, minlength=len(analysis.is_content)))
    renumbered = np.zeros(len(analysis.is_content), np.int32)
    renumbered[used] = np.arange(len(used))
    terms, words = (
        _gather(lines, np.append(0, np.flatnonzero(lines == ord("\n")) + 1), used)[0]
        for lines in (analysis.packed_terms, analysis.packed_words)
    )
    text, sizes = _gather(shard.texts.data, shard.texts.offsets, rows)
    selected = Analysis(renumbered[tokens], _offsets(lengths), terms, words, analysis.is_content[used])
    kept = pl.DataFrame([taken(column, rows) for column in shard.rows])
    return _MergedShard(kept, [text], sizes, selected, shard.analyser)


def rewritten(shard: Shard, rows: np.ndarray, texts: Texts) -> Shard:
    """The shard with other `texts` in some ascending `rows`. Only those are analysed again."""
    old, new = shard.analysis, shard.analyser.analyse(texts)
    numbers = shard.find(new.terms)
    added = np.flatnonzero(numbers < 0)
    numbers[added] = len(old.is_content) + np.arange(len(added))
    tokens, lengths = _spliced(old.tokens, old.offsets, rows, numbers[new.tokens], new.offsets)
    terms, words = (
        np.append(packed, pack_strings(strings[term] for term in added.tolist()))
        for packed, strings in ((old.packed_terms, new.terms), (old.packed_words, new.words))
    )
    is_content = np.append(old.is_content, new.is_content[added])
    analysis = Analysis(np.concatenate(tokens), _offsets(lengths), terms, words, is_content)
    runs, sizes = _spliced(shard.texts.data, shard.texts.offsets, rows, texts.data, texts.offsets)
    return _MergedShard(shard.rows, runs, sizes, analysis, shard.analyser)


def _spliced(
    values: np.ndarray, offsets: np.ndarray, rows: np.ndarray, others: np.ndarray, other_offsets: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """The pieces of a ragged array in which `rows` are replaced by those of another, and its rows' sizes."""
    pieces: list[np.ndarray] = []
    done = 0
    for place, row in enumerate(rows.tolist()):
        pieces += values[done : offsets[row]], others[other_offsets[place] : other_offsets[place + 1]]
        done = offsets[row + 1]
    sizes = np.diff(offsets)
    sizes[rows] = np.diff(other_offsets)
    return [*pieces, values[done : offsets[-1]]], sizes


def draw_sample(
    corpus: Collection, *, most_documents: int, most_tokens: int, seed: int, workers: Workers
) -> Shard:
    """The whole corpus if it is within both bounds, or else a uniform sample that about is."""
    rate = sampling_rate(corpus, most_documents, most_tokens)
    if rate >= 1:
        return merge(corpus)
    return merge(workers.map_shards(partial(_draw, rate, seed), enumerate(corpus)))


def sampling_rate(corpus: Collection, most_documents: int, most_tokens: int) -> float:
    """The share of the documents that fits both bounds. It may exceed one."""
    tokens = sum(shard.token_count for shard in corpus.shards)
    return min(most_documents / max(len(corpus), 1), most_tokens / max(tokens, 1))


def _draw(rate: float, seed: int, numbered: tuple[int, Shard]) -> Shard:
    number, shard = numbered
    return select(shard, uniform_rows(len(shard), rate, seed, number))


def uniform_rows(size: int, rate: float, seed: int, shard_number: int) -> np.ndarray:
    """The rows of one shard that a uniform sample takes."""
    return np.flatnonzero(np.random.default_rng([seed, shard_number]).random(size) < rate)


def _gather(values: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """These rows of a ragged array, end to end, and their sizes."""
    starts, sizes = offsets[rows], offsets[rows + 1] - offsets[rows]
    if sizes.sum() > _LONG_ROW * len(rows):
        return np.concatenate(list(map(values.__getitem__, map(slice, starts, starts + sizes)))), sizes
    return values[places_of(starts, sizes)], sizes


def _offsets(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))
