"""Ranking ads for pages by their words and their topics together.

A text is two vectors of length one: weights of its words, and weights of its main topics. A score is
the mean of the two cosines, so one inverted index over words and topics serves both.

A word that is rare in ads may be common in pages, such as "said" or "great". A model's corpus reveals
that. The other pages would too, but a page's result must not depend on its batch. So without a model,
rarity counts for less, and a page takes on the words of its best ads.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack, vstack

from taxotopic._linalg.sparse import Csr, rows_of, unit_rows
from taxotopic._linalg.tfidf import inverse_frequencies, tfidf
from taxotopic._linalg.topk import insert_best
from taxotopic._runtime.kernels import kernel
from taxotopic._runtime.series import taken
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.retrieval.queries import Queries
from taxotopic.retrieval.selection import Hits, best_keys, largest
from taxotopic.text import Analyser
from taxotopic.topicmodels.lda.model import TopicModel


@dataclass(frozen=True)
class MatchSettings:
    unsure_powers: tuple[float, float] = (0.0, 0.5)
    """Without a model, the power of idf in the weights of an ad's words and of a page's."""
    common_share: float = 0.3
    """Without a model, a word of the language's long stop list counts as being in this share of ads."""
    topic_share: float = 0.5
    """How much of a score comes from topics, when there is a model."""
    topic_power: float = 0.75
    """A topic's weight is its expected count to this power, times the rarity of the topic."""
    least_topic: float = 0.1
    """A topic is dropped if its weight is less than this share of the text's main one."""
    ad_topics: int = 6
    page_topics: int = 16
    feedback_ads: int = 30
    """A page takes on the topics, or without a model the words, of this many of its best ads."""
    feedback_topics: float = 1.5
    """The weight of those topics beside the page's own."""
    feedback_words: int = 30
    """How many of those words."""
    feedback_share: float = 0.5
    """Their weight beside the page's own."""
    feedback_power: float = 3.0
    """An ad's words count by its score to this power."""
    reasons: int = 3
    """The most shared words, and shared topics, that are shown."""
    block_pages: int = 512
    """Pages in one task."""


MATCHING = MatchSettings()


