"""The checked documents, and what their labels say of each topic."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic.corpus import Collection
from taxotopic.errors import log
from taxotopic.labels.locating import located
from taxotopic.labels.reading import MEASURING, Labels
from taxotopic.labels.votes import tally
from taxotopic.models.verdicts import rolled_up
from taxotopic.tagging.tree import Tree


@dataclass(frozen=True)
class Checked:
    """`documents` are ascending positions in the corpus. `is_random` marks those that `review` drew.

    `surely` and `perhaps` are documents × topics. A document that only has topics ruled out may have any
    other. To drop it would flatter the model, whose suggestion was probably what the checker ruled out.
    """

    place: str
    documents: np.ndarray
    is_random: np.ndarray
    surely: csr_array
    perhaps: csr_array
    tree: Tree
    skipped: int = 0  # Rows for measuring that have no answer, between others that have.

    @classmethod
    def of(cls, labels: Labels, corpus: Collection, tree: Tree) -> Self:
        labels = located(labels.without_teaching(), corpus)
        drawn = labels.rows.filter(labels.rows["for"] == MEASURING)["row"].unique().to_numpy()
        if skipped := len(drawn) and int(np.ptp(drawn)) + 1 - len(drawn):
            log.warning(f"{labels.place}: {skipped:,} rows were skipped. If they were hard, that is a bias.")
        rows = labels.rows.sort("document", "row")
        votes = tally(replace(labels, rows=rows), rows["document"], tree.taxonomy)
        weights, partial = votes.weights[:, tree.order], np.flatnonzero(~votes.is_complete)
        if len(partial):
            log.warning(
                f"{labels.place}: {len(partial):,} documents only have topics ruled out, which widens every "
                "interval. Give each its topic, or none."
            )
        places, topics = np.nonzero((weights[partial] @ tree.subtrees).toarray() == 0)
        return cls(
            labels.place,
            rows["document"].to_numpy()[votes.firsts],
            rows["for"].eq_missing(MEASURING).to_numpy()[votes.firsts],
            rolled_up((weights > 0).astype(float), tree),
            csr_array((np.ones(len(places)), (partial[places], topics)), weights.shape),
            tree,
            skipped,
        )
