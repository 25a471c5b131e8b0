"""From ranks to probabilities: whether a document has any topic, and how sure the choice among them is.

The ranking is self-trained, so it is sure of its own mistakes, and it gives every document some topic.
A topic's relevance to a document is judged apart from it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from taxotopic._linalg.dense import pair_products
from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.topk import best_in_grid
from taxotopic.tagging.combining import softmax
from taxotopic.tagging.evidence import mean_votes
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.tree import Tree

_NEAREST_REGIONS, _REGION_SHARPNESS = 4, 15.0


class Posterior(NamedTuple):
    """Documents × candidates: `topics`, or -1, and their `chances`, which add up to one.

    `belongs` is each document's probability of having any of the taxonomy's topics. `titled` is, for
    each candidate, how surely the document has its title. The likely candidates come first.
    """

    topics: np.ndarray
    chances: np.ndarray
    belongs: np.ndarray
    titled: np.ndarray


@dataclass(frozen=True)
class Relevance:
    """The log odds that a document near a topic has one of the taxonomy's topics. See `relevance.py`.

    They add the mean of its words' `votes` (words × topics), its vector's product with the topic's one of
    `directions`, its title match times the topic's one of `title_gains`, the topic's one of `offsets`, and
    the mean of `regional` (regions × topics) over the `regions` of the corpus that are nearest to it.
    They lose as much as the mean of its `usual_votes` falls short of the topic's `usual` one.
    """

    votes: Csr
    usual_votes: Csr
    usual: np.ndarray
    directions: np.ndarray
    title_gains: np.ndarray
    offsets: np.ndarray
    regions: Directions
    regional: np.ndarray

    def log_odds(self, batch: Batch, rows: np.ndarray, topics: np.ndarray, titled: np.ndarray) -> np.ndarray:
        by_words = mean_votes(batch.weights, rows, topics, self.votes, len(self.offsets))
        novelty = (
            mean_votes(batch.weights, rows, topics, self.usual_votes, len(self.offsets)) - self.usual[topics]
        )
        by_words += np.minimum(novelty, 0)
        by_vector = pair_products(batch.vectors, rows, self.directions, topics)
        nearest, shares = nearest_regions(
            batch.vectors if len(rows) == batch.size else batch.vectors[rows], self.regions
        )
        by_region = (self.regional[nearest, topics[:, None]] * shares).sum(axis=1)
        return by_words + by_vector + by_region + self.title_gains[topics] * titled + self.offsets[topics]


@dataclass(frozen=True)
class Calibration:
    """A candidate's log odds are -`sharpness` × (its gap to the best score)^`gap_power`.

    `catch_alls` has for each topic, and last for the top level, the child that takes the rest, or -1.
    """

    relevance: Relevance
    sharpness: float
    gap_power: float
    catch_alls: np.ndarray

    def posterior(
        self,
        batch: Batch,
        topics: np.ndarray,
        scores: np.ndarray,
        titled: np.ndarray,
        tree: Tree,
        leaves_only: bool,
    ) -> Posterior:
        gaps = (scores[:, :1] - scores) ** np.float32(self.gap_power)
        chances, best = softmax(-np.float32(self.sharpness) * gaps) * (topics >= 0), topics[:, 0]
        has_catch_all = self.catch_alls.max() >= 0

        def relevance(rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
            return logistic(self.relevance.log_odds(batch, rows, nodes, titled[rows, 0]))

        rows, own = np.flatnonzero(best >= 0), np.zeros(len(best), np.float32)
        own[rows] = relevance(rows, best[rows])
        posterior = Posterior(topics, chances, own, titled)
        if tree.lineages.shape[1] > 1 and (has_catch_all or not leaves_only):
            # A document that is far from its best topic may still be near one of its ancestors.
            belongs, nodes = own.copy(), best.copy()
            while len(rows := rows[(belongs[rows] < 0.5) & (tree.parents[nodes[rows]] >= 0)]):
                nodes[rows] = tree.parents[nodes[rows]]
                belongs[rows] = np.maximum(belongs[rows], relevance(rows, nodes[rows]))
            rest = self.catch_alls[nodes]
            nodes = np.where(
                (belongs > own) & (best >= 0), np.where((rest >= 0) | leaves_only, rest, nodes), -1
            )
            posterior = _with_candidate(posterior, nodes, 1 - own / (belongs + np.float32(1e-20)), belongs)
        if self.catch_alls[-1] >= 0:
            rest = np.where(batch.lengths > 0, self.catch_alls[-1], -1)
            posterior = _with_candidate(
                posterior, rest, 1 - posterior.belongs, (rest >= 0).astype(np.float32)
            )
        return posterior


def nearest_regions(vectors: np.ndarray, regions: Directions) -> tuple[np.ndarray, np.ndarray]:
    """Each vector's few nearest regions, and their shares in it."""
    nearest, closeness = best_in_grid(vectors @ regions.vectors.T, _NEAREST_REGIONS)
    return nearest, softmax(np.float32(_REGION_SHARPNESS) * closeness)


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _with_candidate(
    posterior: Posterior, topics: np.ndarray, chances: np.ndarray, belongs: np.ndarray
) -> Posterior:
    """One more candidate for each document, or -1, whose chance the others give up."""
    chances = (chances * (topics >= 0))[:, None]
    return Posterior(
        np.hstack([topics[:, None].astype(np.int32), posterior.topics]),
        np.hstack([chances, posterior.chances * (1 - chances)]),
        belongs,
        np.hstack([0 * chances, posterior.titled]),
    )
