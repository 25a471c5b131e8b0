"""Learning how relevant a topic is to a document, which is what lets a tagger say "none".

Self-training hands every document to some topic, so a narrow topic also gets much that is not about it. Its
core is the part that has its title or its meaning, and what lies close to that. A document is measured on a
scale from the other topics' documents to the core's own. So a broad topic, whose core is loose, asks for
less than a narrow one. Here a topic always stands for its whole subtree.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from taxotopic._linalg.dense import pair_products
from taxotopic._linalg.sparse import Csr, members_of, scale_rows, values_at
from taxotopic.tagging.calibrating import Relevance, logistic
from taxotopic.tagging.combining import softmax
from taxotopic.tagging.evidence import mean_votes
from taxotopic.tagging.learning.regions import Regions
from taxotopic.tagging.learning.training import Trained, Trainer
from taxotopic.tagging.scorers.titles import WHOLE_MATCH, wholeness


class Weights(NamedTuple):
    """A logistic regression, which `benchmarks/calibration.py` fits by withholding topics."""

    titled: float  # Whether the document has the title, which says more in a corpus of short texts.
    meaning: float  # Its cosine to the title,
    core_words: float  # its words' votes for the core,
    usual_words: float  # and for all the topic's documents, which a new subject lacks.
    region_titled: float  # The log of the share of its region that has the title,
    region_meaning: float  # the region's cosine to the title,
    region_core: float  # and to the core.
    topics: float  # The log of their number, since the best of many is close by chance.
    constant: float


WITH_ENCODER = Weights(1.0, 2.3, 0.17, 2.4, 0.35, 2.05, 0.53, -0.72, 0.6)
WITHOUT_ENCODER = Weights(1.2, 0.0, 0.3, 2.15, 0.2, 0.0, 1.45, -0.3, -0.6)
_MANY_TOPICS = 30  # Beyond this, more topics also mean that more is covered.
_RELATED = 0.2  # Of the core's own closeness.
_LEAST_SPAN = 0.1  # Of a scale, in cosine.
_MOST_CONTRASTED = 3_000_000  # Documents × topics.


class _Group(NamedTuple):
    """Some documents of each topic, and the votes and centroids that they teach.

    The changes, one for each of the `members`, take a document's own part out of its scores.
    """

    members: coo_array
    votes: Csr
    vote_changes: np.ndarray
    centroids: np.ndarray
    closeness: np.ndarray  # Each topic's mean, over its members.


class Signals:
    """What the terms of `Weights` are made from."""

    def __init__(self, trainer: Trainer, trained: Trained, regions: Regions) -> None:
        data, tree, batch, topics = trainer.data, trainer.tree, trainer.data.batch, trained.topics
        self.trainer, self.batch, self.count, self.regions = trainer, batch, len(tree), regions
        self.titles = np.zeros((len(tree), batch.vectors.shape[1]), np.float32)
        self.titles[:, : trainer.meaning_size] = data.titles
        chances = softmax(trained.scores) * (data.weights * ~trainer.is_example)[:, None]
        matches, rows = values_at(batch.matches, topics), np.arange(batch.size).repeat(topics.shape[1])
        cosines = pair_products(batch.vectors, rows, self.titles, topics.ravel().clip(min=0)).reshape(
            topics.shape
        )
        given = csr_array(data.examples + data.found)

        def within(amounts: np.ndarray, least: float | np.ndarray, more: csr_array) -> csr_array:
            return csr_array(tree.subtrees @ (members_of(topics, amounts, amounts > least, len(tree)) + more))

        everyone = trainer.workers.meanwhile(
            lambda: self._group(within(chances, 0.02 * data.weights[:, None], given))
        )
        named = (np.clip(matches / WHOLE_MATCH, 0, 1.3) + 3 * np.maximum(cosines - 0.1, 0)) ** 3
        seeds = within(named * chances, 1e-3, 3 * given)
        sizes = seeds.sum(axis=1) ** 2 / (seeds.power(2).sum(axis=1) + 1e-12)  # Kish's effective size.
        first = self._group(scale_rows(seeds, sizes / (seeds.sum(axis=1) + 1e-12)))
        self.own_meaning = _means(first.members, self._products(first.members, self.titles)).clip(min=0)

        # The core takes in the topic's other documents as far as they are close to it.
        self.everyone = everyone()
        pairs, titled = self.everyone.members, within(wholeness(matches), 0, given).sorted_indices()
        voted = trainer.workers.meanwhile(
            lambda: mean_votes(batch.weights, pairs.col, pairs.row, self.everyone.votes, self.count)
        )
        has_title = titled[pairs.row, pairs.col].clip(0, 1) if pairs.nnz else pairs.data
        closeness = self._products(pairs, first.centroids) / (first.closeness + _LEAST_SPAN)[pairs.row]
        if not trainer.meaning_size:  # The latent space alone is weak, above all in a small corpus.
            closeness = np.maximum(closeness, self._by_words(pairs, first))
        log_odds = 4 * closeness - 3.2
        if trainer.meaning_size:
            log_odds += (
                2 * self._products(pairs, self.titles) / (self.own_meaning + _LEAST_SPAN)[pairs.row] - 1
            )
        in_core = (pairs.data * logistic(log_odds + 2 * has_title) ** 2).astype(np.float32)
        self.core = self._group(csr_array((in_core, pairs.coords), shape=pairs.shape))
        self.usual_votes = _means(
            coo_array((in_core, pairs.coords), shape=pairs.shape), voted() + self.everyone.vote_changes
        )

        def by_region(values: np.ndarray) -> np.ndarray:
            return (regions.members @ csr_array((values, pairs.coords), shape=pairs.shape).T).toarray()

        self.region_titled = by_region(has_title * pairs.data) + 2 * _means(pairs, has_title)
        self.region_titled /= by_region(pairs.data) + 2
        # With few topics, one may hold all the documents on other subjects, which must count as others.
        related = pairs.data * np.maximum(np.clip(closeness / _RELATED, 0, 1), has_title)
        self._measure_others(coo_array((related, pairs.coords), shape=pairs.shape))

    def relevance(self, weights: Weights) -> Relevance:
        """Each term is linear in a document's words, vector or regions, so together they are too."""
        core, means = self.core, self.regions.means
        meaning_spans = np.maximum(self.own_meaning - self.others_meaning, 0) + _LEAST_SPAN
        core_spans = np.maximum(core.closeness - self.others_closeness, 0) + _LEAST_SPAN
        per_cosine, per_vote = (
            weights.meaning / np.sqrt(meaning_spans),
            weights.core_words / self.others_spread,
        )
        votes = core.votes._replace(values=core.votes.values * per_vote[core.votes.columns])
        regional = weights.region_titled * np.log(self.region_titled + 0.01)
        regional += weights.region_meaning * (means @ self.titles.T - self.others_meaning) / meaning_spans
        regional += weights.region_core * (means @ core.centroids.T - self.others_closeness) / core_spans
        offsets = weights.constant + weights.topics * np.log(min(self.count, _MANY_TOPICS))
        offsets = offsets - (per_cosine * self.others_meaning + per_vote * self.others_votes)
        return Relevance(
            votes,
            self.everyone.votes._replace(values=self.everyone.votes.values * np.float32(weights.usual_words)),
            (weights.usual_words * self.usual_votes).astype(np.float32),
            (per_cosine[:, None] * self.titles).astype(np.float32),
            np.full(self.count, weights.titled * (20 / max(self.batch.lengths.mean(), 5)) ** 0.5, np.float32),
            offsets.astype(np.float32),
            self.regions.centres,
            regional.astype(np.float32),
        )

    def _group(self, members: csr_array) -> _Group:
        votes, vote_changes, _ = self.trainer.words.learn(members)
        centroids, changes = self.trainer.centroids.learn(members)
        pairs = members.tocoo()
        closeness = _means(pairs, self._products(pairs, centroids) + changes.data).clip(min=0)
        return _Group(pairs, votes, vote_changes.data, centroids, closeness)

    def _by_words(self, pairs: coo_array, group: _Group) -> np.ndarray:
        """Each pair's mean vote, on a scale from the corpus's as a whole to that of the group's members."""
        weights, members = self.batch.weights, group.members
        own = _means(
            members,
            mean_votes(weights, members.col, members.row, group.votes, self.count) + group.vote_changes,
        )
        usual = self.trainer.words.background @ group.votes.matrix(self.count)
        voted = mean_votes(weights, pairs.col, pairs.row, group.votes, self.count)
        return (voted - usual[pairs.row]) / (np.maximum(own - usual, 0) + _LEAST_SPAN)[pairs.row]

    def _products(self, pairs: coo_array, directions: np.ndarray) -> np.ndarray:
        return pair_products(self.batch.vectors, pairs.col, directions, pairs.row)

    def _measure_others(self, members: coo_array) -> None:
        """For each topic, how the documents score that are not its `members`."""
        batch, data = self.batch, self.trainer.data
        rows = np.arange(
            0, batch.size, -(-batch.size // int(np.clip(_MOST_CONTRASTED // self.count, 200, 3000)))
        )
        inside = members.tocsc()[:, rows].toarray().T / data.weights[rows, None]
        outside = (1 - inside).clip(0, 1).astype(np.float32)
        totals = outside.sum(axis=0) + 3  # As if three more had scored zero, with a usual spread.
        mean_vectors = outside.T @ batch.vectors[rows] / totals[:, None]
        self.others_meaning = np.einsum("ij,ij->i", mean_vectors, self.titles)
        self.others_closeness = np.einsum("ij,ij->i", mean_vectors, self.core.centroids)
        words = batch.weights.matrix(data.width)[rows]
        voted = (words @ self.core.votes.matrix(self.count)).toarray() / (words.sum(axis=1) + 1e-9)[:, None]
        self.others_votes = (voted * outside).sum(axis=0) / totals
        squares = ((voted - self.others_votes) ** 2 * outside).sum(axis=0) + 3 * 0.2**2
        self.others_spread = (np.sqrt(squares / totals) + 0.02).astype(np.float32)


def _means(pairs: coo_array, values: np.ndarray) -> np.ndarray:
    """Each topic's weighted mean of its pairs' `values`."""
    count = pairs.shape[0]
    return np.bincount(pairs.row, values * pairs.data, count) / (
        np.bincount(pairs.row, pairs.data, count) + 1e-9
    )
