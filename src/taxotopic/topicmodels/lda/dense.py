"""The sampler for few topics: every topic is weighed for every token, 16 at a time.

A draw is a long chain of dependent instructions, so one token at a time leaves the processor idle.
Here a batch of tokens from different documents is taken out of the counts, drawn and put back, and
the draws overlap. With a batch of one this is the textbook sampler.
"""

import numpy as np
from scipy.sparse import coo_array

from taxotopic._runtime.kernels import allocating_kernel, inlined, kernel, next_random
from taxotopic.topicmodels.lda import vectors
from taxotopic.topicmodels.lda.grid import Cell, Grid
from taxotopic.topicmodels.lda.vectors import (
    WIDTH,
    count_up_to,
    last,
    load,
    prefetch,
    repeat,
    running_sum,
    store,
)

# The columns of a cell's tokens: where its two rows of counts begin, and its topic's place in a row.
_DOCUMENT, _WORD, _SLOT, _COLUMNS = range(4)
_STREAM_STEP = 0x9E3779B97F4A7C15  # What `next_random` adds to its state.


class DenseSampler:
    """Keeps a row of counts for each document and each word, in the smallest type that holds them."""

    def __init__(self, grid: Grid, assignments: np.ndarray, topics: int, batch: int) -> None:
        self._batch = batch
        self._width = width = vectors.padded(topics)
        # A draw runs down each lane of a row's vectors in turn, so topics are laid out that way.
        self._slots = np.arange(width, dtype=np.uint32).reshape(-1, WIDTH).T.ravel()[:topics].copy()
        self._topic_of_slot = np.zeros(width, np.uint16)
        self._topic_of_slot[self._slots] = np.arange(topics)
        self._by_document, self._by_word = (
            vectors.aligned_zeros(len(sizes) * width, np.min_scalar_type(sizes.max()))
            for sizes in (np.diff(grid.document_starts), grid.frequencies)
        )
        self._cells = {}
        for cell in grid.cells:
            positions, documents = (_interleaved(column, batch) for column in grid.tokens_of(cell))
            slots = self._slots[assignments[positions]]
            tokens = np.column_stack([documents * width, grid.words[positions] * width, slots])
            _count(tokens, self._by_document, self._by_word)
            self._cells[cell] = positions, tokens

    def sample(self, cell: Cell, totals: np.ndarray, alpha: np.ndarray, beta: float, seed: int) -> np.ndarray:
        """Draw each token of a cell anew, and return the topics' totals afterwards."""
        floats = vectors.aligned_zeros((2 + self._batch) * self._width, np.float32)
        floats[self._slots] = alpha
        sizes = vectors.aligned_zeros(self._width, np.int32)
        sizes[self._slots] = totals
        shape = (0,) * (self._width // WIDTH)
        counts = self._by_document, self._by_word, sizes
        _sample(self._cells[cell][1].ravel(), *counts, floats, beta, self._slots, np.uint64(seed), shape)
        return sizes[self._slots]

    def end_sweep(self) -> None:
        """Rows need no upkeep."""

    def assignments(self) -> np.ndarray:
        """Each token's topic, in the grid's order."""
        topics = np.empty(sum(len(positions) for positions, _ in self._cells.values()), np.uint16)
        for positions, tokens in self._cells.values():
            _scatter(tokens, self._topic_of_slot, positions, topics)
        return topics

    def word_counts(self) -> coo_array:
        """Tokens by the grid's rows and topics."""
        places = np.flatnonzero(self._by_word != 0)
        rows, slots = np.divmod(places, self._width)
        shape = len(self._by_word) // self._width, len(self._slots)
        return coo_array((self._by_word[places].astype(np.int32), (rows, self._topic_of_slot[slots])), shape)


def _interleaved(column: np.ndarray, batch: int) -> np.ndarray:
    """Reorder a cell so that each batch holds one token from each of `batch` distant stretches."""
    whole = len(column) // batch * batch
    return np.concatenate([column[:whole].reshape(batch, -1).T.ravel(), column[whole:]])


@kernel
def _count(tokens: np.ndarray, by_document: np.ndarray, by_word: np.ndarray) -> None:
    for token in range(len(tokens)):
        by_document[tokens[token, _DOCUMENT] + tokens[token, _SLOT]] += 1
        by_word[tokens[token, _WORD] + tokens[token, _SLOT]] += 1


@kernel
def _scatter(tokens: np.ndarray, topics: np.ndarray, positions: np.ndarray, assignments: np.ndarray) -> None:
    for token in range(len(tokens)):
        assignments[positions[token]] = topics[tokens[token, _SLOT]]


@inlined
def _field(tokens: np.ndarray, token: int, column: int) -> int:
    # A flat array with an unsigned index needs no multiplication and no test for a negative index.
    return tokens[np.uint64(_COLUMNS * token + column)]


@allocating_kernel
def _sample(
    tokens: np.ndarray,
    by_document: np.ndarray,
    by_word: np.ndarray,
    totals: np.ndarray,
    floats: np.ndarray,
    beta: float,
    slots: np.ndarray,
    seed: np.uint64,
    shape: tuple[int, ...],
) -> None:
    """Draw each token's topic k in proportion to (n_dk + α_k) (n_wk + β) / (n_k + V β).

    `shape` has an item for each vector of a row. Its length is part of its type, so the loops
    over a row are unrolled. `floats` holds rows: α, then room for 1 / (n_k + V β), then room for
    the running sums of each token of a batch. Only this cell's rows of counts are written.
    """
    width = WIDTH * len(shape)
    batch, end = len(floats) // width - 2, len(tokens) // _COLUMNS
    smoothing, all_smoothing = repeat(beta), repeat(beta * (len(by_word) // width))
    draws = np.empty(batch, np.float32)
    for first in range(0, end, batch):
        size = min(batch, end - first)
        for member in range(size):
            slot = _field(tokens, first + member, _SLOT)
            by_document[_field(tokens, first + member, _DOCUMENT) + slot] -= 1
            by_word[_field(tokens, first + member, _WORD) + slot] -= 1
            totals[slot] -= 1
        for member in range(size):
            # Each token has its own place in the stream, so this loop is vectorised.
            draws[member] = next_random(seed + np.uint64(first + member) * np.uint64(_STREAM_STEP))[1]
        for at in range(0, width, WIDTH):
            store(floats, width + at, repeat(1) / (load(totals, at) + all_smoothing))
        for member in range(size):
            document, word = _field(tokens, first + member, _DOCUMENT), _field(tokens, first + member, _WORD)
            lanes = repeat(0)
            for at in range(0, width, WIDTH):
                share = (load(by_document, document + at) + load(floats, at)) * load(floats, width + at)
                lanes = lanes + share * (load(by_word, word + at) + smoothing)
                store(floats, (2 + member) * width + at, lanes)
        following = first + batch if first + 2 * batch <= end else first
        for member in range(size):
            for at in range(0, width, 2 * WIDTH):
                prefetch(by_word, _field(tokens, following + member, _WORD) + at)
                prefetch(by_document, _field(tokens, following + member, _DOCUMENT) + at)
            lanes = load(floats, (3 + member) * width - WIDTH)
            ends = running_sum(lanes)
            limits = repeat(draws[member]) * repeat(last(ends)) - (ends - lanes)
            topic = 0
            for at in range(0, width, WIDTH):
                topic += count_up_to(load(floats, (2 + member) * width + at), limits)
            # Rounding can carry a draw past the last topic.
            slot = slots[np.uint64(min(topic, len(slots) - 1))]
            tokens[np.uint64(_COLUMNS * (first + member) + _SLOT)] = slot
        for member in range(size):
            slot = _field(tokens, first + member, _SLOT)
            by_document[_field(tokens, first + member, _DOCUMENT) + slot] += 1
            by_word[_field(tokens, first + member, _WORD) + slot] += 1
            totals[slot] += 1