class AdVectors:
    """Ads, indexed by their words and by their topics under `model`."""

    def __init__(self, ads: Shard, model: TopicModel | None, workers: Workers) -> None:
        self.ids, self.analyser, self._model = ads.rows["id"], ads.analyser, model
        self._vocabulary = Vocabulary.of(ads, least_documents=1, most_terms=len(ads.terms))
        counts = self._vocabulary.counts(ads)
        idf = inverse_frequencies(np.bincount(counts.indices, minlength=counts.shape[1]), len(ads))
        self._names = list(self._vocabulary.words)
        if model is None:
            page_shares = MATCHING.common_share * _is_common(self._vocabulary, self.analyser)
        else:
            columns = model.require_lexicon().vocabulary.find(self._vocabulary.terms)
            page_shares = np.where(columns >= 0, 0.99 * model.word_shares[columns], 0)
            self._rarity = np.log1p(1 / model.topics.alpha).astype(np.float32)
            self._names += [f"{topic} ({' '.join(words)})" for topic, words in enumerate(model.top_words(3))]
        idf = np.minimum(idf, -np.log(np.maximum(page_shares, 1e-30)))  # Rare only if rare in pages too.
        powers = MATCHING.unsure_powers if model is None else (1, 1)
        ad_idf, self._idf = ((idf**power).astype(np.float32) for power in powers)
        counts.data = tfidf(Csr.of(counts), ad_idf).values
        vectors = self._feedback_vectors = counts
        if model is not None:
            blocks = list(workers.map(self._ad_topics, model.topics.blocks(model.counts(ads))))
            self._feedback_vectors = vstack(blocks, format="csr")
            vectors = hstack([vectors, self._feedback_vectors], format="csr")
        self._vectors, self._postings = Csr.of(vectors), Csr.of(vectors.T.tocsr())

    def match(self, pages: Shard, top: int, workers: Workers) -> Iterator[pl.DataFrame]:
        """The best ads for each page, a block of pages at a time."""
        word_columns = self._vocabulary.find(pages.terms)
        if self._model is not None:
            known = self._model.require_lexicon().vocabulary
            topic_columns = known.find(pages.terms)

        def match_block(start: int) -> pl.DataFrame:
            rows = np.arange(start, min(start + MATCHING.block_pages, len(pages)))
            counts = pages.count_arrays(word_columns, len(self._vocabulary), rows)
            queries = tfidf(counts, self._idf)
            if self._model is None:
                hits = self._search(self._with_more_words(queries), top)  # Only its own words are shown.
            else:
                queries = self._with_topics(queries, pages.counts(topic_columns, len(known), rows))
                hits = self._search(queries, top)
            return self._table(taken(pages.rows["id"], start + hits.queries), queries, hits)

        return workers.map(match_block, range(0, len(pages), MATCHING.block_pages))

    def _feedback(self, queries: Csr, power: float = 1.0) -> csr_array:
        """For each page, Σ score^power × vector over its best ads. With a model, those are of topics."""
        first = self._search(queries, MATCHING.feedback_ads)
        return (
            Csr.typed(first.starts, first.rows, first.scores**power).matrix(len(self.ids))
            @ self._feedback_vectors
        )

    def _with_more_words(self, words: Csr) -> Csr:
        """The pages' word vectors, joined by the main words of their best ads."""
        added = largest(self._feedback(words, MATCHING.feedback_power), MATCHING.feedback_words)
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

    def _table(self, page_ids: pl.Series, queries: Csr, hits: Hits) -> pl.DataFrame:
        reasons = np.full((2, len(hits.rows), MATCHING.reasons), -1, np.int32)
        scratch = np.zeros(len(self._names), np.float32), np.zeros(reasons.shape, np.float32)
        _find_reasons(
            queries, self._vectors, hits.starts, hits.rows, len(self._vocabulary), *scratch, reasons
        )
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


def _is_common(vocabulary: Vocabulary, analyser: Analyser) -> np.ndarray:
    """Which terms are on a stop list that is too eager to drop words by."""
    import stopwordsiso

    listed = analyser.terms(stopwordsiso.stopwords(analyser.language))
    columns = vocabulary.find(terms[0] for terms in listed if len(terms) == 1)
    return np.isin(np.arange(len(vocabulary)), columns)


def _main_topics(weights: np.ndarray, most: int) -> np.ndarray:
    """Each row's `most` largest weights, unless they are slight, scaled to length one."""
    floors = MATCHING.least_topic * weights.max(axis=1, keepdims=True)
    if weights.shape[1] > most:
        floors = np.maximum(floors, np.partition(weights, -most, axis=1)[:, -most, None])
    kept = weights * (weights >= floors)
    return kept / np.maximum(np.sqrt((kept * kept).sum(axis=1, keepdims=True)), 1e-9)


@kernel
def _find_reasons(
    pages: Csr,
    ads: Csr,
    starts: np.ndarray,
    found: np.ndarray,
    first_topic: int,
    weights: np.ndarray,
    parts: np.ndarray,
    reasons: np.ndarray,
) -> None:
    """Fill reasons[0, hit] with the words, and reasons[1, hit] with the topics, that add most to its score.

    `weights`, one for each column, and `parts`, shaped as `reasons`, start as zeros.
    """
    for page in range(len(starts) - 1):
        for entry in range(pages.starts[page], pages.starts[page + 1]):
            weights[pages.columns[entry]] = pages.values[entry]
        for hit in range(starts[page], starts[page + 1]):
            for entry in range(ads.starts[found[hit]], ads.starts[found[hit] + 1]):
                column = ads.columns[entry]
                kind, part = int(column >= first_topic), weights[column] * ads.values[entry]
                if part > parts[kind, hit, -1]:
                    insert_best(reasons[kind, hit], parts[kind, hit], reasons.shape[2], column, part)
        for entry in range(pages.starts[page], pages.starts[page + 1]):
            weights[pages.columns[entry]] = 0
