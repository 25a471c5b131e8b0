"""The warning that `topics` shows for each topic."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import row_shares
from taxotopic.tagging.features.names import catch_alls
from taxotopic.tagging.tree import Tree

NO_SUPPORT = "no support: no document matches its title"
BARELY_COVERED = "barely covered: few documents are clearly about it"
_DRIFTED = "drifted: its documents are seldom those that match its title"
_UNSURE = "unsure: many of its tags are close calls"
FEW_DOCUMENTS = 5
_LEAST_CHANCE, _LIKELY = 0.15, 0.4
_OVERLAP, _TWINS = 0.4, 0.8  # Cosines between two topics' documents, and between their seeds.
_LEAST_SOUNDNESS = 0.25


def warnings_for(tree: Tree, seeds: csr_array, members: csr_array, tagged: np.ndarray) -> list[str | None]:
    """The gravest fault of each topic. `tagged` counts the sample's documents in each one's subtree.

    soundness = (mean chance of its likely documents)² × (share of its seeds that it keeps)

    Either factor alone tells wrong topics from right ones less well, and a topic's size hardly at all.
    """
    within, own_seeds = csr_array(tree.subtrees @ members), csr_array(tree.subtrees @ seeds)
    likely = within > _LIKELY
    sureness = (within.multiply(likely).sum(axis=1) / np.maximum(likely.sum(axis=1), 1)) ** 2
    kept = row_shares(own_seeds).multiply(within.minimum(1)).sum(axis=1)
    is_few = tagged < min(FEW_DOCUMENTS, members.shape[1] / 20)
    is_doubtful = (sureness * kept < _LEAST_SOUNDNESS) | (tagged == 0)
    kinds = np.where(is_few, BARELY_COVERED, np.where(kept < sureness, _DRIFTED, _UNSURE))
    warnings: list[str | None] = [None] * len(tree)
    for topic in np.flatnonzero(is_doubtful & ~catch_alls(tree)).tolist():
        warnings[topic] = str(kinds[topic])

    # Topics that have nothing in common still share many slight chances.
    shared = _overlaps(tree, csr_array(members.multiply(members > _LEAST_CHANCE)), _OVERLAP)
    # Self-training gives one of two twins nearly all their documents, so there only the seeds overlap.
    for topic, other in (shared | _overlaps(tree, seeds, _TWINS)).items():
        warnings[topic] = f"overlaps {tree.paths[other]}"
    for topic in np.flatnonzero((own_seeds.sum(axis=1) == 0) & (tagged == 0) & ~catch_alls(tree)).tolist():
        warnings[topic] = NO_SUPPORT
    return warnings


def _overlaps(tree: Tree, documents: csr_array, least: float) -> dict[int, int]:
    """For each topic that has one, the unrelated topic whose `documents` are most like its own."""
    sizes, shared = documents.sum(axis=1), (documents @ documents.T).tocoo()
    squares = shared.diagonal()
    similarity = shared.data / np.sqrt(squares[shared.row] * squares[shared.col])
    first, second = np.minimum(shared.row, shared.col), np.maximum(shared.row, shared.col)
    rivals = (second >= tree.ends[first]) & (np.minimum(sizes[first], sizes[second]) >= FEW_DOCUMENTS)
    pairs = sorted(np.flatnonzero(rivals & (similarity > least)), key=similarity.__getitem__)
    return {int(shared.row[pair]): int(shared.col[pair]) for pair in pairs}
