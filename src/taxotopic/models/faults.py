"""The warning that `topics` shows for each topic."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import row_shares
from taxotopic.tagging.features.names import catch_alls
from taxotopic.tagging.tree import Tree

NO_SUPPORT = "no support: no document matches its title"
_FEW_DOCUMENTS = 5
_OVERLAP = 0.4


def warnings_for(tree: Tree, seeds: csr_array, members: csr_array, tagged: np.ndarray) -> list[str | None]:
    """The gravest fault of each topic. `tagged` counts the sample's documents in each one's subtree."""
    warnings: list[str | None] = [None] * len(tree)
    sizes, within = members.sum(axis=1), csr_array(tree.subtrees @ members)

    shared = (members @ members.T).tocoo()
    squares = shared.diagonal()
    similarity = shared.data / np.sqrt(squares[shared.row] * squares[shared.col])
    first, second = np.minimum(shared.row, shared.col), np.maximum(shared.row, shared.col)
    rivals = (second >= tree.ends[first]) & (np.minimum(sizes[first], sizes[second]) >= _FEW_DOCUMENTS)
    for pair in sorted(np.flatnonzero(rivals & (similarity > _OVERLAP)), key=similarity.__getitem__):
        warnings[shared.row[pair]] = f"overlaps {tree.paths[shared.col[pair]]}"

    # The share of its seeds that a topic keeps, beside the share that it has of all documents.
    kept, held = row_shares(seeds).multiply(within).sum(axis=1), within.sum(axis=1) / members.shape[1]
    drifted = (sizes >= 4 * _FEW_DOCUMENTS) & (seeds.sum(axis=1) >= _FEW_DOCUMENTS)
    drifted &= (kept < 0.2) | (kept < np.minimum(1.5 * held, 0.6))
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
        for topic in np.flatnonzero(faulty & ~catch_alls(tree)):
            warnings[topic] = warning
    return warnings
