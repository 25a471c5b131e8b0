"""Learning a detector, on top of a single-tag model that has seen no label."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import BLOCK, Csr
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.combining import CANDIDATES
from taxotopic.tagging.features.names import Name
from taxotopic.tagging.features.words import Features
from taxotopic.tagging.learning.sources import Sample
from taxotopic.tagging.learning.training import TrainingSet
from taxotopic.tagging.multi.cues import Cues, word_shares
from taxotopic.tagging.multi.detector import Detector
from taxotopic.tagging.multi.examples import labelled_rows, taught
from taxotopic.tagging.multi.settings import MULTI
from taxotopic.tagging.tagger import Tagger
from taxotopic.text.encoder import Encoder, VectorCache

_ENCODED_EXAMPLES, _JUDGED_DOCUMENTS = 2000, 5000


def without_labels(sample: Sample) -> Sample:
    """A single-tag model that knew the examples would be right about them, and leave nothing to learn."""
    nothing = csr_array(sample.examples.shape, dtype=np.float32)
    return replace(sample, examples=nothing, ruled_out=nothing, is_none=np.zeros_like(sample.is_none))


def learn_detector(
    tagger: Tagger,
    data: TrainingSet,
    sample: Sample,
    features: Features,
    names: list[Name],
    encoder: Encoder | None,
    cache: VectorCache | None,
    seed: int,
    workers: Workers,
) -> Detector:
    tree, batch = data.tree, data.batch
    cues = Cues(Csr.allocate(features.width, 0), MULTI.cue, MULTI.part_power_alone)
    if encoder is not None and data.word_vectors is not None and names:
        shares = word_shares(encoder, names, *data.word_vectors, features, tree, workers)
        cues = Cues(shares, MULTI.cue, MULTI.part_power)
    base = MULTI.base - MULTI.crowding * np.log(np.clip(tree.is_leaf.sum(), *MULTI.leaves))
    # A catch-all with examples is a topic like any other.
    rest = tagger.calibration.catch_alls
    rest = np.where(sample.examples.sum(axis=0)[rest] > 0, -1, rest).astype(np.int32)
    biases = (base + MULTI.parent * ~tree.is_leaf).astype(np.float32)
    some = batch.between(0, min(sample.own_count or batch.size, _JUDGED_DOCUMENTS))
    belongs = tagger.posterior(some, features, tree, True, CANDIDATES).belongs
    # Aspects are seldom a text's subject, so what counts as relevant depends on the corpus.
    relevant = float(np.clip(np.quantile(belongs, MULTI.doubtful_share), 0.01, 0.5))
    detector = Detector(MULTI.subject, relevant, cues, biases, rest)
    if not len(rows := labelled_rows(sample)[:_ENCODED_EXAMPLES]):
        return detector

    if (reader := tagger.embedder.encoder) is not None:
        # The weights will meet the encoder's vectors, so they are learnt on those and not on the student's.
        encoded = reader.embed([sample.shard.texts[row] for row in rows.tolist()], workers, cache)
        batch = batch._replace(vectors=batch.vectors.copy())
        batch.vectors[rows] = tagger.embedder.vectors(batch.weights.taken(rows), encoded)

    def judge(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        some = batch.between(first, last)
        return detector.log_odds(tagger.posterior(some, features, tree, True, CANDIDATES), some, tree)

    topics, log_odds = map(np.concatenate, zip(*workers.map_blocks(judge, batch.size, BLOCK), strict=True))
    return taught(detector, (topics, log_odds), sample, batch, features.width, tree, seed, workers)
