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
    """Pairs of an example and a topic. `pairs` is examples × topics.

    `opinions` (pairs × scorers) add up to a pair's log odds, and the last includes its bias. A label is an
    answer that several pairs may satisfy: `answers` is answers × pairs, `askers` has each answer's example,
    and `shares` its part in that example.
    """

    batch: Batch
    pairs: Csr
    opinions: np.ndarray
    answers: csr_array
    askers: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(
        cls,
        batch: Batch,
        given: csr_array,
        barred: csr_array,
        scorers: list[list[Scorer]],
        biases: np.ndarray,
        tree: Tree,
        workers: Workers,
    ) -> Self:
        """The topics `given` and `barred` are examples × topics. Each list of `scorers` makes one opinion."""
        paths = tree.with_ancestors

        def some(first: int, last: int) -> tuple[Csr, np.ndarray]:
            block = batch.between(first, last)
            best, _ = rank(block, [each for group in scorers for each in group], biases, tree, _RIVALS)
            rivals = members_of(best, np.ones(best.shape), best >= 0, len(tree)).T
            pairs = Csr.of((given[first:last] + rivals).tocsr().sorted_indices())
            rows, reached = rows_of(pairs.starts), paths[pairs.columns]
            entries, opinions = rows_of(reached.indptr), []
            for group in scorers:
                grid = np.zeros((block.size, tree.column_count), np.float32)
                for scorer in group:
                    scorer.add(block, grid)
                said = reached.data * grid[rows[entries], reached.indices]
                opinions.append(np.bincount(entries, said, len(rows)))
            opinions[-1] = opinions[-1] + biases[pairs.columns]
            return pairs, np.column_stack(opinions)

        blocks, opinions = zip(*workers.map_blocks(some, batch.size, _BLOCK), strict=True)
        pairs, said = Csr.stacked(blocks), np.concatenate(opinions).astype(np.float32)
        # A label that the taxonomy's own exclusions forbid cannot be learnt.
        return cls(batch, pairs, said, *_answers(pairs, said.sum(axis=1) > NEVER / 2, given, barred, tree))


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
