"""Self-training. Titles give a prior, the documents that match them give seeds, and the corpus corrects both.

In each round every scorer learns from the documents' present topics, and then judges each document as if
it had not been among them. Otherwise a wrong tag would confirm itself.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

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

_LEAST_CHANCE, _LEAST_SEED = 0.02, 0.002
_MANY_TITLES, _MOST_TITLES = 500, 1500
_CHANCE_COSINE = 0.15  # Unrelated texts and titles often reach this.
_FIRST_DOUBT, _FIRST_SHARE = 2.2, 0.5  # The weights of the prior and of the seeds, before the first round.
_CORRECTED_ROUNDS = 3


class Denials(NamedTuple):
    """What labels deny: the topics (× documents) that are `barred`, and any topic where `is_none`."""

    barred: csr_array
    is_none: np.ndarray


@dataclass(frozen=True)
class TrainingSet:
    """The `batch` of all documents, and the `titles`' unit vectors, which have no axes without an encoder.

    `weights` is how much each document teaches, and `presence` its part in the topics' sizes. `found`
    and `examples` are topics × documents: the pages that services found, and the user's own labels.
    `is_encoded` if the encoder has read any document.
    """

    tree: Tree
    width: int
    batch: Batch
    titles: np.ndarray
    is_encoded: bool
    weights: np.ndarray
    presence: np.ndarray
    found: csr_array
    examples: csr_array
    word_vectors: tuple[np.ndarray, np.ndarray] | None = None  # Columns, and the encoder's vector of each.
    denials: Denials | None = None
    are_examples_drawn: bool = False


class Learnt(NamedTuple):
    """What some documents teach about each of the tree's columns, before any weight.

    The changes (columns × documents) take each document's own part out of its own scores.
    """

    votes: Csr
    vote_changes: csr_array
    floors: np.ndarray
    centroids: np.ndarray
    centroid_changes: csr_array


class Trained(NamedTuple):
    """The scorers and biases that rank topics, each document's best `topics` by them with their `scores`, and
    the `seeds` (topics × documents). `own` takes each document's part out of the words' and the centroids'
    say, and `sizes` are the topics' numbers of documents.
    """

    scorers: tuple[Titles, Words, Directions]
    biases: np.ndarray
    topics: np.ndarray
    scores: np.ndarray
    seeds: csr_array
    own: csr_array
    sizes: np.ndarray


class Trainer:
    def __init__(self, data: TrainingSet, settings: Settings, seed: int, workers: Workers) -> None:
        self.data, self.tree, self.settings, self.workers = data, data.tree, settings, workers
        self.meaning_size = data.titles.shape[1]
        self.is_example = data.examples.sum(axis=0) > 0
        self.words = WordLearner.of(data.batch.weights, data.width, settings, workers)
        self.centroids = CentroidLearner.of(data.batch.vectors, self.meaning_size, settings, workers)
        self.plenty = float(np.clip(data.weights.sum() / self.tree.is_leaf.sum() / settings.plenty, 1, 10))
        self.word_weights = self.tree.column_weights(settings.words, settings.ancestor_words)
        self.word_weights *= np.float32(self.plenty**0.5)
        self.centroid_weights = self.tree.column_weights(settings.centroids, settings.ancestor_centroids)
        # With a vast vocabulary, few documents and no encoder, what unlabelled ones share is mostly chance.
        supply = max(data.weights.sum(), _MOST_TITLES) / self.tree.is_leaf.sum()
        supply = 1 if self.meaning_size else min(supply, 1)
        say = np.float32(supply + (1 - supply) * self.is_example.mean())
        self.word_weights *= say
        self.centroid_weights *= say
        self.size_weight = settings.size * float(say)
        self.meaning = settings.meaning * (1 if data.is_encoded else settings.fast_meaning)
        self.whole_title = settings.whole_title * (not self.meaning_size) * bool(settings.titles)
        # The more titles there are, the more of their matches are in another sense, or by chance.
        # A vast vocabulary's titles are specific, though, and are most of what is known of its topics.
        self.titles = settings.titles / (1 + min(len(self.tree), _MOST_TITLES) / _MANY_TITLES)
        # A catch-all at the top level has no subject, unless the user has described it or given it examples.
        is_described = np.array(list(map(bool, self.tree.descriptions))) | (data.examples.sum(axis=1) > 0)
        is_empty = catch_alls(self.tree) & (self.tree.parents < 0) & ~is_described
        # With plenty of documents, a parent would grow into a rival of its own children.
        self.biases = np.where(is_empty, NEVER, -np.log(self.plenty) * ~self.tree.is_leaf).astype(np.float32)
        scales = np.sqrt(self.centroids.axis_weights)
        self.neighbours = workers.meanwhile(
            lambda: nearest_neighbours(data.batch.vectors * scales, seed, workers)
        )

    def train(
        self, rounds: int, trust: np.ndarray, correct: Callable[[Trained], Trained] | None = None
    ) -> Trained:
        """`trust` scales what each document teaches. In the last rounds, `correct` mends the ranking."""
        data, settings, count = self.data, self.settings, len(self.tree)
        weights, presence = data.weights * trust, data.presence * trust
        seeds = self._seeds(weights)
        from_seeds, share = self._learn(seeds, None), settings.seeds / self.plenty
        scorers, changes = self._scorers(np.full(count, _FIRST_DOUBT), [(_FIRST_SHARE, from_seeds)])
        biases, chances, floors = self.biases, None, from_seeds.floors
        rounds = int(np.clip(LIMITS.scored_pairs // (data.batch.size * count), 1, rounds))
        trained = None
        for left in self.workers.progress(range(rounds, 0, -1), "Learning"):
            own = changes
            if correct and trained and left <= _CORRECTED_ROUNDS:
                scorers, biases = correct(trained)[:2]
            if data.denials:
                own = own + NEVER * eye_array(self.tree.column_count, count) @ data.denials.barred
            if chances is not None and settings.neighbours:
                nearby = (chances @ self.neighbours()) * np.float32(settings.neighbours)
                nearby.resize(own.shape)
                own = own + nearby
            topics, scores = self._rank([*scorers, Fixed(Csr.of(own.T.tocsr()))], biases)
            shares = softmax(scores) * ~self.is_example[:, None]
            is_likely = shares > _LEAST_CHANCE
            chances = members_of(topics, shares, is_likely, count) + data.examples
            # A document that is unsure of its topic teaches little.
            members = members_of(topics, shares * shares[:, :1] ** 2 * weights[:, None], is_likely, count)
            members += np.float32(settings.example_weight) * data.examples
            doubt = 1 + settings.doubt * settings.few / (members.sum(axis=1) + settings.few)
            learnt = self._learn(members, floors)
            scorers, changes = self._scorers(doubt, [(share, from_seeds), (1.0, learnt)])
            sizes = chances @ presence
            biases = (self.biases + self.size_weight * np.log1p(sizes)).astype(np.float32)
            trained = Trained(scorers, biases, topics, scores, seeds, changes, sizes)
            floors = learnt.floors
        # A topic with neither seeds nor a meaning has only collected what fits no other, so it is no tag.
        is_supported = (self.tree.subtrees @ seeds.sum(axis=1) > 0) | bool(self.meaning_size)
        is_supported |= self.tree.subtrees.T @ data.examples.sum(axis=1) > 0  # An ancestor has examples.
        barred = np.where(is_supported, biases, np.float32(NEVER))
        return Trained(scorers, barred, *self._rank(list(scorers), biases), seeds, changes, sizes)

    def _seeds(self, weights: np.ndarray) -> csr_array:
        """Topics × documents: those that have a topic's name or meaning, as far as the prior agrees.

        weight = (match / a whole match + seed_meaning × cosine)^1.4 × √(probability under the prior)
        """
        data, settings, count = self.data, self.settings, len(self.tree)
        doubt = np.full(count, _FIRST_DOUBT, np.float32)
        prior = Titles(self._title_weights(doubt), 0.0), Directions.of(self._title_directions(doubt)[:count])
        topics, scores = self._rank(list(prior), self.biases)
        strengths = values_at(data.batch.matches, topics) * bool(settings.titles)
        if self.meaning_size and self.meaning:
            cosines = ((scores - self.biases[topics]) / _FIRST_DOUBT - self.titles * strengths) / self.meaning
            strengths = strengths + settings.seed_meaning * np.maximum(cosines - _CHANCE_COSINE, 0)
        amounts = (
            np.clip(strengths / 0.75, 0, 1.5) ** 1.4 * np.sqrt(softmax(scores)) * ~self.is_example[:, None]
        )
        seeds = members_of(topics, amounts * weights[:, None], amounts > _LEAST_SEED, count)
        if data.denials:
            seeds = csr_array(seeds - seeds.multiply(data.denials.barred))
        # How often a title is spelt out says little about its topic, so the totals are drawn together.
        seeds = scale_rows(seeds, ((seeds.sum(axis=1) + 3) / 20) ** -0.3)
        return csr_array(seeds + data.found + np.float32(settings.example_weight) * data.examples)

    def _learn(self, members: csr_array, floors: np.ndarray | None) -> Learnt:
        columns = self.tree.with_subtrees(members)
        by_words = self.workers.meanwhile(lambda: self.words.learn(columns, floors))
        by_centroids = self.centroids.learn(columns)
        return Learnt(*by_words(), *by_centroids)

    def _title_weights(self, doubt: np.ndarray) -> np.ndarray:
        return (self.titles * doubt).astype(np.float32)

    def _title_directions(self, doubt: np.ndarray) -> np.ndarray:
        directions = np.zeros((self.tree.column_count, self.data.batch.vectors.shape[1]), np.float32)
        directions[: len(self.tree), : self.meaning_size] = self.meaning * doubt[:, None] * self.data.titles
        return directions

    def _scorers(
        self, doubt: np.ndarray, taught: list[tuple[float, Learnt]]
    ) -> tuple[tuple[Titles, Words, Directions], csr_array]:
        """The prior times `doubt`, plus each of `taught` with its weight; and the changes that go with them.

        Linear scorers of the same kind add up to one, which costs a document no more than either.
        """
        words = self.workers.meanwhile(lambda: self._summed_votes(taught))
        batch, count, directions = self.data.batch, self.tree.column_count, self._title_directions(doubt)
        by_words = by_centroids = csr_array((count, batch.size), dtype=np.float32)
        factors = length_factors(batch.lengths, self.settings.length_power)
        for weight, learnt in taught:
            of_centroids = np.float32(weight) * self.centroid_weights
            directions += of_centroids[:, None] * learnt.centroids
            by_centroids = by_centroids + scale_rows(learnt.centroid_changes, of_centroids)
            of_votes = scale_rows(learnt.vote_changes, np.float32(weight) * self.word_weights)
            of_votes.data *= factors[of_votes.indices]
            by_words = by_words + of_votes
        titles = Titles(self._title_weights(doubt), self.whole_title)
        changes = by_words + by_centroids
        return (titles, words(), Directions.of(self.tree.with_ancestors @ directions)), changes

    def _summed_votes(self, taught: list[tuple[float, Learnt]]) -> Words:
        def weighted(weight: float, votes: Csr) -> csr_array:
            values = votes.values * (np.float32(weight) * self.word_weights)[votes.columns]
            return votes._replace(values=values).matrix(self.tree.column_count)

        first, *others = (weighted(weight, learnt.votes) for weight, learnt in taught)
        return Words.of(sum(others, first), self.settings.length_power)

    def _rank(self, scorers: list[Scorer], biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        batch = self.data.batch

        def some(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
            return rank(batch.between(first, last), scorers, biases, self.tree, CANDIDATES)

        topics, scores = zip(*self.workers.map_blocks(some, batch.size, BLOCK), strict=True)
        return np.concatenate(topics), np.concatenate(scores)
