"""A multinomial logistic regression on top of the self-trained log odds.

Every term is drawn towards no change, so a few labels move little and many take over. All are linear in
what the scorers already read, so they fold into those and cost nothing when tagging.

Labels set neither the scorers' weights nor how sure the scores are. An example has spread its topic to its
neighbours, so even with its own part taken out it looks easier than other texts, and both would be too high.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from taxotopic._linalg.dense import pair_products, product, transposed_product
from taxotopic._linalg.sparse import Csr, rows_of
from taxotopic._linalg.topk import best_in_rows
from taxotopic._runtime.arrays import Float32s
from taxotopic._runtime.kernels import kernel
from taxotopic.tagging.learning.candidates import Candidates
from taxotopic.tagging.tree import Tree


class _Spreads(NamedTuple):
    """How far each kind of term is expected to move: the standard deviations of their priors."""

    biases: float = 1.0
    directions: float = 3.0
    votes: float = 10.0


_SPREADS = _Spreads()
TEMPERATURE = 0.3  # Self-trained log odds are too sure. Times this, they are about right.
_NOISE = 0.02  # Added to a label's probability, so that a wrong or hopeless one pulls at nothing.
_TOPICS_A_WORD = 48
_STEPS = 60
MOST_OF_ONE = 0.6  # A direction that owes more than this to one example would give away its vector.


class Terms(NamedTuple):
    """What is added to the log odds: `biases` by topic, `directions` by column, `votes` as words × topics."""

    biases: np.ndarray
    directions: np.ndarray
    votes: Csr


class Regression:
    """`words` has the weights of the examples' words' votes."""

    def __init__(self, candidates: Candidates, words: Csr, width: int, tree: Tree) -> None:
        self.candidates, self.words, self.tree = candidates, words, tree
        pairs, answers = candidates.pairs, candidates.answers
        self.rows = rows_of(pairs.starts)

        # Directions and votes are learnt only where an example's topic, or its likeliest rival, is.
        is_answer = answers.T @ (np.diff(answers.indptr) == 1) > 0
        is_near = is_answer | (_gaps(pairs.values, pairs) == 0)
        near = pairs._replace(values=is_near.astype(np.float32)).matrix(len(tree)).T.tocsr()
        self.votes = Csr.of(best_in_rows((near @ words.matrix(width)).T, _TOPICS_A_WORD))
        paths = tree.with_ancestors
        self.columns = np.flatnonzero((paths > 0).T @ near.sum(axis=1) > 1)

        # `places` numbers the pairs' topics among those that occur, which in a large taxonomy are few.
        topics, self.places = np.unique(pairs.columns, return_inverse=True)
        self.paths = csr_array(paths[topics][:, self.columns])
        self.placed = Csr.typed(pairs.starts, self.places, pairs.values)
        self.shape = len(self.columns), candidates.batch.vectors.shape[1]
        self.sizes = [len(tree), math.prod(self.shape), len(self.votes.values)]

    def solve(self) -> Terms:
        start = np.zeros(sum(self.sizes))
        options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-5}
        terms = self._terms(minimize(self._loss, start, jac=True, method="L-BFGS-B", options=options).x)
        errors = np.abs(self._errors(terms)[1])
        parts = csr_array((errors, self.places, self.candidates.pairs.starts)) @ self.paths
        if parts.nnz:
            terms.directions[parts.max(axis=0).toarray().ravel() > MOST_OF_ONE * parts.sum(axis=0)] = 0
        return terms

    def _log_odds(self, terms: Terms) -> np.ndarray:
        """Of each pair."""
        given, pairs = self.candidates, self.candidates.pairs
        directions = product(Csr.of(self.paths), terms.directions)
        sums = pair_products(given.batch.vectors, self.rows, directions, self.places)
        _add_votes(self.words, terms.votes, pairs._replace(values=sums), self._scratch())
        return sums + terms.biases[pairs.columns] + np.float32(TEMPERATURE) * pairs.values

    def _terms(self, point: np.ndarray) -> Terms:
        parts = np.split(point.astype(np.float32), np.cumsum(self.sizes)[:-1])
        biases, directions, votes = (part * by for part, by in zip(parts, _SPREADS, strict=True))
        return Terms(biases, directions.reshape(self.shape), self.votes._replace(values=votes))

    def _errors(self, terms: Terms) -> tuple[float, np.ndarray]:
        """The labels' log loss, and its slope by each pair's log odds."""
        chances, answers = _chances(self._log_odds(terms), self.candidates.pairs), self.candidates.answers
        right, shares = answers @ chances, self.candidates.shares
        explained = right + _NOISE
        pulls = np.bincount(self.candidates.askers, shares * right / explained, self.words.height)
        errors = chances * (pulls[self.rows] - answers.T @ (shares / explained))
        return -float((shares * np.log(explained)).sum()), errors.astype(np.float32)

    def _loss(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        given, pairs, terms = self.candidates, self.candidates.pairs, self._terms(point)
        loss, errors = self._errors(terms)
        votes = self.votes._replace(values=np.zeros_like(self.votes.values))
        _add_slopes(self.words, votes, pairs._replace(values=errors), self._scratch())
        by_topic = transposed_product(
            self.placed._replace(values=errors), self.paths.shape[0], given.batch.vectors
        )
        slopes = self.tree.sums(pairs.columns, errors), (self.paths.T @ by_topic).ravel(), votes.values
        slope = np.concatenate([each * spread for each, spread in zip(slopes, _SPREADS, strict=True)])
        return loss + float((point * point).sum()) / 2, slope + point

    def _scratch(self) -> np.ndarray:
        return np.zeros(len(self.tree), np.float32)


def _chances(log_odds: np.ndarray, pairs: Csr) -> np.ndarray:
    """Each pair's probability among its example's."""
    rows = rows_of(pairs.starts)
    odds = np.exp(-np.minimum(_gaps(log_odds, pairs), 60.0, dtype=float))
    return odds / np.bincount(rows, odds)[rows]


def _gaps(log_odds: np.ndarray, pairs: Csr) -> np.ndarray:
    """How far each pair is behind its example's best."""
    return np.maximum.reduceat(log_odds, pairs.starts[:-1])[rows_of(pairs.starts)] - log_odds


