"""Cues: single words that speak for a topic wherever in a text they stand, whatever else it is about."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from taxotopic._linalg.dense import unit
from taxotopic._linalg.sparse import Csr, members_of
from taxotopic._linalg.topk import best_in_grid
from taxotopic._runtime.arrays import Float32Grid, Float32s
from taxotopic._runtime.kernels import kernel
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.features.names import Kind, Name
from taxotopic.tagging.features.words import Batch, Features
from taxotopic.tagging.multi.settings import MULTI
from taxotopic.tagging.scorers.titles import WHOLE_MATCH
from taxotopic.tagging.tree import Tree
from taxotopic.text.encoder import Encoder

_LEAST_SHARE = 0.02
_USUAL_LENGTH = 20  # Words. A longer text has more chances of a stray cue, so each counts for less.
_WORDS_A_TASK = 512


@dataclass(frozen=True)
class Cues:
    """A scorer: `weight` times each topic's strongest cue in a text.

    A word's strength is in `shares` (words × topics). A name's is the part of it that matches, to a power.
    """

    shares: Csr
    weight: float
    part_power: float

    def add(self, batch: Batch, log_odds: np.ndarray) -> None:
        brevity = np.sqrt(np.minimum(_USUAL_LENGTH / (batch.lengths + 1), 1)).astype(np.float32)
        best = np.zeros(log_odds.shape[1], np.float32)
        factors = np.float32(self.weight) * brevity
        _add_cues(batch.weights, self.shares, batch.matches, self.part_power, factors, best, log_odds)


def word_shares(
    encoder: Encoder,
    names: list[Name],
    columns: np.ndarray,
    vectors: np.ndarray,
    features: Features,
    tree: Tree,
    workers: Workers,
) -> Csr:
    """Words × topics: how the `columns`, which have these `vectors`, divide among topics.

    A topic is as close to a word as its closest name is. Topics compete, so a word that is a little like
    many of them speaks for none.
    """
    names = [name for name in names if name.kind <= Kind.PART]
    topics, firsts = np.unique(np.array([name.topic for name in names], np.int32), return_index=True)
    centre = vectors.mean(axis=0)  # Every lone word's vector shares a direction.
    targets = unit(encoder.embed_short([name.text.replace("*", "") for name in names], workers) - centre)

    def nearest(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        cosines = unit(vectors[first:last] - centre) @ targets.T
        return best_in_grid(np.maximum.reduceat(cosines, firsts, axis=1), MULTI.rivals)

    found = workers.map_blocks(nearest, len(columns), _WORDS_A_TASK)
    places, cosines = map(np.concatenate, zip(*found, strict=True))
    odds = np.exp((cosines - MULTI.no_topic) / MULTI.temperature)
    shape = features.width, odds.shape[1]
    rivals, shares = np.full(shape, -1), np.zeros(shape)
    rivals[columns], shares[columns] = topics[places], odds / (1 + odds.sum(axis=1, keepdims=True))
    shared = _shared_parts(names, tree)
    shares[features.vocabulary.find(shared)] *= MULTI.shared_part
    return Csr.of(members_of(rivals, shares, shares > _LEAST_SHARE, len(tree)).T.tocsr())


def _shared_parts(names: list[Name], tree: Tree) -> list[str]:
    """The terms that name no topic alone, and are part of several leaves' names."""
    pairs = {(term, name.topic) for name in names if tree.is_leaf[name.topic] for term in name.terms}
    whole = {name.terms[0] for name in names if len(name.terms) == 1}
    return [
        term for term, count in Counter(term for term, _ in pairs).items() if count > 1 and term not in whole
    ]


@kernel
def _add_cues(
    documents: Csr,
    shares: Csr,
    matches: Csr,
    part_power: float,
    factors: Float32s,
    best: Float32s,
    log_odds: Float32Grid,
) -> None:
    """`best`, one a topic, is zeroed scratch space."""
    starts, words, _ = documents
    cue_starts, cue_topics, cue_values = shares
    match_starts, match_topics, match_values = matches
    for document in range(len(starts) - 1):
        for entry in range(starts[document], starts[document + 1]):
            word = np.uint32(words[entry])
            for place in range(np.uint64(cue_starts[word]), np.uint64(cue_starts[word + 1])):
                topic = np.uint32(cue_topics[place])
                best[topic] = max(best[topic], cue_values[place])
        for entry in range(match_starts[document], match_starts[document + 1]):
            named, value = match_topics[entry], match_values[entry]
            if value < 0:  # The text has a word that the topic excludes.
                log_odds[document, named] += value
            else:
                best[named] = max(best[named], min(value / WHOLE_MATCH, 1) ** part_power)
        for column in range(len(best)):
            log_odds[document, column] += factors[document] * best[column]
            best[column] = 0
