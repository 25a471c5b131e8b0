"""The sampler for many topics: a token weighs only the topics that its word already has.

With s_k = (n_dk + α_k) / (n_k + V β), topic k's weight is s_k n_wk + s_k β. The first part is summed
over the word's short list. The second part's sum is kept up to date, and searched only when a draw
falls in it. Several documents are open at once and give a token each in turn, so that their draws
overlap in the processor. With one open document this is the textbook sampler.
"""

import numpy as np
from scipy.sparse import coo_array

from taxotopic._runtime.kernels import allocating_kernel, inlined, next_random, signed, unsigned
from taxotopic.topicmodels.lda.draws import FREE, WEIGHTS, draw_lanes, lane_of, passes
from taxotopic.topicmodels.lda.grid import Cell, Grid
from taxotopic.topicmodels.lda.lists import Lists, WordLists, place_of
from taxotopic.topicmodels.lda.vectors import (
    WIDTH,
    aligned_zeros,
    count_up_to,
    gather,
    last,
    load,
    padded,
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


class SparseSampler:
    """Keeps a list of topics and counts for each word, and nothing for a document that is not open."""

    def __init__(self, grid: Grid, assignments: np.ndarray, topics: int, batch: int) -> None:
        self._grid, self._assignments, self._batch = grid, assignments.copy(), batch
        self._size, self._width = topics, padded(topics)
        self._lists = WordLists(grid, self._assignments, topics)

    def sample(self, cell: Cell, totals: np.ndarray, alpha: np.ndarray, beta: float, seed: int) -> np.ndarray:
        """Draw each token of a cell anew, and return the topics' totals afterwards."""
        grid, stride = self._grid, self._width + _ROW_MARGIN
        floats = aligned_zeros((2 + 2 * self._batch, stride), np.float32)
        floats[0, : self._size] = alpha
        sizes = np.zeros(self._width, np.int32)
        sizes[: self._size] = totals
        first, end = grid.document_cuts[cell[0] : cell[0] + 2] * grid.blocks
        _sample(
            (grid.starts[first : end + 1], grid.blocks, cell[1]),
            (grid.words, self._assignments, self._lists.places),
            self._lists.arrays,
            (sizes, floats[0], floats[1]),
            floats[2:].reshape(2, self._batch, stride),
            aligned_zeros(FREE + self._batch * self._width, np.float32),
            np.float32(beta),
            np.uint64(seed),
        )
        return sizes[: self._size]

    def end_sweep(self) -> None:
        self._lists.compact()

    def assignments(self) -> np.ndarray:
        """Each token's topic, in the grid's order."""
        return self._assignments.copy()

    def word_counts(self) -> coo_array:
        """Tokens by the grid's rows and topics."""
        return self._lists.matrix()


@inlined
def _any_topic(shares: np.ndarray, width: int, draw: float) -> int:
    """Draw in proportion to the shares: first a group of topics with one remainder, then along it."""
    first = second = third = fourth = repeat(0)
    for at in range(0, width, _GROUPS):
        first, second = first + load(shares, at), second + load(shares, at + WIDTH)
        third, fourth = third + load(shares, at + 2 * WIDTH), fourth + load(shares, at + 3 * WIDTH)
    lanes = first + second + third + fourth
    ends = running_sum(lanes)
    target = repeat(draw) * repeat(last(ends))
    lane = min(count_up_to(ends, target), WIDTH - 1)
    # The rest covers all the lanes before this one and none after it, so a count tells whether it goes on.
    rest, at = target - (ends - lanes), 0
    for group in (first, second, third):
        if count_up_to(group, rest) <= lane:
            break
        rest, at = rest - group, at + WIDTH
    while at < width and count_up_to(load(shares, at), rest) > lane:
        rest, at = rest - load(shares, at), at + _GROUPS
    return at + lane if at < width and shares[at + lane] > 0 else 0  # Rounding can overshoot.


@allocating_kernel
def _sample(
    pieces: tuple[np.ndarray, int, int],
    tokens: tuple[np.ndarray, np.ndarray, np.ndarray],
    lists: Lists,
    by_topic: tuple[np.ndarray, np.ndarray, np.ndarray],
    rows: np.ndarray,
    floats: np.ndarray,
    beta: np.float32,
    state: np.uint64,
) -> None:
    """Draw a topic for each token that a block of documents has in one block of words.

    An open document has a row in each of `rows`: its counts n_dk and its shares s_k. The free part
    of `floats` has room for the running sums of a batch. Only this block's words and tokens are written.
    """
    starts, blocks, block = pieces
    words, assignments, places = tokens
    bounds, topics, counts = lists
    totals, alpha, inverses = by_topic
    held, shares, bits = rows[0].view(np.int32), rows[1], floats.view(np.uint32)
    width, batch, piece = len(totals), len(held), 0
    all_smoothing = np.float32(beta * (len(bounds) // 2))
    cursors, stops = np.zeros(batch, np.uint64), np.zeros(batch, np.uint64)
    masses, shifts, picked = np.zeros(batch), np.zeros(batch, np.int64), np.zeros(batch, np.int64)
    open_rows, spans = np.zeros(batch, np.uint64), np.zeros((batch, 2), np.int64)
    # Item i of the queue is the vector of entries at shifts[its row] + 16 i.
    queue = np.zeros(batch * width // WIDTH + WIDTH, np.uint32)
    for member in range(batch):
        open_rows[member], spans[member, 1] = member, width  # A row's first document fills all of it.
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
                hold(row, assignments[unsigned(token)], -1)
            for token in range(first, end):
                hold(row, assignments[unsigned(token)], 1)
        else:
            for at in range(0, width, WIDTH):
                store(rows, (0, row, at), repeat(0))
            for token in range(unsigned(first), unsigned(end)):
                held[row, assignments[token]] += 1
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

    def following(row: int) -> int:
        return min(cursors[row] + unsigned(1), unsigned(len(words) - 1))

    while batch:
        member = 0
        while member < batch:
            row = open_rows[unsigned(member)]
            if cursors[row] < stops[row]:
                member += 1
            elif piece == len(starts) - 1:
                batch -= 1
                open_rows[member] = open_rows[batch]
            else:
                cursors[row], stops[row] = starts[piece + block], starts[piece + block + 1]
                if cursors[row] < stops[row]:
                    open_document(row, starts[piece], starts[piece + blocks])
                piece += blocks
                soon = min(piece + blocks + block, len(starts) - 2)
                for token in range(starts[soon], starts[soon + 1] + WIDTH, WIDTH):
                    prefetch(words, token)
                    prefetch(places, token)
                    prefetch(assignments, token)
        # A loop along each list would end where the processor does not expect it. So the vectors of all
        # lists go into one queue, as the rows that they belong to.
        queued = 0
        for member in range(batch):
            row = open_rows[member]
            word = words[cursors[row]]
            start, end = signed(bounds[unsigned(2 * word)]), signed(bounds[unsigned(2 * word + 1)])
            shifts[row], picked[row] = start - queued * WIDTH, start - WIDTH
            length = (end - start + WIDTH - 1) // WIDTH
            store(queue, queued, repeat(np.int32(row)))  # One write serves most lists.
            for at in range(WIDTH, length):
                queue[queued + at] = row
            queued += length
            prefetch(bounds, 2 * words[following(row)])
            prefetch(counts, places[following(row)])
        for member in range(batch):
            add(open_rows[member], cursors[open_rows[member]], -1)
        # The smoothing part comes first in every lane, so a draw that passes no running sum fell in it.
        for member in range(len(masses)):
            store(floats, WEIGHTS + member * WIDTH, repeat(masses[member] * (beta / WIDTH)))
        for item in range(queued):
            owner = queue[item]
            entry, lanes = shifts[owner] + item * WIDTH, load(floats, WEIGHTS + owner * WIDTH)
            store(floats, FREE + item * WIDTH, lanes)
            lanes = lanes + gather(shares, (owner, 0), topics, entry) * load(counts, entry)
            store(floats, WEIGHTS + owner * WIDTH, lanes)
        state = draw_lanes(floats, bits, len(masses), state)
        for item in range(queued):
            owner = queue[item]
            picked[owner] += WIDTH * passes(bits, owner, FREE + item * WIDTH + lane_of(bits, owner))
        for member in range(batch):
            row = open_rows[member]
            word, place = words[cursors[row]], picked[row] + lane_of(bits, signed(row))
            if place < bounds[unsigned(2 * word)] or counts[unsigned(place)] == 0:
                state, draw = next_random(state)
                place = place_of(lists, word, _any_topic(shares[row], width, draw))
            places[cursors[row]], assignments[cursors[row]] = place, topics[unsigned(place)]
            add(row, cursors[row], 1)
            for at in (0, 2 * WIDTH):
                prefetch(topics, bounds[unsigned(2 * words[following(row)])] + at)
                prefetch(counts, bounds[unsigned(2 * words[following(row)])] + at)
            cursors[row] += unsigned(1)