@kernel
def _add_votes(words: Csr, votes: Csr, pairs: Csr, sums: Float32s) -> None:
    """Add the words' votes to the values of the `pairs`. `sums`, one a topic, is scratch space."""
    for row in range(len(words.starts) - 1):
        for pair in range(pairs.starts[row], pairs.starts[row + 1]):
            sums[pairs.columns[pair]] = pairs.values[pair]
        for entry in range(words.starts[row], words.starts[row + 1]):
            word, weight = np.uint32(words.columns[entry]), words.values[entry]
            for vote in range(np.uint64(votes.starts[word]), np.uint64(votes.starts[word + 1])):
                sums[np.uint32(votes.columns[vote])] += weight * votes.values[vote]
        for pair in range(pairs.starts[row], pairs.starts[row + 1]):
            pairs.values[pair] = sums[pairs.columns[pair]]


@kernel
def _add_slopes(words: Csr, votes: Csr, pairs: Csr, errors: Float32s) -> None:
    """The transpose of `_add_votes`. `errors`, one a topic, is zeroed scratch space."""
    for row in range(len(words.starts) - 1):
        for pair in range(pairs.starts[row], pairs.starts[row + 1]):
            errors[pairs.columns[pair]] = pairs.values[pair]
        for entry in range(words.starts[row], words.starts[row + 1]):
            word, weight = np.uint32(words.columns[entry]), words.values[entry]
            for vote in range(np.uint64(votes.starts[word]), np.uint64(votes.starts[word + 1])):
                votes.values[vote] += weight * errors[np.uint32(votes.columns[vote])]
        for pair in range(pairs.starts[row], pairs.starts[row + 1]):
            errors[pairs.columns[pair]] = 0
