"""A multinomial logistic regression on top of the self-trained log odds.

Every term is drawn towards no change, so a few labels move little and many take over. All are linear in
what the scorers already read, so they fold into those and cost nothing when tagging.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from taxotopic._linalg.dense import pair_products, product
from taxotopic._linalg.sparse import Csr, rows_of
from taxotopic._linalg.topk import best_in_rows
from taxotopic._runtime.arrays import Int32s
from taxotopic._runtime.kernels import kernel
from taxotopic.tagging.learning.candidates import Candidates
from taxotopic.tagging.tree import Tree


class _Spreads(NamedTuple):
    """How far each kind of term is expected to move: the standard deviations of their priors."""

    scales: float = 0.3  # Of the logarithm.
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
    """`scales` multiply the opinions. The rest are added: `biases` by topic,
    `directions` by column, and `votes` as words × topics.
    """

    scales: np.ndarray
    biases: np.ndarray
    directions: np.ndarray
    votes: Csr


class Regression:
    """Learns from the examples that `is_taught` marks. `words` has the weights of their words' votes."""

    def __init__(
        self, candidates: Candidates, words: Csr, width: int, is_taught: np.ndarray, tree: Tree
    ) -> None:
        self.candidates, self.words, self.tree = candidates, words, tree
        pairs, answers = candidates.pairs, candidates.answers
        self.rows, self.shares = rows_of(pairs.starts), candidates.shares * is_taught[candidates.askers]

        # Directions and votes are learnt only where an example's topic, or its likeliest rival, is.
        said = candidates.opinions.sum(axis=1)
        is_answer = answers.T @ (np.diff(answers.indptr) == 1) > 0
        is_near = (is_answer | (gaps_of(said, pairs) == 0)) & is_taught[self.rows]
        near = pairs._replace(values=is_near.astype(np.float32)).matrix(len(tree)).T.tocsr()
        self.votes = Csr.of(best_in_rows((near @ words.matrix(width)).T, _TOPICS_A_WORD))
        paths = tree.with_ancestors
        self.columns = np.flatnonzero((paths > 0).T @ near.sum(axis=1) > 1)

        # `places` numbers the pairs' topics among those that occur, which in a large taxonomy are few.
        topics, self.places = np.unique(pairs.columns, return_inverse=True)
        self.paths = csr_array(paths[topics][:, self.columns])
        self.by_topic = np.argsort(self.places, kind="stable")
        starts = np.append(0, np.bincount(self.places).cumsum())
        self.topic_pairs = Csr.typed(starts, self.rows[self.by_topic], said)
        self.shape = len(self.columns), candidates.batch.vectors.shape[1]
        self.sizes = [candidates.opinions.shape[1], len(tree), math.prod(self.shape), len(self.votes.values)]
        # The scales are in every example, so they take shorter steps, which evens out the curvature.
        self.pace = 1 / np.sqrt(1 + self.shares.sum() * _SPREADS.scales**2)

    def solve(self) -> Terms:
        start = np.zeros(sum(self.sizes))
        options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-5}
        terms = self._terms(minimize(self._loss, start, jac=True, method="L-BFGS-B", options=options).x)
        errors = np.abs(self._errors(terms)[1])
        parts = csr_array((errors, self.places, self.candidates.pairs.starts)) @ self.paths
        if parts.nnz:
            terms.directions[parts.max(axis=0).toarray().ravel() > MOST_OF_ONE * parts.sum(axis=0)] = 0
        return terms

    def log_odds(self, terms: Terms) -> np.ndarray:
        """Of each pair."""
        given, pairs = self.candidates, self.candidates.pairs
        directions = product(Csr.of(self.paths), terms.directions)
        sums = pair_products(given.batch.vectors, self.rows, directions, self.places)
        _exchange(self.words, terms.votes, pairs._replace(values=sums), self._scratch(), False)
        return sums + terms.biases[pairs.columns] + (given.opinions * terms.scales).sum(axis=1)

    def _terms(self, point: np.ndarray) -> Terms:
        parts = np.split(point.astype(np.float32), np.cumsum(self.sizes)[:-1])
        scales, biases, directions, votes = (part * by for part, by in zip(parts, _SPREADS, strict=True))
        return Terms(
            (TEMPERATURE * np.exp(np.clip(self.pace * scales, -10, 10))).astype(np.float32),
            biases,
            directions.reshape(self.shape),
            self.votes._replace(values=votes),
        )

    def _errors(self, terms: Terms) -> tuple[float, np.ndarray]:
        """The labels' log loss, and its slope by each pair's log odds."""
        chances, answers = chances_of(self.log_odds(terms), self.candidates.pairs), self.candidates.answers
        right = answers @ chances
        explained = right + _NOISE
        pulls = np.bincount(self.candidates.askers, self.shares * right / explained, self.words.height)
        errors = chances * (pulls[self.rows] - answers.T @ (self.shares / explained))
        return -float((self.shares * np.log(explained)).sum()), errors.astype(np.float32)

    def _loss(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        given, pairs, terms = self.candidates, self.candidates.pairs, self._terms(point)
        loss, errors = self._errors(terms)
        votes = self.votes._replace(values=np.zeros_like(self.votes.values))
        _exchange(self.words, votes, pairs._replace(values=errors), self._scratch(), True)
        by_topic = product(self.topic_pairs._replace(values=errors[self.by_topic]), given.batch.vectors)
        slopes = (
            np.einsum("i,ij->j", errors, given.opinions) * terms.scales * self.pace,
            self.tree.sums(pairs.columns, errors),
            (self.paths.T @ by_topic).ravel(),
            votes.values,
        )
        prior = point.copy()
        prior[: self.sizes[0]] *= self.pace**2
        slope = np.concatenate([each * spread for each, spread in zip(slopes, _SPREADS, strict=True)])
        return loss + float((prior * point).sum()) / 2, slope + prior

    def _scratch(self) -> np.ndarray:
        return np.full(len(self.tree), -1, np.int32)


def chances_of(log_odds: np.ndarray, pairs: Csr) -> np.ndarray:
    """Each pair's probability among its example's."""
    rows = rows_of(pairs.starts)
    odds = np.exp(-np.minimum(gaps_of(log_odds, pairs), 200.0, dtype=float))
    return odds / np.bincount(rows, odds)[rows]


def gaps_of(log_odds: np.ndarray, pairs: Csr) -> np.ndarray:
    """How far each pair is behind its example's best."""
    return np.maximum.reduceat(log_odds, pairs.starts[:-1])[rows_of(pairs.starts)] - log_odds


@kernel
def _exchange(words: Csr, votes: Csr, pairs: Csr, places: Int32s, backwards: bool) -> None:
    """Add the words' votes to the values of the `pairs`, or `backwards` those values to the votes.

    `places`, one a topic, starts at -1.
    """
    starts, columns, weights = words
    vote_starts, vote_topics, vote_values = votes
    pair_starts, pair_topics, pair_values = pairs
    for row in range(len(starts) - 1):
        first = pair_starts[row]
        for pair in range(first, pair_starts[row + 1]):
            places[pair_topics[pair]] = pair
        for entry in range(starts[row], starts[row + 1]):
            word, weight = np.uint32(columns[entry]), weights[entry]
            for vote in range(np.uint64(vote_starts[word]), np.uint64(vote_starts[word + 1])):
                found = places[np.uint32(vote_topics[vote])]
                if found >= first:
                    if backwards:
                        vote_values[vote] += weight * pair_values[np.uint32(found)]
                    else:
                        pair_values[np.uint32(found)] += weight * vote_values[vote]
