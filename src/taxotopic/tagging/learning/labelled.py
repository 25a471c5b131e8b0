"""How a sample's labels enter self-training."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic.tagging.learning.sources import Sample
from taxotopic.tagging.learning.training import Denials
from taxotopic.tagging.tree import Tree

_SILENT = 1e-6  # Not zero, since some shares are divided by a document's weight.


def labelled_weights(weights: np.ndarray, copy_of: np.ndarray, sample: Sample) -> np.ndarray:
    """A text with no topic teaches none, and a labelled text speaks for all that have the same `copy_of`."""
    is_labelled = sample.is_labelled
    is_spoken_for = np.isin(copy_of, copy_of[is_labelled]) & ~is_labelled
    return np.where(sample.is_none | is_spoken_for, _SILENT, weights)


def denials_of(sample: Sample, tree: Tree) -> Denials | None:
    if not (sample.ruled_out.nnz or sample.is_none.any()):
        return None
    barred = (sample.ruled_out @ tree.subtrees).T > 0
    return Denials(csr_array(barred.astype(np.float32).tocsr()), sample.is_none)
