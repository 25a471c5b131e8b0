"""BM25 over a corpus, as Lucene scores it, with statistics summed over the shards.

score = Σ weight × idf × tf / (tf + k1 × (1 − b + b × length / mean length))
idf = ln((N + 1) / (df + 0.5))
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import call
from typing import TypeVar

import numpy as np
import polars as pl

from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.tfidf import inverse_frequencies
from taxotopic._runtime.arrays import Bools, Float32s, Int32s, Uint16s
from taxotopic._runtime.kernels import kernel
from taxotopic._runtime.series import taken
from taxotopic._runtime.workers import Workers, lazy
from taxotopic.corpus import Collection, Shard
from taxotopic.retrieval.lexicon import Lexicon, find_once
from taxotopic.retrieval.queries import Queries
from taxotopic.retrieval.selection import Hits, best_keys, merge_keys

Result = TypeVar("Result")

# A corpus of up to this many shards stays in memory between passes. A larger one is streamed.
RESIDENT_SHARDS = 16


@dataclass(frozen=True)
class Bm25Settings:
    # How slowly the repeats of a term stop counting.
    k1: float = 1.2
    # How far a long document's counts are discounted, from 0 to 1.
    b: float = 0.75


BM25 = Bm25Settings()


@dataclass
class Segment:
    """A shard with its place in the corpus, and the BM25 weights of the terms asked for so far."""

    shard: Shard
    first_row: int
    find: Callable[[list[str]], np.ndarray]

    @lazy
    def impacts(self) -> tuple[np.ndarray, np.ndarray]:
        """A weight for each posting, and whether each term's are filled in. Untouched pages are free."""
        postings = self.shard.postings
        return np.empty(len(postings.documents), np.float32), np.zeros(len(postings.starts) - 1, bool)


Task = Callable[[Segment], Result]


