"""What examples teach: for each topic, a correction of the log odds that its names alone give."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack

from taxotopic._linalg.sparse import Csr, members_of, row_shares
from taxotopic._linalg.topk import best_in_rows
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.calibrating import logistic
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.learning.sources import Sample
from taxotopic.tagging.multi.deciding import LEAST_CHANCE
from taxotopic.tagging.multi.detector import Detector
from taxotopic.tagging.multi.regression import regress
from taxotopic.tagging.multi.settings import MULTI
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.scorers.words import Words, length_factors
from taxotopic.tagging.tree import Tree

_TOPICS_A_TASK, _WORDS_A_TOPIC = 64, 1000
_OTHER_EXAMPLES, _ANCHORS = 2000, 500  # Rows of a task, beside the examples that name its topics.
_LEAST_EXAMPLES = 2  # With one, a topic's direction would be that document's vector.
_LENGTH_POWER = 0.5


def labelled_rows(sample: Sample) -> np.ndarray:
    return np.flatnonzero(np.diff((sample.examples + sample.ruled_out).indptr) + sample.is_none)


def taught(
    detector: Detector,
    ranked: tuple[np.ndarray, np.ndarray],
    sample: Sample,
    batch: Batch,
    width: int,
    tree: Tree,
    seed: int,
    workers: Workers,
) -> Detector:
    """The `detector` once it has learnt from the sample's examples. `ranked` is its `log_odds` for the batch.

    Examples are seldom a fair sample: twenty of one topic do not mean that every text has it. So some
    unlabelled documents anchor each topic, with their present probabilities as their labels.
    """
    topics, log_odds = ranked
    gains = members_of(topics, log_odds - detector.biases[topics], topics >= 0, len(tree))
    given, denied = (csr_array(each.T > 0) for each in (sample.examples, sample.ruled_out @ tree.subtrees))
    is_complete, counts = (given.sum(axis=0) > 0) | sample.is_none, given.sum(axis=1)
    labelled = labelled_rows(sample)
    shuffled = np.random.default_rng(seed).permutation
    anchors, labelled = (
        shuffled(np.setdiff1d(np.arange(sample.own_count), labelled))[:_ANCHORS],
        shuffled(labelled),
    )
    words = row_shares(batch.weights.matrix(width), length_factors(batch.lengths, _LENGTH_POWER))
    said = topics[labelled][logistic(log_odds[labelled]) >= LEAST_CHANCE]
    learners = np.union1d(np.flatnonzero(counts + denied.sum(axis=1)), said[said >= 0])
    directions = np.zeros((len(tree), batch.vectors.shape[1]), np.float32)
    biases = detector.biases.copy()

    def learn(first: int, last: int) -> csr_array:
        some = learners[first:last]
        is_named = np.isin(labelled, (given[some] + denied[some]).indices)
        named, others = labelled[is_named], labelled[~is_named]
        drawn = others[:_OTHER_EXAMPLES]
        rows, known = np.concatenate([named, drawn, anchors]), len(named) + len(drawn)
        prior, targets, is_denied = (each[some][:, rows].T.toarray() for each in (gains, given, denied))
        prior, targets = prior + detector.biases[some], targets.astype(np.float32)
        weights = (is_denied | is_complete[rows, None]).astype(np.float32)
        weights[len(named) : known] *= len(others) / max(len(drawn), 1)
        targets[known:], weights[known:] = logistic(prior[known:]), MULTI.anchors / max(len(anchors), 1)
        dense = np.pad(MULTI.vector_spread * batch.vectors[rows], ((0, 0), (0, 1)), constant_values=1)
        is_free = np.ones((dense.shape[1], len(some)), bool)
        is_free[:-1] = counts[some] >= _LEAST_EXAMPLES
        used = np.unique(words[rows[:known]].indices)
        found = regress(dense, MULTI.word_spread * words[rows][:, used], prior, targets, weights, is_free)
        size = directions.shape[1]
        directions[some], biases[some] = MULTI.vector_spread * found[:size].T, biases[some] + found[size]
        votes = MULTI.word_spread * found[size + 1 :].T
        kept = best_in_rows(csr_array(np.abs(votes)), _WORDS_A_TOPIC).tocoo()
        return csr_array((votes[kept.row, kept.col], (used[kept.col], kept.row)), (width, len(some)))

    if not len(learners):
        return detector
    votes = Csr.of(
        hstack(workers.map_blocks(learn, len(learners), _TOPICS_A_TASK), format="csr").sorted_indices()
    )
    scorers = (
        Directions.of(directions),
        Words(votes._replace(columns=learners[votes.columns].astype(np.int32)), _LENGTH_POWER),
    )
    return replace(detector, biases=biases, taught=scorers)
