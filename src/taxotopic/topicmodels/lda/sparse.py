"""The sampler for many topics: a token weighs only the topics that its word already has.

With s_k = (n_dk + α_k) / (n_k + V β), topic k's weight is s_k n_wk + s_k β. The first part is summed
over the word's short list. The second part's sum is kept up to date, and searched only when a draw
falls in it. A few documents are open at once and give a token each in turn, so that their draws
overlap in the processor. With one open document this is the textbook sampler.
"""

from math import isqrt

import numpy as np
from scipy.sparse import coo_array

from taxotopic._runtime.kernels import allocating_kernel, inlined, kernel, next_random, unsigned
from taxotopic.topicmodels.lda import vectors
from taxotopic.topicmodels.lda.grid import Cell, Grid
from taxotopic.topicmodels.lda.vectors import (
    WIDTH,
    choose_lanes,
    count_up_to,
    find,
    gather,
    last,
    load,
    prefetch,
    repeat,
    running_sum,
    store,
)

# Rows a multiple of 4 kB apart would compete for the same few cache lines.
_ROW_MARGIN = 6 * WIDTH
# Topics are summed this many at a time, which reads some of the margin's zeros.
_GROUPS = 4 * WIDTH
# A row is patched, not rewritten, if (tokens of its last and next documents) × this < topics.
_SHORT = 12
_DRAWS, _LANES, _WEIGHTS, _SUMS = (WIDTH * place for place in (0, 1, 2, 2 + WIDTH))


class SparseSampler:
    """Keeps a list of topics and counts for each word, and nothing for a document that is not open.

    An entry whose count falls to zero stays, to be reused, so each token can remember its place.
    """

    def __init__(self, grid: Grid, assignments: np.ndarray, topics: int, batch: int) -> None:
        self._grid, self._assignments, self._batch = grid, assignments.copy(), batch
        self._size, self._width = topics, vectors.padded(topics)
        room = vectors.padded(np.minimum(grid.frequencies, topics))
        self._bounds = np.column_stack([room.cumsum() - room] * 2).astype(np.uint32)
        self._topics = vectors.aligned_zeros(room.sum(), np.uint16)
        self._counts = vectors.aligned_zeros(room.sum(), np.int32)
        self._places = np.empty(len(assignments), np.uint32)
        self._sweeps = 0
        self._make_lists()

    def sample(self, cell: Cell, totals: np.ndarray, alpha: np.ndarray, beta: float, seed: int) -> np.ndarray:
        """Draw each token of a cell anew, and return the topics' totals afterwards."""
        grid, stride = self._grid, self._width + _ROW_MARGIN
        floats = vectors.aligned_zeros((2 + 2 * self._batch, stride), np.float32)
        floats[0, : self._size] = alpha
        sizes = np.zeros(self._width, np.int32)
        sizes[: self._size] = totals
        first, end = grid.document_cuts[cell[0] : cell[0] + 2] * grid.blocks
        _sample(
            (grid.starts[first : end + 1], grid.blocks, cell[1]),
            (grid.words, self._assignments, self._places),
            (self._bounds.ravel(), self._topics, self._counts),
            (sizes, floats[0], floats[1]),
            floats[2:].reshape(2, self._batch, stride),
            vectors.aligned_zeros(_SUMS + self._batch * self._width, np.float32),
            np.float32(beta),
            np.uint64(seed),
        )
        return sizes[: self._size]

    def end_sweep(self) -> None:
        # Lists shrink fast at first and then hardly at all, so empty entries are dropped ever more rarely.
        self._sweeps += 1
        if isqrt(self._sweeps) ** 2 == self._sweeps:
            self._make_lists()

    def assignments(self) -> np.ndarray:
        """Each token's topic, in the grid's order."""
        return self._assignments.copy()

    def word_counts(self) -> coo_array:
        """Tokens by the grid's rows and topics."""
        places = np.flatnonzero(self._counts != 0)
        rows = np.searchsorted(self._bounds[:, 0], places, side="right") - 1
        return coo_array(
            (self._counts[places], (rows, self._topics[places])), (len(self._bounds), self._size)
        )

    def _make_lists(self) -> None:
        self._bounds[:, 1] = self._bounds[:, 0]
        self._topics[:], self._counts[:] = self._width, 0  # An unused entry names no topic.
        lists = self._bounds.ravel(), self._topics, self._counts
        _fill(self._grid.words, self._assignments, self._places, *lists)


