"""The sampler for few topics: every topic is weighed for every token, 16 at a time.

A draw is a long chain of dependent instructions, so one token at a time leaves the processor idle.
Here a batch of tokens from different documents is taken out of the counts, drawn and put back, and
the draws overlap. With a batch of one this is the textbook sampler.
"""

import numpy as np
from scipy.sparse import coo_array

from taxotopic._runtime.kernels import kernel, unsigned
from taxotopic.topicmodels.lda.draws import FREE, WEIGHTS, draw_lanes, lane_of, passes
from taxotopic.topicmodels.lda.grid import Cell, Grid
from taxotopic.topicmodels.lda.vectors import WIDTH, aligned_zeros, load, padded, prefetch, repeat, store


class DenseSampler:
    """Keeps a row of counts for each document and each word, in the smallest type that holds them."""

    def __init__(self, grid: Grid, assignments: np.ndarray, topics: int, batch: int) -> None:
        self._size, self._batch, self._tokens = topics, batch, len(assignments)
        self._width = width = padded(topics)
        self._by_document, self._by_word = (
            aligned_zeros(len(sizes) * width, np.min_scalar_type(sizes.max()))
            for sizes in (np.diff(grid.document_starts), grid.frequencies)
        )
        # No two threads work on one block of documents at once.
        self._scratch = aligned_zeros((grid.blocks, FREE + (2 + batch) * width), np.float32)
        self._cells = {}
        for cell in grid.cells:
            positions, documents = (_interleaved(column, batch) for column in grid.tokens_of(cell))
            tokens = documents * width, grid.words.take(positions) * width, assignments.take(positions)
            _count(tokens, self._by_document, self._by_word)
            self._cells[cell] = positions, tokens

    def sample(self, cell: Cell, totals: np.ndarray, alpha: np.ndarray, beta: float, seed: int) -> np.ndarray:
        """Draw each token of a cell anew, and return the topics' totals afterwards."""
        floats, sizes = self._scratch[cell[0]], np.zeros(self._width, np.int32)
        floats[FREE : FREE + self._size], sizes[: self._size] = alpha, totals
        counts, shape = (self._by_document, self._by_word, sizes), (0,) * (self._width // WIDTH)
        _sample(*self._cells[cell][1], *counts, floats, floats.view(np.uint32), beta, self._size, seed, shape)
        return sizes[: self._size]

    def end_sweep(self) -> None:
        """Rows need no upkeep."""

    def assignments(self) -> np.ndarray:
        """Each token's topic, in the grid's order."""
        assignments = np.empty(self._tokens, np.uint16)
        for positions, (_, _, topics) in self._cells.values():
            assignments[positions] = topics
        return assignments

    def word_counts(self) -> coo_array:
        """Tokens by the grid's rows and topics."""
        places = np.flatnonzero(self._by_word != 0)
        shape = len(self._by_word) // self._width, self._size
        return coo_array((self._by_word[places].astype(np.int32), np.divmod(places, self._width)), shape)


def _interleaved(column: np.ndarray, batch: int) -> np.ndarray:
    """Reorder a cell so that each batch holds one token from each of `batch` distant stretches."""
    whole = len(column) // batch * batch
    return np.concatenate([column[:whole].reshape(batch, -1).T.ravel(), column[whole:]])


@kernel
def _count(tokens: tuple[np.ndarray, ...], by_document: np.ndarray, by_word: np.ndarray) -> None:
    documents, words, topics = tokens
    for token in range(len(topics)):
        by_document[documents[token] + topics[token]] += 1
        by_word[words[token] + topics[token]] += 1


@kernel
def _sample(
    documents: np.ndarray,
    words: np.ndarray,
    topics: np.ndarray,
    by_document: np.ndarray,
    by_word: np.ndarray,
    totals: np.ndarray,
    floats: np.ndarray,
    bits: np.ndarray,
    beta: float,
    size: int,
    seed: int,
    shape: tuple[int, ...],
) -> None:
    """Draw each token's topic k in proportion to (n_dk + α_k) (n_wk + β) / (n_k + V β).

    `documents` and `words` say where each token's rows of counts begin; only those rows are written.
    `shape` has an item for each vector of a row. Its length is part of its type, so the loops over
    a row are unrolled. The free part of `floats` holds rows: α, then room for 1 / (n_k + V β), then
    room for the running sums of each token of a batch.
    """
    width, end, state = WIDTH * len(shape), len(topics), np.uint64(seed)
    alpha, inverses, sums = FREE, FREE + width, FREE + 2 * width
    batch = (len(floats) - sums) // width
    smoothing, all_smoothing = repeat(beta), repeat(beta * (len(by_word) // width))

    def add(token: int, topic: int, change: int) -> None:
        by_document[documents[token] + topic] += change
        by_word[words[token] + topic] += change
        totals[topic] += change

    for first in range(0, end, batch):
        members = min(batch, end - first)
        for member in range(members):
            add(unsigned(first + member), topics[unsigned(first + member)], -1)
        for at in range(0, width, WIDTH):
            store(floats, inverses + at, repeat(1) / (load(totals, at) + all_smoothing))
        following = first + batch if first + 2 * batch <= end else first
        for member in range(members):
            document, word = documents[unsigned(first + member)], words[unsigned(first + member)]
            for at in range(0, width, WIDTH if np.iinfo(by_word.dtype).bits > 16 else 2 * WIDTH):
                prefetch(by_word, words[unsigned(following + member)] + at)  # Once for each cache line.
            for at in range(0, width, 2 * WIDTH):
                prefetch(by_document, documents[unsigned(following + member)] + at)
            lanes = repeat(0)
            for at in range(0, width, WIDTH):
                if at:
                    store(floats, sums + member * width + at, lanes)
                share = load(by_document, document + at) + load(floats, alpha + at)
                lanes = lanes + share * load(floats, inverses + at) * (load(by_word, word + at) + smoothing)
            store(floats, WEIGHTS + member * WIDTH, lanes)
        state = draw_lanes(floats, bits, members, state)
        for member in range(members):
            topic = lane = lane_of(bits, member)
            for at in range(WIDTH, width, WIDTH):
                topic += WIDTH * passes(bits, member, sums + member * width + at + lane)
            topic = min(topic, size - 1)  # Rounding can carry a draw past the last topic.
            topics[unsigned(first + member)] = topic
            add(unsigned(first + member), unsigned(topic), 1)
