"""Ranking ads for pages by their words, their topics and their meaning together.

A text is two sparse vectors of length one: weights of its words, and weights of its main topics. One inverted
index over both gives the mean of the two cosines. Without a topic model, a word's rarity is less sure and
counts for less. With an encoder, the ads that the index finds join those of nearest meaning, and the cosine
of meanings makes up most of their scores.

Pages and ads are worded differently, so a page also takes on what its best ads are about.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack, vstack

from taxotopic._linalg.dense import pair_products, product
from taxotopic._linalg.sparse import Csr, rows_of, unit_rows
from taxotopic._linalg.tfidf import tfidf
from taxotopic._runtime.series import taken
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.retrieval.queries import Queries
from taxotopic.retrieval.selection import Hits, best_keys, largest
from taxotopic.shorttext.meanings import learn_meanings
from taxotopic.shorttext.nearest import Clusters
from taxotopic.shorttext.overlap import overlap
from taxotopic.shorttext.rarity import rarities
from taxotopic.text.encoder import Encoder, VectorCache
from taxotopic.topicmodels.lda.model import TopicModel


@dataclass(frozen=True)
class MatchSettings:
    unsure_powers: tuple[float, float] = (0.0, 0.5)
    """Without a model, the power of idf in the weights of an ad's words and of a page's."""
    topic_share: float = 0.5
    """How much of a score comes from topics, when there is a model."""
    topic_power: float = 0.75
    """A topic's weight is its expected count to this power, times the rarity of the topic."""
    least_topic: float = 0.1
    """A topic is dropped if its weight is less than this share of the text's main one."""
    ad_topics: int = 6
    page_topics: int = 16
    feedback_ads: int = 30
    """A page takes on the topics and the meaning, or else the words, of this many of its best ads."""
    feedback_topics: float = 1.5
    """The weight of those topics beside the page's own."""
    feedback_words: int = 30
    """How many of those words."""
    feedback_share: float = 0.5
    """Their weight beside the page's own."""
    feedback_power: float = 3.0
    """An ad's words and meaning count by its score to this power."""
    meaning_share: float = 0.7
    """How much of a score comes from meaning, when there is an encoder."""
    pool: int = 100
    """This many ads by words and topics, and as many by meaning, are scored by all three."""
    feedback_rounds: int = 2
    feedback_meaning: float = 2.0
    """The weight of the best ads' meaning beside the page's own, if they match well."""
    feedback_doubt: float = 0.2
    """They weigh half of that if their powered scores add up to this, so poor matches lend little."""
    block_pages: int = 512
    """Pages in one task."""


MATCHING = MatchSettings()


