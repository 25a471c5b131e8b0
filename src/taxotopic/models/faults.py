"""The warning that `topics` shows for each topic."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import row_shares
from taxotopic.tagging.features.names import catch_alls
from taxotopic.tagging.tree import Tree

NO_SUPPORT = "no support: no document matches its title"
_FEW_DOCUMENTS = 5
_LEAST_CHANCE = 0.15
_OVERLAP, _TWINS = 0.4, 0.8  # Cosines between two topics' documents, and between their seeds.


def warnings_for(tree: Tree, seeds: csr_array, members: csr_array, tagged: np.ndarray) -> list[str | None]:
    """The gravest fault of each topic. `tagged` counts the sample's documents in each one's subtree."""
    warnings: list[str | None] = [None] * len(tree)
    sizes, within = members.sum(axis=1), csr_array(tree.subtrees @ members)

    # Self-training gives one of two twins nearly all their documents, so there only the seeds overlap.
    twins = _overlaps(tree, seeds, _TWINS)
    # Topics that have nothing in common still share many slight chances.
    likely = csr_array(members.multiply(members > _LEAST_CHANCE))
    for topic, other in (_overlaps(tree, likely, _OVERLAP) | twins).items():
        warnings[topic] = f"overlaps {tree.paths[other]}"

    # The share of its seeds that a topic keeps, beside the share that it has of all documents.
    kept, held = row_shares(seeds).multiply(within).sum(axis=1), within.sum(axis=1) / members.shape[1]
    drifted = (sizes >= 4 * _FEW_DOCUMENTS) & (seeds.sum(axis=1) >= _FEW_DOCUMENTS)
    drifted &= (kept < 0.2) | (kept < np.minimum(1.5 * held, 0.6))
    drifted[list(twins)] = False
    # A topic that loses its documents to a twin does not lack any.
    is_alone = np.array([warning is None for warning in warnings])
    for faulty, warning in (
        (drifted, "drifted: its documents are seldom those that match its title"),
        (
            is_alone & (tagged < min(_FEW_DOCUMENTS, members.shape[1] / 20)),
            "barely covered: few documents are about it",
        ),
        ((tree.subtrees @ seeds.sum(axis=1) == 0) & (tagged == 0), NO_SUPPORT),
    ):
        for topic in np.flatnonzero(faulty & ~catch_alls(tree)).tolist():
            warnings[topic] = warning
    return warnings


def _overlaps(tree: Tree, documents: csr_array, least: float) -> dict[int, int]:
    """For each topic that has one, the unrelated topic whose `documents` are most like its own."""
    sizes, shared = documents.sum(axis=1), (documents @ documents.T).tocoo()
    squares = shared.diagonal()
    similarity = shared.data / np.sqrt(squares[shared.row] * squares[shared.col])
    first, second = np.minimum(shared.row, shared.col), np.maximum(shared.row, shared.col)
    rivals = (second >= tree.ends[first]) & (np.minimum(sizes[first], sizes[second]) >= _FEW_DOCUMENTS)
    pairs = sorted(np.flatnonzero(rivals & (similarity > least)), key=similarity.__getitem__)
    return {int(shared.row[pair]): int(shared.col[pair]) for pair in pairs}
