"""The default classifier: which topics a document is nearest to, and whether it belongs to any."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from taxotopic.csr import rows_of
from taxotopic.guided.corrections import Corrections
from taxotopic.guided.features import Features, Weighed
from taxotopic.guided.latent import LatentSpace
from taxotopic.guided.rows import Rows
from taxotopic.guided.scoring import add_closeness, score_topics, weigh_evidence
from taxotopic.guided.settings import Settings

CANDIDATES = 10
OUT = -1000.0  # The bias of a topic that is never predicted.


class Posterior(NamedTuple):
    """Documents × candidates: `topics`, or -1, and their `chances`, which add up to one.

    The likely ones come first.

    `belongs` is each document's probability of having any of the taxonomy's topics. `titled` is, for
    each candidate, how surely the document has its title.
    """

    topics: np.ndarray
    chances: np.ndarray
    belongs: np.ndarray
    titled: np.ndarray


class Classifier(Protocol):
    """What the default method and the thesis's have in common."""

    def posterior(self, documents: Weighed, features: Features, leaves_only: bool, room: int) -> Posterior:
        """A document's result depends on nothing else in the batch."""


@dataclass(frozen=True)
class Ranker:
    """Ranks the topics, as if each document must have one."""

    votes: Rows
    centroids: np.ndarray
    biases: np.ndarray

    def rank(
        self,
        weights: Rows,
        points: np.ndarray,
        bonuses: Rows,
        features: Features,
        room: int,
        corrections: Rows | None = None,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Documents × `room`: the best topics, their scores and their bonuses."""
        tree, settings = features.tree, features.settings
        topics = np.empty((weights.height, room), np.int32)
        scores, found = np.empty((2, weights.height, room), np.float32)
        columns = tree.column_count
        score_topics(
            weights,
            points,
            Rows.allocate(weights.height, 0) if corrections is None else corrections,
            bonuses,
            self.votes,
            self.centroids,
            self.biases,
            *tree.contexts,
            settings.ancestor_weight,
            settings.title_weight,
            np.zeros((3, columns), np.float32),
            np.empty((2, columns + 1), np.uint32),
            topics,
            scores,
            found,
        )
        return topics, scores, found


@dataclass(frozen=True)
class Cores:
    """Each topic's subtree as its titles' documents and their neighbours show it. See `cores.py`."""

    votes: Rows
    centroids: np.ndarray
    thresholds: np.ndarray  # The closeness at which a document is as likely to belong as not.
    spans: np.ndarray  # How far that is above the closeness of an unrelated document.

    def margins(self, weights: Rows, points: np.ndarray, rows: np.ndarray, topics: np.ndarray) -> np.ndarray:
        """By how much each of `rows` is closer to its one of `topics` than it must be."""
        means, _ = evidence_of(weights, rows, topics, self.votes, len(self.thresholds), 0)
        add_closeness(points, rows, self.centroids, topics, means)
        return means - self.thresholds[topics]


@dataclass(frozen=True)
class SelfTrained:
    space: LatentSpace
    ranker: Ranker
    cores: Cores
    corrections: Corrections

    def posterior(self, documents: Weighed, features: Features, leaves_only: bool, room: int) -> Posterior:
        posterior = self._from_words(documents, features, leaves_only, room)
        rows, topics = self.corrections.find(documents.counts)
        if len(rows):
            fits = features.tree.is_leaf[topics] | (not leaves_only)
            rows, is_first = rows[fits], np.arange(posterior.topics.shape[1]) == 0
            posterior.topics[rows] = np.where(is_first, topics[fits, None], -1)
            posterior.chances[rows], posterior.belongs[rows] = is_first, 1
        return posterior

    def _from_words(self, documents: Weighed, features: Features, leaves_only: bool, room: int) -> Posterior:
        settings, tree, ranker = features.settings, features.tree, self.ranker
        points = self.space.place(documents.weights)
        if leaves_only:
            ranker = Ranker(
                ranker.votes, ranker.centroids, np.where(tree.is_leaf, ranker.biases, np.float32(OUT))
            )
        topics, scores, matches = ranker.rank(documents.weights, points, documents.matches, features, room)
        chances = softmax(scores, settings.sharpness * len(tree) ** -settings.sharpness_decay)

        titled = sureness_of(matches, settings)

        def belonging(rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
            margins = self.cores.margins(documents.weights, points, rows, nodes)
            margins += settings.title_closeness * titled[rows, 0]
            # However low the threshold, a document that is no closer than an unrelated one is unlikely.
            steep = np.minimum(self.cores.spans[nodes] / settings.unrelated_odds, settings.closeness_scale)
            return logistic(margins / np.where(margins < 0, steep, (steep + settings.closeness_scale) / 2))

        best, rows = topics[:, 0].copy(), np.arange(len(topics))

        own = belonging(rows, best) * (best >= 0)
        if leaves_only or tree.lineages.shape[1] == 1:
            return Posterior(topics, chances, own, titled)
        # A document that is not close to its best topic may still be close to one of its ancestors.
        belongs, nodes = own.copy(), best
        while len(
            rows := rows[(belongs[rows] < 0.5) & (nodes[rows] >= 0) & (tree.parents[nodes[rows]] >= 0)]
        ):
            nodes[rows] = tree.parents[nodes[rows]]
            belongs[rows] = np.maximum(belongs[rows], belonging(rows, nodes[rows]))
        kept = own / np.maximum(belongs, np.float32(1e-20))
        ancestors = np.where(kept < 1, nodes, np.int32(-1))
        return Posterior(
            _after(ancestors, topics),
            _after(1 - kept, chances * kept[:, None]),
            belongs,
            _after(0 * kept, titled),
        )


def _after(column: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.concatenate((column[:, None], matrix), axis=1)


def sureness_of(matches: np.ndarray, settings: Settings) -> np.ndarray:
    """One for a whole title, and next to nothing for half of one."""
    shares = np.minimum(np.maximum(matches / settings.whole_match, 0), 1)
    return shares * shares * shares


def evidence_of(
    weights: Rows, rows: np.ndarray, topics: np.ndarray, votes: Rows, topic_count: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each row and its topic, the words' mean vote and the `most` strongest words, padded with -1."""
    means, words = np.empty(len(rows), np.float32), np.full((len(rows), most), -1, np.int32)
    weigh_evidence(weights, rows, topics, votes, topic_count, means, words, np.empty(most, np.float32))
    return means, words


def values_at(matrix: Rows, columns: np.ndarray) -> np.ndarray:
    """Each row's value in its one of `columns`."""
    rows = rows_of(matrix.starts)
    return np.bincount(rows, matrix.values * (matrix.columns == columns[rows]), matrix.height)


def softmax(scores: np.ndarray, sharpness: float) -> np.ndarray:
    """Rows are in descending order. A row of padding alone gives equal chances, which callers ignore."""
    odds = np.exp(np.maximum((scores - scores[:, :1]) * np.float32(sharpness), np.float32(-60)))
    return odds / odds.sum(axis=1, keepdims=True)


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