class Index:
    """Ranks the documents of a collection. Rows count through all its shards, from 0."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.bounds = np.cumsum([0, *map(len, collection.shards)])
        self.size = int(self.bounds[-1])
        self.is_resident = len(collection.shards) <= RESIDENT_SHARDS
        self._word_count: int | None = None

    def frequencies(self, terms: list[str], workers: Workers) -> np.ndarray:
        """The number of documents that hold each of these distinct terms."""
        total = np.zeros(len(terms), np.int64)
        for counts in self._on_all(partial(_frequencies, terms), workers):
            total += counts
        return total

    def idf(self, frequencies: np.ndarray) -> np.ndarray:
        return inverse_frequencies(frequencies, self.size)

    def word_count(self, workers: Workers) -> int:
        """The number of words in the corpus, stop words aside."""
        if self._word_count is None:
            self._word_count = max(sum(self._on_all(_word_count, workers)), 1)
        return self._word_count

    def rank(
        self, queries: Queries, top: int, workers: Workers, frequencies: np.ndarray | None = None
    ) -> Hits:
        """The best `top` documents for each query. A document that holds none of its terms is no hit.

        Give the `frequencies` of the queries' terms if they are known, which saves a pass.
        """
        if frequencies is None:
            frequencies = self.frequencies(queries.terms, workers)
        weights = (queries.weights * self.idf(frequencies)[queries.columns]).astype(np.float32)
        saturation = BM25.k1 * (1 - BM25.b), BM25.k1 * BM25.b * self.size / self.word_count(workers)
        best = np.zeros((len(queries), min(top, self.size)), np.uint64)
        # Each task gets the worst keys found so far. They spare it work, and never change the result.
        tasks = (
            (number, partial(_rank, queries, weights, saturation, top, best[:, -1].copy()))
            for number in range(len(self.collection.shards))
        )
        for keys in self._run(tasks, workers):
            merge_keys(best, keys)
        return Hits.of(best)

    def ids(self, rows: np.ndarray, workers: Workers) -> pl.Series:
        if self.is_resident:
            return taken(self._ids, rows)
        distinct, places = np.unique(rows, return_inverse=True)
        return pl.concat([pl.Series(dtype=pl.String), *self.gather(_ids, distinct, workers)]).gather(places)

    @lazy
    def _ids(self) -> pl.Series:
        return pl.concat([shard.rows["id"] for shard in self.collection.shards], rechunk=True)

    def spellings(self, terms: list[str], workers: Workers) -> list[str]:
        """Each term as it is written in the shard that has it most, or "" if none has it."""
        best = [(0, "")] * len(terms)
        for found in self._on_all(partial(_spellings, terms), workers):
            best = list(map(max, best, found))
        return [word for _, word in best]

    def gather(
        self, task: Callable[..., Result], rows: np.ndarray, workers: Workers, *beside: np.ndarray
    ) -> Iterator[Result]:
        """Run `task` on each shard that holds some of `rows`, which ascend.

        It gets the shard, those rows' places in it, and the same stretch of each array `beside` them.
        """
        tasks = []
        for number, (start, end) in enumerate(pairwise(rows.searchsorted(self.bounds).tolist())):
            if start < end:
                arrays = [rows[start:end] - self.bounds[number], *(array[start:end] for array in beside)]
                tasks.append((number, partial(_on_shard, task, arrays)))
        return self._run(tasks, workers)

    @lazy
    def _segments(self) -> list[Segment]:
        lexicon = Lexicon(self.collection.shards)
        return [
            Segment(shard, int(self.bounds[number]), partial(lexicon.find, number))
            for number, shard in enumerate(self.collection.shards)
        ]

    def _passing_segment(self, number: int) -> Segment:
        shard = self.collection.shards[number].released()
        return Segment(shard, int(self.bounds[number]), partial(find_once, shard))

    def _on_all(self, task: Task[Result], workers: Workers) -> Iterator[Result]:
        return self._run(enumerate([task] * len(self.collection.shards)), workers)

    def _run(self, tasks: Iterable[tuple[int, Task[Result]]], workers: Workers) -> Iterator[Result]:
        """Run each task on the segment whose number is beside it."""
        if self.is_resident and not workers.cluster:
            return (task(self._segments[number]) for number, task in tasks)
        calls = (partial(task, self._passing_segment(number)) for number, task in tasks)
        return workers.map_shards(call, calls)


def _on_shard(task: Callable[..., Result], arrays: list[np.ndarray], segment: Segment) -> Result:
    return task(segment.shard, *arrays)


def _word_count(segment: Segment) -> int:
    return int(segment.shard.postings.lengths.sum())


def _frequencies(terms: list[str], segment: Segment) -> np.ndarray:
    numbers = segment.find(terms)
    counts, is_found = np.zeros(len(terms), np.int64), numbers >= 0
    counts[is_found] = segment.shard.document_frequencies[numbers[is_found]]
    return counts


def _spellings(terms: list[str], segment: Segment) -> list[tuple[int, str]]:
    counts, words = segment.shard.document_frequencies, segment.shard.analysis.words
    return [(int(counts[term]), words[term]) if term >= 0 else (0, "") for term in segment.find(terms)]


def _ids(shard: Shard, rows: np.ndarray) -> pl.Series:
    # Copied, since gathered strings would keep all the shard's ids in memory.
    return pl.Series(shard.rows["id"].gather(rows).to_list(), dtype=pl.String)


def _rank(
    queries: Queries,
    weights: np.ndarray,
    saturation: tuple[float, float],
    top: int,
    floors: np.ndarray,
    segment: Segment,
) -> np.ndarray:
    postings, numbers = segment.shard.postings, segment.find(queries.terms)
    impacts, is_filled = segment.impacts
    lists = postings.starts, postings.documents, postings.counts, postings.lengths
    _fill_impacts(*lists, *saturation, numbers, is_filled, impacts)
    return best_keys(
        Csr.typed(postings.starts, postings.documents, impacts),
        Csr.typed(queries.starts, numbers[queries.columns], weights),
        len(segment.shard),
        top,
        first_row=segment.first_row,
        floors=floors,
    )


@kernel
def _fill_impacts(
    starts: Int32s,
    documents: Int32s,
    counts: Uint16s,
    lengths: Int32s,
    fixed: float,
    slope: float,
    terms: Int32s,
    is_filled: Bools,
    impacts: Float32s,
) -> None:
    """Fill in the postings of those `terms` that are not yet. Two threads would write the same values."""
    for term in terms:
        if term >= 0 and not is_filled[term]:
            for place in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                count = counts[place]
                impacts[place] = count / (count + fixed + slope * lengths[np.uint32(documents[place])])
            is_filled[term] = True
