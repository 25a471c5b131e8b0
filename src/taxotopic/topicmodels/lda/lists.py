"""For each word, a list of the topics that it has and their counts."""

import numpy as np
from scipy.sparse import coo_array

from taxotopic._runtime.kernels import inlined, kernel, signed, unsigned
from taxotopic.topicmodels.lda.grid import Grid
from taxotopic.topicmodels.lda.vectors import WIDTH, aligned_zeros, find, padded

Lists = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Bounds, topics and counts. Word w's entries run from bounds[2 w] to bounds[2 w + 1]."""


class WordLists:
    """An entry whose count falls to zero stays until `compact`, so each token can remember its place."""

    def __init__(self, grid: Grid, assignments: np.ndarray, topics: int) -> None:
        self._shape = len(grid.frequencies), topics
        room = padded(np.minimum(grid.frequencies, topics))
        bounds = np.repeat(room.cumsum() - room, 2).astype(np.uint32)
        self.arrays: Lists = bounds, aligned_zeros(room.sum(), np.uint16), aligned_zeros(room.sum(), np.int32)
        self.arrays[1][:] = topics  # An unused entry names no topic.
        self.places, self._moves = np.empty(len(assignments), np.uint32), np.empty(room.sum(), np.uint32)
        _fill(self.arrays, grid.words, assignments, self.places)

    def compact(self) -> None:
        """Close the gaps in every list."""
        _compact(self.arrays, self._shape[1], self._moves, self.places)

    def matrix(self) -> coo_array:
        """Tokens by the grid's rows and topics."""
        bounds, topics, counts = self.arrays
        places = np.flatnonzero(counts != 0)
        rows = np.searchsorted(bounds[::2], places, side="right") - 1
        return coo_array((counts[places], (rows, topics[places])), self._shape)


@inlined
def place_of(lists: Lists, word: int, topic: int) -> int:
    """The topic's entry in a word's list. A new one takes the first empty entry, or goes at the end."""
    bounds, topics, counts = lists
    place = end = signed(bounds[unsigned(2 * word + 1)])
    for at in range(bounds[unsigned(2 * word)], end, WIDTH):
        lane = find(topics, at, topic)
        if lane < WIDTH:
            return int(at + lane)
        lane = find(counts, at, 0)
        place = min(place, at + lane) if lane < WIDTH else place
    topics[unsigned(place)] = topic
    bounds[unsigned(2 * word + 1)] += place == end
    return place


@kernel
def _fill(lists: Lists, words: np.ndarray, assignments: np.ndarray, places: np.ndarray) -> None:
    for token in range(len(words)):
        places[token] = place_of(lists, words[token], assignments[token])
        lists[2][places[token]] += 1


@kernel
def _compact(lists: Lists, unused: int, moves: np.ndarray, places: np.ndarray) -> None:
    bounds, topics, counts = lists
    for bound in range(0, len(bounds), 2):
        end = signed(bounds[bound])
        for entry in range(bounds[bound], bounds[bound + 1]):
            moves[entry], topics[end], counts[end] = end, topics[entry], counts[entry]
            end += counts[entry] > 0
        for entry in range(end, bounds[bound + 1]):
            topics[entry], counts[entry] = unused, 0
        bounds[bound + 1] = end
    for token in range(len(places)):
        places[token] = moves[places[token]]
