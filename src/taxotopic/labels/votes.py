"""Adding up the labels of each document, and settling those that disagree."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from taxotopic.errors import log
from taxotopic.labels.cells import NONE, Label
from taxotopic.labels.reading import Labels
from taxotopic.taxonomies import Taxonomy

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SHOWN = 3


class Votes(NamedTuple):
    """`weights` is documents × topics: how many rows give a topic, or minus how many rule it out.

    `firsts` has the place of each document's first label in `Labels.rows`.
    """

    firsts: np.ndarray
    weights: "csr_array"
    is_none: np.ndarray

    @property
    def is_complete(self) -> np.ndarray:
        """Whether all of a document's topics are known, which exclusions alone do not tell."""
        return self.is_none | ((self.weights > 0).sum(axis=1) > 0)


def tally(labels: Labels, documents: Iterable[Hashable], taxonomy: Taxonomy) -> Votes:
    """`documents` says which one each row is about. The result has them in the order of their first rows."""
    from scipy.sparse import csr_array

    places: dict[Hashable, list[int]] = {}
    for place, document in enumerate(documents):
        places.setdefault(document, []).append(place)
    given = list(map(Label, labels.rows["topic"], labels.rows["is_ruled_out"]))
    rows = labels.rows["row"].to_list()
    entries, is_none, disputes = [], np.zeros(len(places), bool), []
    for number, own in enumerate(places.values()):
        counts = Counter(given[place] for place in own)
        kept = _settled(counts, taxonomy) if len(counts) > 1 else counts
        is_none[number] = Label(NONE) in kept
        entries += [
            (-count if is_ruled_out else count, number, topic)
            for (topic, is_ruled_out), count in kept.items()
            if topic != NONE
        ]
        # Topics in a row each are one answer, unless some are given more often than others.
        if len(kept) < len(counts) or len({n for label, n in kept.items() if not label.is_ruled_out}) > 1:
            disputes.append(list(dict.fromkeys(rows[place] for place in own)))
    if disputes:
        shown = "; ".join(", ".join(map(labels.row_name, each[:6])) for each in disputes[:_SHOWN])
        log.warning(
            f"{labels.place}: the labels of {len(disputes):,} document{'s' * (len(disputes) > 1)} disagree "
            f"({shown}{'; …' * (len(disputes) > _SHOWN)}). The label with the most rows wins."
        )
    weights, numbers, topics = np.array(entries, np.int32).reshape(-1, 3).T
    matrix = csr_array((weights.astype(np.float32), (numbers, topics)), shape=(len(places), len(taxonomy)))
    return Votes(np.array([own[0] for own in places.values()], np.int64), matrix, is_none)


def _settled(counts: Counter[Label], taxonomy: Taxonomy) -> dict[Label, int]:
    """Those that no stronger label contradicts. In a tie, an exclusion beats a topic, which beats none."""

    def contradict(one: Label, other: Label) -> bool:
        if one.is_ruled_out == other.is_ruled_out:
            return NONE in (one.topic, other.topic)
        excluded, topic = (one.topic, other.topic) if one.is_ruled_out else (other.topic, one.topic)
        return excluded <= topic < taxonomy.ends[excluded]

    kept: dict[Label, int] = {}
    for label in sorted(
        counts, key=lambda label: (-counts[label], not label.is_ruled_out, label.topic == NONE)
    ):
        if not any(contradict(label, other) for other in kept):
            kept[label] = counts[label]
    return kept
