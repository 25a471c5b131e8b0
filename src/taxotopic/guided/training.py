"""Self-training: start from the documents that match a title, and let each topic's documents teach it."""

import numpy as np
from scipy.sparse import csr_array, vstack

from taxotopic.csr import row_shares, scale_rows
from taxotopic.guided.classifier import CANDIDATES, OUT, Ranker, SelfTrained, softmax
from taxotopic.guided.cores import CoreLearner
from taxotopic.guided.corrections import Corrections
from taxotopic.guided.features import Features, Weighed
from taxotopic.guided.glossary import Glossary
from taxotopic.guided.latent import LatentSpace, product, unit
from taxotopic.guided.learning import Learner, members_of
from taxotopic.guided.lessons import Lessons
from taxotopic.guided.rows import BLOCK, Rows
from taxotopic.workers import Workers

_LEAST_CHANCE = 0.02


class Trainer:
    def __init__(
        self, documents: Weighed, points: np.ndarray, space: LatentSpace, features: Features, workers: Workers
    ) -> None:
        self.documents, self.features, self.workers = documents, features, workers
        self.settings, self.tree = features.settings, features.tree
        self.learner = Learner.of(documents.weights, features.width, self.settings, workers)
        self.space, self.points = space, points
        self.glossary = Glossary.of(features, space) if self.settings.crowding else None
        self._floors: np.ndarray | None = None

    def train(self, lessons: Lessons) -> SelfTrained:
        settings, seeds, matched = self.settings, lessons.seeds, lessons.matched
        expected = np.sqrt(matched) / max(np.sqrt(matched).sum(), 1e-20)
        members, sizes = row_shares(seeds), expected * len(self.points)
        anchors = settings.anchor + settings.rare_anchor / (1 + expected / settings.rare_share)
        anchors = np.maximum(anchors, 3 / (3 + sizes))  # A handful of documents cannot outvote the title.

        def anchored(topics: np.ndarray, chances: np.ndarray) -> csr_array:
            found = self._members(topics, chances, lessons.weights)
            return row_shares(seeds, anchors) + row_shares(found, 1 - anchors)

        temperatures = np.geomspace(settings.first_temperature, settings.temperature, settings.rounds + 1)
        for number, temperature in enumerate(self.workers.progress(temperatures.tolist(), "Learning")):
            log_priors = settings.title_prior * np.log(matched + 1e-20)
            log_priors += settings.size_prior * np.log(sizes + 1) * (number > 0)
            biases = np.where(matched > 0, temperature * (log_priors - log_priors.max()), OUT)
            ranker, corrections = self._learn(members, sizes, biases.astype(np.float32))
            bonuses = lessons.bonuses
            if lessons.adviser is not None:
                bonuses = bonuses + lessons.adviser.advise(members)
            topics, scores = self._rank(ranker, Rows.of(bonuses), corrections)
            chances = softmax(scores, 1 / temperature)
            weighted = chances * (lessons.weights / lessons.weights.mean())[:, None]
            sizes = self.tree.sums(topics, weighted)
            members = anchored(topics, chances * chances[:, :1])
        if lessons.adviser is not None:  # The words take over the adviser's last opinion, runners-up too.
            calm = scores / lessons.adviser.loudness[:, None]
            members = anchored(topics, softmax(calm, settings.encoder_sharpness))
            ranker, _ = self._learn(members, sizes, ranker.biases)
        cores = CoreLearner(self.documents.weights, topics[:, 0], self.space, self.features, self.workers)
        found = self._members(topics, chances, np.ones(len(topics)))
        corrected = Corrections.of(self.documents.counts, lessons.examples)
        return SelfTrained(self.space, ranker, cores.learn(seeds, found, lessons.vouchers), corrected)

    def _learn(self, members: csr_array, sizes: np.ndarray, biases: np.ndarray) -> tuple[Ranker, Rows]:
        """A ranker, and the corrections that keep each topic's members from voting for themselves."""
        tree, settings = self.tree, self.settings
        subtrees = row_shares(tree.subtrees[~tree.is_leaf] @ scale_rows(members, sizes + 1e-6))
        columns = vstack([members, subtrees], format="csr")
        votes, corrections, self._floors = self.learner.votes(columns, self._floors)
        centroids = unit(product(Rows.of(columns), self.points, self.workers))
        if self.glossary is not None:
            votes = Rows.of(votes.matrix(tree.column_count) + self.glossary.votes)
            centroids[: len(tree)] += self.glossary.points
        above, shares = tree.contexts
        contexts = np.einsum("tl,tld->td", shares, centroids[above])
        own = centroids[: len(tree)]
        blended = settings.latent_weight * (own + settings.ancestor_weight * (contexts - own))
        return Ranker(votes, (self.space.trust * blended).astype(np.float32), biases), Rows.of(corrections)

    def _rank(self, ranker: Ranker, bonuses: Rows, corrections: Rows) -> tuple[np.ndarray, np.ndarray]:
        def rank(first: int, last: int) -> tuple[np.ndarray, ...]:
            given = (self.documents.weights, bonuses, corrections)
            weights, extra, own = (rows.between(first, last) for rows in given)
            return ranker.rank(weights, self.points[first:last], extra, self.features, CANDIDATES, own)

        topics, scores, _ = zip(*self.workers.map_blocks(rank, len(self.points), BLOCK), strict=True)
        return np.concatenate(topics), np.concatenate(scores)

    def _members(self, topics: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> csr_array:
        return members_of(topics, chances * weights[:, None], chances > _LEAST_CHANCE, len(self.tree))
