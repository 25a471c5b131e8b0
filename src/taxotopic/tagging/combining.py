"""Adding up the scorers' log odds, and ranking the topics as if each document must have one."""

from collections.abc import Sequence

import numpy as np

from taxotopic._linalg.topk import select_best
from taxotopic._runtime.arrays import Float32Grid, Float32s, Int32Grid, Int32s
from taxotopic._runtime.kernels import kernel
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.scorers import Scorer
from taxotopic.tagging.tree import Tree

CANDIDATES = 10
NEVER = -1000.0  # The bias of a topic that is not ranked.
_CELLS, _LEAST_ROWS = 1 << 20, 256  # Log odds held at a time. With fewer rows, BLAS is slower.


def rank(
    batch: Batch, scorers: Sequence[Scorer], biases: np.ndarray, tree: Tree, room: int
) -> tuple[np.ndarray, np.ndarray]:
    """Documents × `room`: the best topics, padded with -1, and their log odds.

    A topic's are its bias, plus its own column, plus the mean of its ancestors' subtrees' columns. A parent
    at the top level has its own subtree instead. A document with no known word gets no topic.
    """
    shape = batch.size, min(room, len(tree))
    topics, scores = np.empty(shape, np.int32), np.empty(shape, np.float32)
    step, sums = max(_CELLS // tree.column_count, _LEAST_ROWS), np.empty(len(tree) + 1, np.float32)
    for first in range(0, batch.size, step):
        some = batch.between(first, min(first + step, batch.size)) if batch.size > step else batch
        log_odds = np.zeros((some.size, tree.column_count), np.float32)
        for scorer in scorers:
            scorer.add(some, log_odds)
        _rank(log_odds, biases, *tree.ancestry, sums, topics[first:], scores[first:])
    topics[(scores < NEVER / 2) | (np.diff(batch.weights.starts) == 0)[:, None]] = -1
    return topics, scores


@kernel
def _rank(
    log_odds: Float32Grid,
    biases: Float32s,
    inner: Int32s,
    inner_parents: Int32s,
    contexts: Int32s,
    shares: Float32s,
    sums: Float32s,
    topics: Int32Grid,
    scores: Float32Grid,
) -> None:
    """See `Tree.ancestry`. `sums` is scratch space, and `log_odds` is overwritten."""
    count = len(biases)
    sums[count] = 0
    for document in range(len(log_odds)):
        row = log_odds[document]
        for place in range(len(inner)):
            sums[np.uint32(inner[place])] = row[count + place] + sums[np.uint32(inner_parents[place])]
        for topic in range(count):
            row[topic] += biases[topic] + shares[topic] * sums[np.uint32(contexts[topic])]
        select_best(row, count, topics[document], scores[document])


def softmax(scores: np.ndarray) -> np.ndarray:
    """Each row's probabilities, from log odds in descending order."""
    odds = np.exp(np.maximum(scores - scores[:, :1], np.float32(-60)))
    return odds / odds.sum(axis=1, keepdims=True)