@inlined
def _place(bounds: np.ndarray, topics: np.ndarray, counts: np.ndarray, word: int, topic: int) -> int:
    """The topic's entry in a word's list. A new one takes the first empty entry, or goes at the end."""
    end = np.int64(bounds[np.uint64(2 * word + 1)])
    place = end
    for at in range(bounds[np.uint64(2 * word)], end, WIDTH):
        lane = find(topics, at, topic)
        if lane < WIDTH:
            return at + lane
        lane = find(counts, at, 0)
        place = min(place, at + lane) if lane < WIDTH else place
    topics[np.uint64(place)] = topic
    bounds[np.uint64(2 * word + 1)] += place == end
    return int(place)


@kernel
def _fill(
    words: np.ndarray,
    assignments: np.ndarray,
    places: np.ndarray,
    bounds: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
) -> None:
    for token in range(len(words)):
        places[token] = _place(bounds, topics, counts, words[token], assignments[token])
        counts[places[token]] += 1


@allocating_kernel
def _sample(
    pieces: tuple[np.ndarray, int, int],
    tokens: tuple[np.ndarray, np.ndarray, np.ndarray],
    lists: tuple[np.ndarray, np.ndarray, np.ndarray],
    by_topic: tuple[np.ndarray, np.ndarray, np.ndarray],
    rows: np.ndarray,
    sums: np.ndarray,
    beta: np.float32,
    state: np.uint64,
) -> None:
    """Draw a topic for each token that a block of documents has in one block of words.

    An open document has a row in each of `rows`: its counts n_dk and its shares s_k.
    Only this block's words and tokens are written.
    """
    starts, blocks, block = pieces
    words, assignments, places = tokens
    bounds, topics, counts = lists
    totals, alpha, inverses = by_topic
    held, shares, bits = rows[0].view(np.int32), rows[1], sums.view(np.uint32)
    width, batch, piece = len(totals), len(held), 0
    all_smoothing = np.float32(beta * (len(bounds) // 2))
    cursors, stops = np.zeros(batch, np.uint64), np.zeros(batch, np.uint64)
    entries, ends, picked = np.zeros(batch, np.uint32), np.zeros(batch, np.uint32), np.zeros(batch, np.int64)
    masses, spans = np.zeros(batch), np.zeros((batch, 2), np.int64)
    queue = np.zeros(batch * width // WIDTH + 1, np.uint32)
    for member in range(batch):
        queue[member], spans[member, 1] = member, width  # A row's first document fills all of it.
    for at in range(0, width, WIDTH):
        store(inverses, at, repeat(1) / (load(totals, at) + repeat(all_smoothing)))

    def hold(row: int, topic: int, change: int) -> None:
        held[row, topic] += change
        share = (np.float32(held[row, topic]) + alpha[topic]) * inverses[topic]
        masses[row] += np.float64(share) - shares[row, topic]
        shares[row, topic] = share

    def open_document(row: int, first: int, end: int) -> None:
        if end - first + spans[row, 1] - spans[row, 0] < width // _SHORT:
            for token in range(spans[row, 0], spans[row, 1]):
                hold(row, assignments[np.uint64(token)], -1)
            for token in range(first, end):
                hold(row, assignments[np.uint64(token)], 1)
        else:
            for at in range(0, width, WIDTH):
                store(rows, (0, row, at), repeat(0))
            for token in range(first, end):
                held[row, assignments[np.uint64(token)]] += 1
            lanes = repeat(0)
            for at in range(0, width, WIDTH):
                share = (load(held, (row, at)) + load(alpha, at)) * load(inverses, at)
                store(shares, (row, at), share)
                lanes = lanes + share
            masses[row] = last(running_sum(lanes))
        spans[row, 0], spans[row, 1] = first, end

    def add(row: int, token: int, change: int) -> None:
        topic = assignments[token]
        counts[places[token]] += change
        totals[topic] += change
        inverses[topic] = np.float32(1) / (np.float32(totals[topic]) + all_smoothing)
        hold(row, topic, change)

    def draw_any_topic(row: int, draw: float, again: float) -> int:
        # Topics fall into groups by their remainder. First find the group, then walk along it.
        first = second = third = fourth = repeat(0)
        for at in range(0, width, _GROUPS):
            first, second = first + load(shares, (row, at)), second + load(shares, (row, at + WIDTH))
            third = third + load(shares, (row, at + 2 * WIDTH))
            fourth = fourth + load(shares, (row, at + 3 * WIDTH))
        lanes = first + second + third + fourth
        ends = running_sum(lanes)
        lane = min(count_up_to(ends, repeat(np.float32(draw) * last(ends))), WIDTH - 1)
        limits = lanes * repeat(again)
        topic = lane + WIDTH * 0
        store(sums, _WEIGHTS, limits)
        target = sums[unsigned(_WEIGHTS + lane)]
        while topic < width:
            target -= shares[row, unsigned(topic)]
            if target < 0:
                return topic
            topic += WIDTH
        return 0  # Rounding can overshoot.

    while batch:
        member = 0
        while member < batch:
            row = queue[unsigned(member)]
            if cursors[row] < stops[row]:
                member += 1
            elif piece == len(starts) - 1:
                batch -= 1
                queue[member] = queue[batch]
            else:
                cursors[row], stops[row] = starts[piece + block], starts[piece + block + 1]
                if cursors[row] < stops[row]:
                    open_document(row, starts[piece], starts[piece + blocks])
                piece += blocks
        for member in range(batch):
            row = queue[member]
            token = cursors[row]
            add(row, token, -1)
            word = words[token]
            entries[row], ends[row] = bounds[unsigned(2 * word)], bounds[unsigned(2 * word + 1)]
            picked[row] = entries[row] - WIDTH
            store(sums, _WEIGHTS + row * WIDTH, repeat(np.float32(masses[row]) * (beta / np.float32(WIDTH))))
            state, sums[unsigned(_DRAWS + row)] = next_random(state)
        job, jobs = 0, batch
        while job < jobs:
            row = queue[unsigned(job)]
            entry, lanes = entries[row], load(sums, _WEIGHTS + row * WIDTH)
            store(sums, _SUMS + job * WIDTH, lanes)
            store(sums, _WEIGHTS + row * WIDTH, lanes + gather(shares, (row, 0), topics, entry) * load(counts, entry))
            entries[row], queue[unsigned(jobs)] = entry + WIDTH, row
            job, jobs = job + 1, jobs + (entry + WIDTH < ends[row])
        for member in range(batch):
            following = words[min(cursors[queue[member]] + unsigned(1), unsigned(len(words) - 1))]
            entry = bounds[unsigned(2 * following)]
            prefetch(topics, entry)
            prefetch(counts, entry)
            prefetch(counts, entry + WIDTH)
        lanes, rests = choose_lanes(sums, _WEIGHTS, load(sums, _DRAWS))
        store(bits, _LANES, lanes)
        store(sums, _DRAWS, rests)
        for job in range(jobs):
            row = queue[job]
            before = bits[unsigned(_SUMS + job * WIDTH + bits[unsigned(_LANES + row)])]
            picked[row] += WIDTH * (before < bits[unsigned(_DRAWS + row)])
        for member in range(batch):
            row = queue[member]
            token, place = cursors[row], picked[row] + bits[unsigned(_LANES + row)]
            if place < bounds[unsigned(2 * words[token])] or counts[unsigned(place)] == 0:
                state, draw = next_random(state)
                state, again = next_random(state)
                place = _place(bounds, topics, counts, words[token], draw_any_topic(row, draw, again))
            places[token], assignments[token] = place, topics[unsigned(place)]
            add(row, token, 1)
            cursors[row] += unsigned(1)
