"""What is known before training: each topic's first examples, from titles, an encoder and the user."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from taxotopic.csr import row_shares, scale_rows
from taxotopic.guided.encoder import Encoder, EncoderAdviser, topic_texts
from taxotopic.guided.features import Features, Weighed
from taxotopic.guided.pooling import Pool
from taxotopic.workers import Workers


@dataclass(frozen=True)
class Lessons:
    """`seeds` (topics × documents) are the first examples.

    `bonuses` (documents × topics) stand in every round.

    `vouchers` are the bonuses with an encoder's clear verdicts as further title matches. For each
    topic, `matched` is the evidence of its size. `weights` is how much each document teaches.
    """

    seeds: csr_array
    bonuses: csr_array
    vouchers: csr_array
    examples: csr_array
    matched: np.ndarray
    weights: np.ndarray
    adviser: EncoderAdviser | None


def seeds_from(matches: csr_array) -> csr_array:
    """Topics × documents. Good matches count far more than poor ones, and rival topics share a document."""
    squares = matches.maximum(0).power(2)
    return csr_array(squares.multiply(row_shares(squares)).T.tocsr())


def gather_lessons(
    pool: Pool, documents: Weighed, features: Features, adviser: EncoderAdviser | None
) -> Lessons:
    settings = features.settings
    matches = documents.matches.matrix(len(features.tree)) + settings.found_strength * pool.found
    seeds = seeds_from(matches)
    vouchers = bonuses = matches + settings.example_bonus * pool.examples
    if adviser is not None:
        verdicts = adviser.verdicts()
        seeds = csr_array(seeds + len(pool.shard) / len(adviser.rows) * verdicts.power(2).T)
        vouchers = csr_array(bonuses.maximum(verdicts) + bonuses.minimum(0))
    matched = seeds @ pool.presence
    examples = csr_array(pool.examples.T.tocsr())
    example_counts = examples.sum(axis=1)
    # An example outweighs many title matches, however many of those there are.
    seeds = seeds + scale_rows(examples, settings.example_share * np.maximum(seeds.sum(axis=1), 1))
    # However few they are, the user's documents teach as much as all the others.
    weights = np.ones(len(pool.shard))
    weights[: pool.own_count] = max(len(weights) / max(pool.own_count, 1) - 1, 1)
    return Lessons(
        seeds,
        bonuses,
        vouchers,
        pool.examples,
        matched + example_counts,
        weights,
        adviser,
    )


def consult(encoder: Encoder, pool: Pool, features: Features, seed: int, workers: Workers) -> EncoderAdviser:
    """Encode the topics and a bounded sample.

    The user's own documents go first, and others fill what is left.
    """
    size = len(pool.shard)
    priorities = np.random.default_rng(seed).random(size) + (np.arange(size) >= pool.own_count)
    rows = np.sort(np.argsort(priorities)[: features.settings.encoded_documents])
    vectors = encoder.embed([pool.shard.texts[row] for row in rows.tolist()], workers)
    titles = encoder.embed(topic_texts(features.tree), workers)
    return EncoderAdviser(vectors, rows, titles, np.diff(pool.shard.analysis.offsets), features.settings)
