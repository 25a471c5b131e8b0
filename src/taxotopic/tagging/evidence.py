"""The words of a document that speak for a topic."""

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.topk import insert_best
from taxotopic._runtime.arrays import Float32Grid, Float32s, Int8Grid, Int32Grid, Int32s, Int64s
from taxotopic._runtime.kernels import kernel
from taxotopic.tagging.features.vectors import WordVectors

_ENOUGH_WORDS = 2  # With fewer votes than this, a tag's evidence is filled up by meaning.


def mean_votes(
    weights: Csr, rows: np.ndarray, topics: np.ndarray, votes: Csr, topic_count: int
) -> np.ndarray:
    """For each of `rows` and its one of `topics`, the mean of its words' `votes` (words × topics)."""
    return _votes(weights, rows, topics, votes, topic_count, 0)[0]


def strongest_words(
    weights: Csr, rows: np.ndarray, topics: np.ndarray, votes: Csr, topic_count: int, most: int
) -> np.ndarray:
    """For each such pair, the columns of the `most` strongest words, padded with -1."""
    return _votes(weights, rows, topics, votes, topic_count, most)[1]


def add_nearest_words(
    words: np.ndarray,
    weights: Csr,
    rows: np.ndarray,
    topics: np.ndarray,
    vectors: WordVectors,
    directions: np.ndarray,
) -> None:
    """Where a pair has hardly any `words`, add those whose `vectors` lie most in its topic's direction."""
    given = vectors.rows, vectors.table, vectors.scales, directions
    _add_nearest(weights, rows, topics.astype(np.int32), *given, words)


def _votes(
    weights: Csr, rows: np.ndarray, topics: np.ndarray, votes: Csr, topic_count: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    means, words = np.empty(len(rows), np.float32), np.full((len(rows), most), -1, np.int32)
    pairs = rows.astype(np.int64), topics.astype(np.int32)
    _weigh_votes(weights, *pairs, votes, topic_count, means, words, np.empty(most, np.float32))
    return means, words


@kernel
def _weigh_votes(
    documents: Csr,
    rows: Int64s,
    topics: Int32s,
    votes: Csr,
    topic_count: int,
    means: Float32s,
    best_words: Int32Grid,
    best_votes: Float32s,
) -> None:
    """For each pair of one of `rows` and one of `topics`, find the words' mean vote and the strongest words.

    `best_words` is pairs × some, and comes filled with -1. `best_votes` is scratch space for one row.
    Each word's topics in `votes` are ascending.
    """
    starts, words, weights = documents
    vote_starts, vote_columns, vote_weights = votes
    for pair in range(len(rows)):
        topic, best = topics[pair], best_words[pair]
        total, voted, kept = np.float32(1e-20), np.float32(0), 0
        first, last = starts[rows[pair]], starts[rows[pair] + (topic >= 0)]
        for entry in range(np.uint64(first), np.uint64(last)):
            word = np.uint32(words[entry])
            total += weights[entry]
            place, size = np.int64(vote_starts[word]), vote_starts[word + 1] - vote_starts[word]
            if size == topic_count:
                place, size = place + topic, 1
            while size > 1:
                half = size >> 1
                place += half * (vote_columns[np.uint64(place + half)] <= topic)
                size -= half
            if size:
                at = np.uint64(place)
                vote = weights[entry] * vote_weights[at] * np.float32(vote_columns[at] == topic)
                voted += vote
                if len(best) and vote > 0 and (kept < len(best) or vote > best_votes[kept - 1]):
                    kept = insert_best(best, best_votes, kept, word, vote)
        means[pair] = voted / total


@kernel
def _add_nearest(
    documents: Csr,
    rows: Int64s,
    topics: Int32s,
    vector_rows: Int32s,
    table: Int8Grid,
    scales: Float32s,
    directions: Float32Grid,
    best_words: Int32Grid,
) -> None:
    """Every tag gets one word, its heaviest if none has a vector. A second must speak for the topic."""
    starts, words, weights = documents
    for pair in range(len(rows)):
        topic, best = topics[pair], best_words[pair]
        for place in range(_ENOUGH_WORDS):
            if topic < 0 or best[place] >= 0:
                continue
            highest = np.float32(0 if place else -np.inf)
            for entry in range(starts[rows[pair]], starts[rows[pair] + 1]):
                row, closeness = vector_rows[words[entry]], np.float32(0)
                if row >= 0:
                    for axis in range(table.shape[1]):
                        closeness += np.float32(table[row, axis]) * directions[topic, axis]
                    closeness *= scales[row]
                closeness = weights[entry] * (closeness + np.float32(1e-6 * (place == 0)))
                if closeness > highest and (place == 0 or words[entry] != best[0]):
                    best[place], highest = words[entry], closeness
