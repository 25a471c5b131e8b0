"""Telling "none": learning how close a document must be to a topic's title documents to belong to it.

Self-training hands every document to some topic, so a narrow topic also ends up with much that is
not about it. A topic's core stays near the documents that match its title or one below it. Each of
those is measured with the title hidden and its own part in the core left out, so it shows how close
a true member is that has no title word.
"""

import numpy as np
from scipy.sparse import csr_array

from taxotopic.csr import row_shares
from taxotopic.guided.classifier import Cores, sureness_of, values_at
from taxotopic.guided.features import Features
from taxotopic.guided.latent import LatentSpace, product
from taxotopic.guided.learning import Learner
from taxotopic.guided.names import Kind, is_broad
from taxotopic.guided.rows import BLOCK, Rows
from taxotopic.workers import Workers


class CoreLearner:
    """Learns from documents whose `best` topics are known.

    A pair is a document (one of `rows`) and a topic of its best topic's lineage (one of `topics`).
    """

    def __init__(
        self, weights: Rows, best: np.ndarray, space: LatentSpace, features: Features, workers: Workers
    ) -> None:
        self.workers, self.best, self.trust = workers, best, space.trust
        self.settings, self.tree = features.settings, features.tree
        lineages = self.tree.lineages[best]
        self.rows, levels = np.array(np.nonzero((lineages >= 0) & (best >= 0)[:, None]))
        self.topics = lineages[self.rows, levels]
        self.held = np.bincount(self.topics, minlength=len(self.tree))  # Each topic's number of pairs.
        titles = csr_array(self.tree.subtrees.T @ features.words_of(Kind.TITLE))
        hidden = _without(weights.matrix(features.width), titles, best)
        self.weights = Rows.of(hidden)
        self.points = space.place_all(self.weights, workers)
        self.learner = Learner.of(self.weights, features.width, self.settings, workers)
        self.lengths = hidden.sum(axis=1) + 1e-20
        self.mean_words = hidden.T @ (1 / self.lengths)

    def learn(self, seeds: csr_array, found: csr_array, matches: csr_array) -> Cores:
        """`seeds` and what training `found` are topics × documents; `matches` is documents × topics."""
        settings = self.settings
        confirmed = row_shares(csr_array(self.tree.subtrees @ (seeds.multiply(found) + 1e-3 * seeds)))
        own_seeds = values_at(Rows.of(seeds.T.tocsr()), self.best)[self.rows]
        own_matches = values_at(Rows.of(matches), self.best)[self.rows]
        cores, closeness = self._measure(confirmed)
        # Part of a title counts too where the rest of the text agrees: "Olympics" for "Summer Olympics".
        whole, agreement = sureness_of(own_matches, settings), np.clip(closeness / settings.agreement, 0, 1)
        sureness = np.maximum(whole, whole ** (0.5 + 0.4 * settings.crowding) * agreement)
        sureness *= np.maximum(own_matches / settings.example_bonus * settings.example_sureness, 1)
        # A topic that has adopted a large cluster collects some faint matches there by chance.
        by_chance = settings.crowding * settings.chance_sureness * self.held
        sureness *= (1 - by_chance / (self._sum(sureness) + 1e-9)).clip(min=0)[self.topics]

        # A tight topic takes in only what is nearly as close as its own documents; a loose one goes further.
        typical = self._mean(closeness, own_seeds).clip(min=0)
        # Where titles are rare, most documents are strangers, and a core of few documents lets some in by
        # chance.
        strangeness = max(
            1
            - sureness[self.topics == self.best[self.rows]].sum() / len(self.best) / settings.usual_coverage,
            0,
        )
        noise = settings.least_closeness + settings.core_noise * strangeness / np.sqrt(
            self._sum(sureness) + 1
        )
        reaches = np.maximum(settings.core_reach * typical**settings.core_power, noise)
        for _ in range(settings.core_steps):
            near = np.clip(closeness / reaches[self.topics] - 1, 0, 1)
            added = csr_array((near, (self.topics, self.rows)), shape=seeds.shape)
            cores, closeness = self._measure(confirmed + row_shares(added, settings.core_widening))
        spans = np.maximum(self._thresholds(closeness, own_seeds, sureness), noise).astype(np.float32)

        # A core with next to no sure documents is noise. It fades, until only a whole title is admitted.
        squares = self._sum(sureness) ** 2
        trust = (squares / (squares + settings.least_sure**2)).astype(np.float32)
        votes = cores.votes._replace(values=cores.votes.values * trust[cores.votes.columns])
        spans = trust * spans + (1 - trust) * np.float32(settings.title_closeness / 2)
        return Cores(votes, cores.centroids * trust[:, None], trust * cores.thresholds + spans, spans)

    def _measure(self, members: csr_array) -> tuple[Cores, np.ndarray]:
        """Cores with the mean closeness of other topics' documents as thresholds, and each pair's excess."""
        members.eliminate_zeros()
        members, count = row_shares(members).sorted_indices(), len(self.tree)
        votes, corrections, _ = self.learner.shared_votes(members)
        centroids = product(Rows.of(members), self.points, self.workers)
        # A few unrelated documents have a mean too. Only the length beyond that counts.
        squares = np.einsum("ij,ij->i", centroids, centroids)
        signals = (squares - members.power(2).sum(axis=1)).clip(min=0)
        scales = self.trust * signals / (squares + 1e-9) / np.sqrt(signals + 0.02)
        centroids *= scales[:, None]
        unshifted = Cores(votes, centroids, *np.zeros((2, count), np.float32))

        def margins(first: int, last: int) -> np.ndarray:
            return unshifted.margins(
                self.weights, self.points, self.rows[first:last], self.topics[first:last]
            )

        closeness = np.concatenate(self.workers.map_blocks(margins, len(self.rows), BLOCK))
        # All documents' closeness adds up by linearity. Without a topic's own, that leaves the others'.
        everyone = votes.matrix(count).T @ self.mean_words + centroids @ self.points.sum(axis=0)
        others = len(self.best) - self.held
        baselines = ((everyone - self._sum(closeness)) / (others + 1)).astype(np.float32)
        if len(self.rows):
            closeness += corrections[self.rows, self.topics] / self.lengths[self.rows]
            closeness -= members[self.topics, self.rows] * scales[self.topics]
        return Cores(votes, centroids, baselines, 0 * baselines), closeness - baselines[self.topics]

    def _thresholds(self, closeness: np.ndarray, seeds: np.ndarray, sureness: np.ndarray) -> np.ndarray:
        """For each topic, the closeness that admits as many documents as it probably has.

        About half of its title's documents are closer than their mean, so about half of all its
        documents are. The fewer of those have the title, the more this falls short, since the
        title's documents are then a narrow corner of the topic. Few matches can vouch for few others.
        """
        settings, typical = self.settings, self._mean(closeness, seeds)
        is_closer = closeness > typical[self.topics]
        closer, titled, sure = self._sum(is_closer), self._sum(is_closer * sureness), self._sum(sureness)
        # Texts about "Sport" seldom say so. Those about "Hurricane Ike" do, so its matches are most of it.
        reach = np.where(list(map(is_broad, self.tree.titles)), settings.word_reach, settings.phrase_reach)
        sizes = np.minimum(2 * closer * np.sqrt((closer + 1) / (titled + 1)), sure + reach * sure**1.5)
        held = self.held
        ranked = np.append(closeness[np.lexsort((-closeness, self.topics))], 0)
        at_size = ranked[np.cumsum(held) - held + np.minimum(sizes, held).astype(int)] * (sizes < held)
        least = settings.least_share * typical - 0.1
        return np.maximum(np.minimum(at_size, settings.most_share * typical), least)

    def _sum(self, of_pairs: np.ndarray) -> np.ndarray:
        return np.bincount(self.topics, of_pairs, len(self.tree))

    def _mean(self, of_pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self._sum(weights * of_pairs) / (self._sum(weights) + 1e-20)


def _without(documents: csr_array, words: csr_array, topics: np.ndarray) -> csr_array:
    """Each document without the `words` (topics × words) of its one of `topics`."""
    kept = documents.copy()
    suspects = np.flatnonzero((words.sum(axis=0) > 0)[kept.indices])
    if len(suspects):
        rows = np.searchsorted(kept.indptr, suspects, side="right") - 1
        kept.data[suspects] *= words.sorted_indices()[topics[rows], kept.indices[suspects]] == 0
    kept.eliminate_zeros()
    return kept
