"""What ads and pages mean, as unit vectors around the mean ad. A text with no meaning has a zero vector.

The encoder reads a small set of ads whole, and then each page. Of a large set it reads a sample, which
teaches a student: a vector for each word, whose weighted sum stands for any ad or page.
"""

from dataclasses import dataclass

import numpy as np

from taxotopic._linalg.dense import unit
from taxotopic._linalg.sparse import BLOCK, Csr
from taxotopic._linalg.tfidf import tfidf
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.errors import log
from taxotopic.shorttext.rarity import rarities
from taxotopic.tagging.features.cleaning import without_markup
from taxotopic.tagging.features.student import WordEncoder, centre_of, compressed, learn_student
from taxotopic.tagging.features.vectors import WordVectors
from taxotopic.text.encoder import Encoder, VectorCache
from taxotopic.text.encoder.legibility import why_illegible

MOST_TOKENS = 120_000  # Ads within this budget are read whole.
TEACHING_ADS = 1500


@dataclass
class Reader:
    """The encoder reads the start of each text."""

    encoder: Encoder
    cache: VectorCache | None
    centre: np.ndarray
    has_warned: bool = False

    def vectors(self, pages: Shard, rows: np.ndarray, workers: Workers) -> np.ndarray:
        texts = _worded_texts(pages, rows)
        # Pages in a language that the encoder lacks would all mean the same to it.
        legible = [place for place in texts if not why_illegible(self.encoder.tokenizer, [texts[place]])]
        if len(legible) < len(texts) / 2 and not self.has_warned:
            self.has_warned = True
            log.warning(
                "The encoder %s cannot read many of the pages, which are matched by their words alone. "
                "Give an --encoder that knows their language.",
                self.encoder.name,
            )
        vectors = np.zeros((len(rows), len(self.centre)), np.float32)
        vectors[legible] = self.encoder.embed([texts[place] for place in legible], workers, self.cache)
        vectors[legible] -= self.centre
        return unit(vectors)


@dataclass(frozen=True)
class Student:
    """A text's vector is the sum of its words', weighted by tf-idf."""

    vocabulary: Vocabulary
    idf: np.ndarray
    words: WordVectors

    def vectors(self, texts: Shard, rows: np.ndarray, workers: Workers) -> np.ndarray:
        weights = tfidf(Csr.of(self.vocabulary.counts(texts, rows)), self.idf)
        vectors = np.empty((len(rows), len(self.words.centre)), np.float32)

        def write(first: int, last: int) -> None:
            self.words.write(weights.between(first, last), vectors[first:last])

        workers.map_blocks(write, len(rows), BLOCK)
        return unit(vectors)


def learn_meanings(
    ads: Shard,
    vocabulary: Vocabulary,
    encoder: Encoder,
    fast: bool,
    cache: VectorCache | None,
    workers: Workers,
) -> tuple[Reader | Student, np.ndarray]:
    """What gives pages their vectors, and those of the ads, whose terms are the `vocabulary`."""
    every = np.arange(len(ads))
    drawn = np.random.default_rng(0).permutation(len(ads))[:TEACHING_ADS]
    sample = _worded_texts(ads, drawn)
    tokens = encoder.token_counts(list(sample.values())).sum() * len(ads) / len(drawn)
    if not fast and (len(ads) <= TEACHING_ADS or tokens <= MOST_TOKENS):
        texts = _worded_texts(ads, every)
        encoded = encoder.embed(list(texts.values()), workers, cache)
        reader = Reader(encoder, cache, centre_of(encoded))
        vectors = np.zeros((len(ads), encoder.dimensions), np.float32)
        vectors[list(texts)] = unit(encoded - reader.centre)
        return reader, vectors
    encoded = encoder.embed(list(sample.values()), workers, cache)
    student = _teach(ads, vocabulary, drawn[list(sample)], encoded - centre_of(encoded), encoder, workers)
    return student, student.vectors(ads, every, workers)


def _teach(
    ads: Shard,
    vocabulary: Vocabulary,
    rows: np.ndarray,
    targets: np.ndarray,
    encoder: Encoder,
    workers: Workers,
) -> Student:
    words = WordEncoder.of(encoder, workers)
    vocabulary = words.widened(vocabulary, ads.analyser)
    counts, width = Csr.of(vocabulary.counts(ads)), len(vocabulary)
    frequencies = np.bincount(counts.columns, minlength=width)
    idf = rarities(vocabulary, frequencies, ads, None).astype(np.float32)
    starting = words.encode(vocabulary.words, frequencies, workers)
    student = learn_student(*starting, idf, tfidf(counts, idf).matrix(width), rows, targets, workers)
    return Student(vocabulary, idf, compressed(student, targets, targets)[0])


def _worded_texts(shard: Shard, rows: np.ndarray) -> dict[int, str]:
    """The texts that have more than stop words, by their places in `rows`."""
    tokens, offsets = shard.analysis.tokens, shard.analysis.offsets
    return {
        place: without_markup(shard.texts[row])
        for place, row in enumerate(rows.tolist())
        if shard.is_content[tokens[offsets[row] : offsets[row + 1]]].any()
    }
