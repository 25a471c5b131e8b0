"""Learning how relevant a topic is to a document, which is what lets a tagger say "none".

Self-training hands every document to some topic, so a narrow topic also ends up with much that is not about it.
Its core is the part that has its title or its meaning, and what lies close to that. A document is measured
against the core on a scale from the other topics' documents to the core's own. So a broad topic, whose core is
loose, asks for less than a narrow one. A document's region of the corpus has a say too, since one text says little.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from taxotopic._linalg.dense import cluster, pair_products, unit
from taxotopic._linalg.sparse import Csr, members_of, scale_rows, values_at
from taxotopic.tagging.calibrating import Calibration, Relevance, logistic, nearest_regions
from taxotopic.tagging.combining import softmax
from taxotopic.tagging.evidence import mean_votes
from taxotopic.tagging.features.names import catch_alls
from taxotopic.tagging.learning.training import Trained, Trainer
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.scorers.titles import wholeness


class Weights(NamedTuple):
    """A logistic regression, which `benchmarks/calibration.py` fits with topics withheld from labelled corpora."""

    titled: float  # Whether the document has the title.
    meaning: float  # Its cosine to the title,
    core_words: float  # its words' votes for the core,
    usual_words: float  # and for all the topic's documents, which new subjects lack.
    region_titled: float  # The log of the share of its region that has the title,
    region_meaning: float  # the region's cosine to the title,
    region_core: float  # and to the core.
    scarcity: float  # One over the core's size.
    topics: float  # The log of their number, since the best of many is close by chance.
    constant: float


WITH_ENCODER = Weights(0.52, 2.57, 0.1, 1.14, 0.36, 2.05, 0.84, -0.71, -0.51, 0.01)
WITHOUT_ENCODER = Weights(1.06, 0.0, 0.24, 1.19, 0.0, 0.0, 1.47, -3.3, -0.24, -0.8)
COVERAGE = 1.0  # Times the log odds of the share of the corpus that has a topic.
_SHARPNESS = 0.2
_REGION_SIZE, _LEAST_REGION, _MOST_REGIONS = 15, 3, 150
_MOST_CLUSTERED, _MOST_CONTRASTED = 12_000, 3_000_000  # Documents; documents × topics.
_LEAST_SPAN = 0.1


def learn_calibration(trainer: Trainer, trained: Trained) -> Calibration:
    signals, tree = Signals(trainer, trained), trainer.tree
    weights = WITH_ENCODER if trainer.meaning_size else WITHOUT_ENCODER
    relevance = signals.relevance(weights)
    # Where most documents are relevant to some topic, a doubtful one probably is too.
    rows = np.flatnonzero(trained.topics[:, 0] >= 0)
    best, titled = trained.topics[rows, 0], signals.titled[rows, 0]
    batch, presence = trainer.data.batch, trainer.data.presence[rows]
    log_odds = np.maximum(
        *(relevance.log_odds(batch, rows, nodes, titled) for nodes in (best, tree.lineages[best, 0]))
    )
    share = (presence @ logistic(log_odds) + 1) / (presence.sum() + 2)
    relevance.offsets[:] += COVERAGE * np.log(share / (1 - share))

    rest, found = np.full(len(tree) + 1, -1, np.int32), np.flatnonzero(catch_alls(tree))
    rest[tree.parents[found]] = found
    return Calibration(relevance, _SHARPNESS, rest)


@dataclass(frozen=True)
class _Group:
    """Some documents of each topic: their votes and centroids, and how they score on average, each left out."""

    members: coo_array
    votes: Csr
    centroids: np.ndarray
    own_votes: np.ndarray
    own_closeness: np.ndarray


class Signals:
    """What the terms of `Weights` are made from. A topic always stands for its whole subtree."""

    def __init__(self, trainer: Trainer, trained: Trained) -> None:
        data, tree = trainer.data, trainer.tree
        self.trainer, self.batch, self.count = trainer, data.batch, len(tree)
        self.titles = np.zeros((len(tree), data.batch.vectors.shape[1]), np.float32)
        self.titles[:, : trainer.meaning_size] = data.titles
        topics, rows = trained.topics, np.arange(data.batch.size).repeat(trained.topics.shape[1])
        chances = softmax(trained.scores) * data.weights[:, None]
        matches = values_at(data.batch.matches, topics)
        self.titled = wholeness(matches)
        cosines = pair_products(data.batch.vectors, rows, self.titles, topics.ravel().clip(min=0)).reshape(
            topics.shape
        )

        def within(amounts: np.ndarray, least: float, given: csr_array) -> csr_array:
            return csr_array(
                tree.subtrees @ (members_of(topics, amounts, amounts > least, len(tree)) + given)
            )

        given = csr_array(data.examples + data.found)
        named = (np.clip(matches / 0.45, 0, 1.3) + 3 * np.maximum(cosines - 0.1, 0)) ** 3
        seeds = within(named * chances, 1e-3, 3 * given)
        self.sizes = seeds.sum(axis=1) ** 2 / (seeds.power(2).sum(axis=1) + 1e-12)  # Effective ones.
        first = self._group(scale_rows(seeds, self.sizes / (seeds.sum(axis=1) + 1e-12)))
        self.everyone = self._group(within(chances, 0.02 * data.weights[:, None], data.examples))
        self.own_meaning = _means(first.members, self._products(first.members, self.titles)).clip(min=0)

        # The core takes in the topic's other documents as far as they are close to it.
        pairs = self.everyone.members
        has_title = within(self.titled, 0, given).sorted_indices()
        has_title = has_title[pairs.row, pairs.col].clip(0, 1) if pairs.nnz else pairs.data
        closeness = (
            4 * self._products(pairs, first.centroids) / (first.own_closeness + _LEAST_SPAN)[pairs.row] - 2.2
        )
        if trainer.meaning_size:
            closeness += (
                2 * self._products(pairs, self.titles) / (self.own_meaning + _LEAST_SPAN)[pairs.row] - 1
            )
        widened = pairs.data * logistic(closeness + 2 * has_title) ** 2
        self.core = self._group(csr_array((widened.astype(np.float32), pairs.coords), shape=pairs.shape))
        self._measure_regions(has_title)
        self._measure_others()

    def relevance(self, weights: Weights) -> Relevance:
        """Each term is linear in a document's words, vector or regions, so together they are too."""
        meaning_spans = np.maximum(self.own_meaning - self.others_meaning, 0) + _LEAST_SPAN
        core_spans = np.maximum(self.core.own_closeness - self.others_closeness, 0) + _LEAST_SPAN
        per_cosine, per_vote = (
            weights.meaning / np.sqrt(meaning_spans),
            weights.core_words / self.others_spread,
        )
        votes = self.core.votes._replace(values=self.core.votes.values * per_vote[self.core.votes.columns])
        votes = votes.matrix(self.count) + weights.usual_words * self.everyone.votes.matrix(self.count)
        regional = weights.region_titled * np.log(self.region_titled + 0.01)
        regional += (
            weights.region_meaning * (self.region_means @ self.titles.T - self.others_meaning) / meaning_spans
        )
        regional += (
            weights.region_core
            * (self.region_means @ self.core.centroids.T - self.others_closeness)
            / core_spans
        )
        offsets = weights.constant + weights.topics * np.log(self.count) + weights.scarcity / (self.sizes + 1)
        offsets -= per_cosine * self.others_meaning + per_vote * self.others_votes
        offsets -= weights.usual_words * self.everyone.own_votes
        return Relevance(
            Csr.of(csr_array(votes).sorted_indices()),
            (per_cosine[:, None] * self.titles).astype(np.float32),
            np.full(self.count, weights.titled, np.float32),
            offsets.astype(np.float32),
            self.regions,
            regional.astype(np.float32),
        )

    def _group(self, members: csr_array) -> _Group:
        votes, vote_changes, _ = self.trainer.words.learn(members)
        centroids, changes = self.trainer.centroids.learn(members)
        pairs = members.tocoo()
        voted = mean_votes(self.batch.weights, pairs.col, pairs.row, votes, self.count) + vote_changes.data
        closeness = self._products(pairs, centroids) + changes.data
        return _Group(pairs, votes, centroids, _means(pairs, voted), _means(pairs, closeness).clip(min=0))

    def _products(self, pairs: coo_array, directions: np.ndarray) -> np.ndarray:
        return pair_products(self.batch.vectors, pairs.col, directions, pairs.row)

    def _measure_regions(self, has_title: np.ndarray) -> None:
        """Cluster the corpus, and find each cluster's mean vector and how often its documents have their title."""
        batch, weights, pairs = self.batch, self.trainer.data.weights, self.everyone.members
        scales, step = np.sqrt(self.trainer.centroids.axis_weights), -(-batch.size // _MOST_CLUSTERED)
        points = batch.vectors[::step] * scales
        labels = cluster(points, int(np.clip(len(points) // _REGION_SIZE, 1, _MOST_REGIONS)), 0)
        clusters = members_of(labels[:, None], weights[::step, None], np.ones((1, 1), bool), labels.max() + 1)
        # A cluster of one or two would give away their vectors.
        centres = unit(clusters @ points) * (clusters.sum(axis=1) >= _LEAST_REGION)[:, None]
        self.regions = Directions.of(centres * scales)
        nearest, shares = nearest_regions(batch.vectors, self.regions)
        in_region = members_of(nearest, shares, shares > 0, len(centres))
        self.region_means = (in_region @ batch.vectors) / (in_region.sum(axis=1) + 1)[:, None]

        def sums(values: np.ndarray) -> np.ndarray:
            return (in_region @ csr_array((values, pairs.coords), shape=pairs.shape).T).toarray()

        self.region_titled = (sums(has_title * pairs.data) + 2 * _means(pairs, has_title)) / (
            sums(pairs.data) + 2
        )

    def _measure_others(self) -> None:
        """For each topic, how the documents of other topics score."""
        batch, data = self.batch, self.trainer.data
        rows = np.arange(
            0, batch.size, -(-batch.size // int(np.clip(_MOST_CONTRASTED // self.count, 200, 3000)))
        )
        outside = (1 - self.everyone.members.tocsc()[:, rows].toarray().T / data.weights[rows, None]).clip(
            0, 1
        )
        outside, totals = outside.astype(np.float32), outside.sum(axis=0) + 3
        mean_vectors = outside.T @ batch.vectors[rows] / totals[:, None]
        self.others_meaning = np.einsum("ij,ij->i", mean_vectors, self.titles)
        self.others_closeness = np.einsum("ij,ij->i", mean_vectors, self.core.centroids)
        words = batch.weights.matrix(data.width)[rows]
        voted = (words @ self.core.votes.matrix(self.count)).toarray() / (words.sum(axis=1) + 1e-9)[:, None]
        self.others_votes = (voted * outside).sum(axis=0) / totals
        # As if three more documents had shown a usual spread.
        squares = ((voted - self.others_votes) ** 2 * outside).sum(axis=0) + 3 * 0.2**2
        self.others_spread = (np.sqrt(squares / totals) + 0.02).astype(np.float32)


def _means(pairs: coo_array, values: np.ndarray) -> np.ndarray:
    """Each topic's weighted mean of its pairs' `values`."""
    count = pairs.shape[0]
    return np.bincount(pairs.row, values * pairs.data, count) / (
        np.bincount(pairs.row, pairs.data, count) + 1e-9
    )
