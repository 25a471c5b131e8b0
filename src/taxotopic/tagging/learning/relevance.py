"""Learning how relevant a topic is to a document, which is what lets a tagger say "none"."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr
from taxotopic.tagging.calibrating import Calibration, Relevance
from taxotopic.tagging.features.names import catch_alls
from taxotopic.tagging.learning.training import Trained, TrainingSet


def learn_calibration(data: TrainingSet, trained: Trained) -> Calibration:
    tree, size = data.tree, data.titles.shape[1]
    votes = csr_array(
        trained.from_seeds.votes.matrix(tree.column_count)[:, tree.subtree_columns]
    ).sorted_indices()
    directions = 8 * trained.from_seeds.centroids[tree.subtree_columns]
    directions[:, :size] += 8 * data.titles
    relevance = Relevance(
        Csr.of(votes), directions, np.full(len(tree), 2, np.float32), np.full(len(tree), -3, np.float32)
    )
    rest = np.full(len(tree) + 1, -1, np.int32)
    found = np.flatnonzero(catch_alls(tree))
    rest[tree.parents[found]] = found
    return Calibration(relevance, 0.5, rest)
