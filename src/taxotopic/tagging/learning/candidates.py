"""The topics among which each example is to be told apart, and what the scorers say of them.

Few topics are ever in question for one text, so learning from labels costs the same in any taxonomy.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr, members_of, row_shares, rows_of
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.combining import NEVER, rank
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.scorers import Scorer
from taxotopic.tagging.tree import Tree

_RIVALS = 40
_BLOCK = 256


class Candidates(NamedTuple):
    """Pairs of an example and a topic. `pairs` is examples × topics, and holds their log odds.

    A label is an answer that several pairs may satisfy: `answers` is answers × pairs, `askers` has each
    answer's example, and `shares` its part in that example.
    """

    batch: Batch
    pairs: Csr
    answers: csr_array
    askers: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(
        cls,
        batch: Batch,
        given: csr_array,
        barred: csr_array,
        scorers: list[Scorer],
        biases: np.ndarray,
        tree: Tree,
        workers: Workers,
    ) -> Self:
        """The topics `given` and `barred` are examples × topics."""
        paths = tree.with_ancestors

        def some(first: int, last: int) -> Csr:
            block = batch.between(first, last)
            best, _ = rank(block, scorers, biases, tree, _RIVALS)
            rivals = members_of(best, np.ones(best.shape), best >= 0, len(tree)).T
            pairs = Csr.of((given[first:last] + rivals).tocsr().sorted_indices())
            rows, reached = rows_of(pairs.starts), paths[pairs.columns]
            entries, grid = rows_of(reached.indptr), np.zeros((block.size, tree.column_count), np.float32)
            for scorer in scorers:
                scorer.add(block, grid)
            said = np.bincount(entries, reached.data * grid[rows[entries], reached.indices], len(rows))
            return Csr.typed(pairs.starts, pairs.columns, said + biases[pairs.columns])

        pairs = Csr.stacked(workers.map_blocks(some, batch.size, _BLOCK))
        # A label that the taxonomy's own exclusions forbid cannot be learnt.
        return cls(batch, pairs, *_answers(pairs, pairs.values > NEVER / 2, given, barred, tree))


def rows_from(batch: Batch, rows: np.ndarray) -> Batch:
    """A copy of some documents."""
    counts, weights, matches = (each.taken(rows) for each in (batch.counts, batch.weights, batch.matches))
    return Batch(0, counts, weights, matches, batch.lengths[rows], batch.vectors[rows])


def _answers(
    pairs: Csr, is_open: np.ndarray, labels: csr_array, barred: csr_array, tree: Tree
) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """A topic is satisfied by all that is below it. With exclusions alone, whatever is left will do."""
    given, rows = row_shares(labels).tocoo(), rows_of(pairs.starts)
    places = csr_array((is_open.astype(np.float32), np.arange(len(rows)), pairs.starts))
    named = places[given.row]
    asked, found = given.col[rows_of(named.indptr)], pairs.columns[named.indices]
    named.data *= (asked <= found) & (found < tree.ends[asked])

    others = np.flatnonzero(np.diff(labels.indptr) == 0)
    left = places[others]
    if left.nnz:
        left.data *= barred[rows[left.indices], pairs.columns[left.indices]] == 0

    answers = Csr.stacked([Csr.of(named), Csr.of(left)]).matrix(len(rows))
    answers.eliminate_zeros()
    kept = np.flatnonzero(np.diff(answers.indptr))
    askers, shares = np.append(given.row, others), np.append(given.data, np.ones(len(others)))
    return answers[kept], askers[kept], shares[kept]
