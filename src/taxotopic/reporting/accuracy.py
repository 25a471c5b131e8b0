"""What a checked sample says of the tags."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import bdtr

from taxotopic.counting.intervals import exact_interval
from taxotopic.counting.sample import Checked
from taxotopic.models.verdicts import rolled_up

_BY_CHANCE = 0.025
_OFTEN_WRONG = "often wrong: under half of its tags are right, by the checked sample"


class Rate(NamedTuple):
    right: int
    total: int

    @property
    def interval(self) -> list[float]:
        return list(map(float, exact_interval(self.right, self.total)))


@dataclass(frozen=True)
class Accuracy:
    """Of the `checked` documents, those that `taught` the model are in no figure, since it knows them.
    A sample that `is_reused` measures nothing: if its mistakes were taught, its rest would flatter.

    `exact` counts documents that got just their checked topics, or none for none. `precision` counts tags
    that are a checked topic or above one, and `recall` checked topics that were tagged, or one below them.
    `topics` has each topic's tags, right tags and checked documents, with those of its descendants.
    """

    checked: int
    skipped: int
    taught: int
    is_reused: bool
    exact: Rate
    precision: Rate
    recall: Rate
    topics: np.ndarray

    @classmethod
    def of(cls, sample: Checked, tags: csr_array, is_taught: np.ndarray, is_reused: bool) -> Self:
        """`tags` is the checked documents × topics, without ancestors.

        Where a checker only ruled topics out, a tag that was ruled out is wrong, and any other is unjudged.
        """
        tree, is_fair = sample.tree, ~(is_taught | is_reused)
        tags, truth, perhaps = (rows[is_fair] for rows in (tags, sample.surely, sample.perhaps))
        deepest = truth - truth * (truth @ tree.children.T > 0)
        judged, tagged = tags - tags * perhaps, rolled_up(tags, tree)
        is_complete = perhaps.sum(axis=1) == 0
        is_exact = is_complete & (abs(tags - deepest).sum(axis=1) == 0)
        is_judged = is_complete | (judged.sum(axis=1) > 0)
        topics = [rows.sum(axis=0) for rows in (tagged - tagged * perhaps, tagged * truth, truth)]
        return cls(
            len(is_taught),
            sample.skipped,
            int(is_taught.sum()),
            is_reused,
            Rate(int(is_exact.sum()), int(is_judged.sum())),
            Rate(int((tags * truth).sum()), int(judged.sum())),
            Rate(int((tagged * deepest).sum()), int(deepest.sum())),
            np.column_stack(topics).astype(np.int64),
        )

    def warnings(self, guessed: list[str | None]) -> list[str | None]:
        """The fit's warnings, overruled where the sample shows that most tags are wrong, or are right."""
        total, right = self.topics[:, 0], self.topics[:, 1]
        are_wrong, are_right = (bdtr(count, total, 0.5) < _BY_CHANCE for count in (right, total - right))
        return [
            _OFTEN_WRONG if is_wrong else None if is_right else warning
            for warning, is_wrong, is_right in zip(guessed, are_wrong, are_right, strict=True)
        ]
