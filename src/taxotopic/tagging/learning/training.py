"""Self-training. Titles give a prior, the documents that match them give seeds, and the corpus corrects both.

In each round every scorer learns from the documents' present topics, and then judges each document as if
it had not been among them. Otherwise a wrong tag would confirm itself.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import BLOCK, Csr, members_of, scale_rows, values_at
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.combining import CANDIDATES, NEVER, rank, softmax
from taxotopic.tagging.features.names import catch_alls
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.scorers import Fixed, Scorer
from taxotopic.tagging.scorers.centroids import CentroidLearner
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.scorers.neighbours import nearest_neighbours
from taxotopic.tagging.scorers.titles import Titles
from taxotopic.tagging.scorers.words import WordLearner, Words, length_factors
from taxotopic.tagging.settings import LIMITS, Settings
from taxotopic.tagging.tree import Tree

_LEAST_CHANCE = 0.02


@dataclass(frozen=True)
class TrainingSet:
    """The `batch` of all documents, and the `titles`' unit vectors, which have no axes without an encoder.

    `weights` is how much each document teaches, and `presence` its part in the topics' sizes. `found`
    and `examples` are topics × documents: the pages that services found, and the user's own labels.
    `title_offsets` are the titles' products with the centre that was taken off the documents' vectors.
    """

    tree: Tree
    width: int
    batch: Batch
    titles: np.ndarray
    title_offsets: np.ndarray
    is_encoded: bool
    weights: np.ndarray
    presence: np.ndarray
    found: csr_array
    examples: csr_array


class Learnt(NamedTuple):
    """What some documents teach about each of the tree's columns, before any weight.

    The changes (columns × documents) take each document's own part out of its own scores.
    """

    votes: Csr
    vote_changes: csr_array
    centroids: np.ndarray
    centroid_changes: csr_array


class Trained(NamedTuple):
    """The scorers and biases that rank topics; the `seeds` (topics × documents), and what those teach."""

    scorers: tuple[Titles, Words, Directions]
    biases: np.ndarray
    seeds: csr_array
    from_seeds: Learnt


class Trainer:
    def __init__(self, data: TrainingSet, settings: Settings, seed: int, workers: Workers) -> None:
        self.data, self.tree, self.settings, self.workers = data, data.tree, settings, workers
        self.meaning_size = data.titles.shape[1]
        self.words = WordLearner.of(data.batch.weights, data.width, settings, workers)
        self.centroids = CentroidLearner.of(data.batch.vectors, self.meaning_size, settings, workers)
        self.word_weights = self.tree.column_weights(settings.words, settings.ancestor_words)
        self.centroid_weights = self.tree.column_weights(settings.centroids, settings.ancestor_centroids)
        self.trust = 1.0 if data.is_encoded else settings.student_trust
        # A catch-all has no subject to learn, unless the user has described it or given it examples.
        is_described = np.array(list(map(bool, self.tree.descriptions))) | (data.examples.sum(axis=1) > 0)
        biases = np.where(catch_alls(self.tree) & ~is_described, NEVER, settings.parent * ~self.tree.is_leaf)
        self.biases = biases.astype(np.float32)
        self.seed = seed
        self.neighbours = None

    def train(self) -> Trained:
        data, settings, tree = self.data, self.settings, self.tree
        if settings.neighbours and self.neighbours is None:
            points = data.batch.vectors * np.sqrt(self.centroids.axis_weights)
            self.neighbours = nearest_neighbours(points, self.seed, self.workers)
        ones = np.ones(len(tree), np.float32)
        first_prior = (
            settings.first_meaning * self.trust * ones * bool(settings.meaning),
            settings.first_titles * ones * bool(settings.titles),
        )
        seeds = self._seeds(*first_prior)
        from_seeds = self._learn(seeds)
        scorers, own = self._scorers(*first_prior, [(settings.first_seeds, from_seeds)])
        biases = self.biases
        rounds = int(np.clip(LIMITS.scored_pairs // (data.batch.size * len(tree)), 1, settings.rounds))
        chances = None
        for _ in self.workers.progress(range(rounds), "Learning"):
            if chances is not None and self.neighbours is not None:
                nearby = (chances @ self.neighbours) * np.float32(settings.neighbours)
                nearby.resize(own.shape)
                own = own + nearby
            topics, scores = self._rank([*scorers, Fixed(Csr.of(own.T.tocsr()))], biases)
            shares = softmax(scores) * ~self._is_example[:, None]
            is_likely = shares > _LEAST_CHANCE
            chances = members_of(topics, shares, is_likely, len(tree)) + data.examples
            amounts = shares * shares[:, :1] ** settings.confidence * data.weights[:, None]
            members = members_of(topics, amounts, is_likely, len(tree))
            members += np.float32(settings.example_weight) * data.examples
            sizes = members.sum(axis=1)
            members += scale_rows(seeds, settings.anchor * sizes / (seeds.sum(axis=1) + 1))
            doubt = (1 + settings.doubt * settings.few / (sizes + settings.few)).astype(np.float32)
            taught = [(settings.seeds, from_seeds), (1.0, self._learn(members))]
            scorers, own = self._scorers(
                settings.meaning * self.trust * doubt, settings.titles * doubt, taught
            )
            biases = (
                self.biases
                + settings.size * np.log1p(chances @ data.presence)
                + settings.uncentre * data.title_offsets
            )
            biases = biases.astype(np.float32)
        return Trained(scorers, biases, seeds, from_seeds)

    @property
    def _is_example(self) -> np.ndarray:
        return self.data.examples.sum(axis=0) > 0

    def _seeds(self, meaning: np.ndarray, titles: np.ndarray) -> csr_array:
        """Topics × documents: those that have a topic's name, as far as the prior agrees."""
        data, settings = self.data, self.settings
        topics, scores = self._rank(self._prior(meaning, titles), self.biases)
        matches = values_at(data.batch.matches, topics)
        cosines = (
            (scores - self.biases[topics] - titles[0] * matches)
            / (meaning[0] + 1e-9)
            * bool(self.meaning_size and meaning[0])
        )
        strengths = settings.seed_scale * (
            matches * bool(titles[0]) + settings.seed_meaning * np.maximum(cosines - settings.seed_floor, 0)
        )
        amounts = np.clip(strengths, 0, 1.5) ** settings.seed_power * softmax(scores) ** settings.seed_chance
        amounts *= (data.weights * ~self._is_example)[:, None]
        seeds = members_of(topics, amounts, amounts > _LEAST_CHANCE * data.weights[:, None], len(self.tree))
        return csr_array(seeds + data.found + np.float32(settings.example_weight) * data.examples)

    def _learn(self, members: csr_array) -> Learnt:
        columns = self.tree.with_subtrees(members)
        return Learnt(*self.words.learn(columns), *self.centroids.learn(columns))

    def _prior(self, meaning: np.ndarray, titles: np.ndarray) -> list[Scorer]:
        return [Titles(titles), Directions.of(self._title_directions(meaning))]

    def _title_directions(self, weights: np.ndarray) -> np.ndarray:
        directions = np.zeros((self.tree.column_count, self.data.batch.vectors.shape[1]), np.float32)
        directions[: len(self.tree), : self.meaning_size] = weights[:, None] * self.data.titles
        return directions

    def _scorers(
        self, meaning: np.ndarray, titles: np.ndarray, taught: list[tuple[float, Learnt]]
    ) -> tuple[tuple[Titles, Words, Directions], csr_array]:
        """The prior with these weights, plus each of `taught` with its own; and the changes that go with them.

        Linear scorers of the same kind add up to one, which costs a document no more than either.
        """
        batch, count = self.data.batch, self.tree.column_count
        directions = self._title_directions(meaning)
        votes = csr_array((self.data.width, count), dtype=np.float32)
        own = csr_array((count, batch.size), dtype=np.float32)
        factors = length_factors(batch.lengths, self.settings.length_power)
        for weight, learnt in taught:
            of_words, of_centroids = (
                np.float32(weight) * each for each in (self.word_weights, self.centroid_weights)
            )
            votes += learnt.votes._replace(
                values=learnt.votes.values * of_words[learnt.votes.columns]
            ).matrix(count)
            directions += of_centroids[:, None] * learnt.centroids
            changes = scale_rows(learnt.vote_changes, of_words)
            changes.data *= factors[changes.indices]
            own += changes + scale_rows(learnt.centroid_changes, of_centroids)
        words = Words(Csr.of(votes), self.settings.length_power)
        return (Titles(np.maximum(titles, 1e-6).astype(np.float32)), words, Directions.of(directions)), own

    def _rank(self, scorers: list[Scorer], biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        batch = self.data.batch

        def some(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
            return rank(batch.between(first, last), scorers, biases, self.tree, CANDIDATES)

        topics, scores = zip(*self.workers.map_blocks(some, batch.size, BLOCK), strict=True)
        return np.concatenate(topics), np.concatenate(scores)