class AdVectors:
    """Ads, indexed by their words, their topics under `model` and their meaning to `encoder`."""

    def __init__(
        self,
        ads: Shard,
        model: TopicModel | None,
        encoder: Encoder | None,
        fast: bool,
        cache: VectorCache | None,
        workers: Workers,
    ) -> None:
        self.ids, self.analyser, self._model = ads.rows["id"], ads.analyser, model
        self._vocabulary = Vocabulary.of(ads, least_documents=1, most_terms=len(ads.terms))
        counts = self._vocabulary.counts(ads)
        idf = rarities(self._vocabulary, np.bincount(counts.indices, minlength=counts.shape[1]), ads, model)
        self._names = list(self._vocabulary.words)
        if model is not None:
            self._rarity = np.log1p(1 / model.topics.alpha).astype(np.float32)
            self._names += [f"{topic} ({' '.join(words)})" for topic, words in enumerate(model.top_words(3))]
        powers = MATCHING.unsure_powers if model is None else (1, 1)
        ad_idf, self._idf = ((idf**power).astype(np.float32) for power in powers)
        counts.data = tfidf(Csr.of(counts), ad_idf).values
        vectors = self._feedback_vectors = counts
        if model is not None:
            blocks = list(workers.map(self._ad_topics, model.topics.blocks(model.counts(ads))))
            self._feedback_vectors = vstack(blocks, format="csr")
            vectors = hstack([vectors, self._feedback_vectors], format="csr")
        self._vectors, self._postings = Csr.of(vectors), Csr.of(vectors.T.tocsr())
        self._reader = None
        if encoder is not None:
            self._reader, meanings = learn_meanings(ads, self._vocabulary, encoder, fast, cache, workers)
            self._clusters = Clusters(meanings, workers)

    def match(self, pages: Shard, top: int, workers: Workers) -> Iterator[pl.DataFrame]:
        """The best ads for each page, a block of pages at a time."""
        word_columns = self._vocabulary.find(pages.terms)
        if self._model is not None:
            known = self._model.require_lexicon().vocabulary
            topic_columns = known.find(pages.terms)

        def blocks() -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
            for start in range(0, len(pages), MATCHING.block_pages):
                rows = np.arange(start, min(start + MATCHING.block_pages, len(pages)))
                # Here, and not in the block's task, the encoder can use all the threads.
                yield rows, None if self._reader is None else self._reader.vectors(pages, rows, workers)

        def match_block(block: tuple[np.ndarray, np.ndarray | None]) -> pl.DataFrame:
            rows, meanings = block
            queries = tfidf(pages.count_arrays(word_columns, len(self._vocabulary), rows), self._idf)
            if self._model is not None:
                queries = self._with_topics(queries, pages.counts(topic_columns, len(known), rows))
            if meanings is not None:
                hits = self._search_with_meaning(queries, meanings, top)
            elif self._model is None:
                hits = self._search(self._with_more_words(queries), top)  # Only its own words are shown.
            else:
                hits = self._search(queries, top)
            return self._table(taken(pages.rows["id"], rows[hits.queries]), queries, hits)

        return workers.map(match_block, blocks())

    def _search_with_meaning(self, queries: Csr, meanings: np.ndarray, top: int) -> Hits:
        depth, size, ads = max(top, MATCHING.pool), len(self.ids), self._clusters.vectors
        found = self._search(queries, depth), self._clusters.nearest(meanings, depth)
        pairs = np.sort(np.concatenate([hits.queries * size + hits.rows for hits in found]))
        pages, rows = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], size)
        starts = pages.searchsorted(np.arange(len(meanings) + 1))
        shared = (1 - MATCHING.meaning_share) * self._overlap(queries, starts, rows)[0]

        def best(targets: np.ndarray, count: int) -> Hits:
            scores = shared + MATCHING.meaning_share * pair_products(targets, pages, ads, rows)
            return largest(Csr.typed(starts, rows, scores), count)

        targets = meanings
        for _ in range(MATCHING.feedback_rounds):
            first = best(targets, MATCHING.feedback_ads)
            weights = first.scores**MATCHING.feedback_power
            weights /= np.bincount(first.queries, weights)[first.queries] + MATCHING.feedback_doubt
            lent = product(Csr.typed(first.starts, first.rows, weights), ads)
            targets = meanings + MATCHING.feedback_meaning * lent
            targets /= np.maximum(np.linalg.norm(targets, axis=1, keepdims=True), 1)
        return best(targets, top)

    def _feedback(self, queries: Csr, power: float = 1.0) -> csr_array:
        """For each page, Σ score^power × vector over its best ads. With a model, those are of topics."""
        first = self._search(queries, MATCHING.feedback_ads)
        return (
            Csr.typed(first.starts, first.rows, first.scores**power).matrix(len(self.ids))
            @ self._feedback_vectors
        )

    def _with_more_words(self, words: Csr) -> Csr:
        """The pages' word vectors, joined by the main words of their best ads."""
        added = largest(Csr.of(self._feedback(words, MATCHING.feedback_power)), MATCHING.feedback_words)
        both = Queries.of(
            np.concatenate([rows_of(words.starts), added.queries]),
            np.concatenate([words.columns, added.rows]),
            np.concatenate([words.values, MATCHING.feedback_share * unit_rows(added.queries, added.shares)]),
            len(added),
            self._vocabulary.terms,
        )
        return Csr.typed(both.starts, both.columns, unit_rows(both.owners, both.weights))

    def _topic_weights(self, counts: csr_array, most: int) -> np.ndarray:
        assert self._model is not None
        return _main_topics(
            self._model.topics.expected_counts(counts) ** MATCHING.topic_power * self._rarity, most
        )

    def _ad_topics(self, counts: csr_array) -> csr_array:
        return csr_array(self._topic_weights(counts, MATCHING.ad_topics))

    def _with_topics(self, words: Csr, counts: csr_array) -> Csr:
        """The pages' word vectors, joined by their own topics and those of their best ads."""
        own = self._topic_weights(counts, MATCHING.page_topics)
        suggested = _main_topics(self._feedback(self._joined(words, own)).toarray(), MATCHING.page_topics)
        return self._joined(
            words, _main_topics(own + MATCHING.feedback_topics * suggested, MATCHING.page_topics)
        )

    def _joined(self, words: Csr, topics: np.ndarray) -> Csr:
        # Plain arrays, since each SciPy operation costs about as much as the search for one page.
        rows, columns = np.nonzero(topics)
        order = np.argsort(np.concatenate([rows_of(words.starts), rows]), kind="stable")
        weights = [words.values * (1 - MATCHING.topic_share), topics[rows, columns] * MATCHING.topic_share]
        return Csr(
            (words.starts + np.searchsorted(rows, np.arange(len(topics) + 1))).astype(np.int32),
            np.concatenate([words.columns, columns + len(self._vocabulary)], dtype=np.int32)[order],
            np.concatenate(weights, dtype=np.float32)[order],
        )

    def _search(self, queries: Csr, top: int) -> Hits:
        return Hits.of(best_keys(self._postings, queries, len(self.ids), top))

    def _overlap(self, queries: Csr, starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return overlap(queries, self._vectors, starts, rows, len(self._vocabulary), len(self._names))

    def _table(self, page_ids: pl.Series, queries: Csr, hits: Hits) -> pl.DataFrame:
        _, reasons = self._overlap(queries, hits.starts, hits.rows)
        names = self._names
        words, topics = (
            [", ".join([names[column] for column in shared if column >= 0]) for shared in kind]
            for kind in reasons.tolist()
        )
        return pl.DataFrame(
            [
                page_ids,
                taken(self.ids, hits.rows).alias("match"),
                pl.Series("rank", hits.places + 1),
                pl.Series("score", hits.scores.astype(np.float64).round(6)),
                pl.Series("words", words, pl.String),
                pl.Series("topics", topics, pl.String),
            ]
        )


def _main_topics(weights: np.ndarray, most: int) -> np.ndarray:
    """Each row's `most` largest weights, unless they are slight, scaled to length one."""
    floors = MATCHING.least_topic * weights.max(axis=1, keepdims=True)
    if weights.shape[1] > most:
        floors = np.maximum(floors, np.partition(weights, -most, axis=1)[:, -most, None])
    kept = weights * (weights >= floors)
    return kept / np.maximum(np.sqrt((kept * kept).sum(axis=1, keepdims=True)), 1e-9)
