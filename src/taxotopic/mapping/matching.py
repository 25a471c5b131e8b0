"""From the likeness of topics to each one's best matches."""

from collections.abc import Sequence

import numpy as np

from taxotopic._runtime.workers import Workers
from taxotopic.mapping import settings
from taxotopic.mapping.agreement import weigh
from taxotopic.mapping.candidates import find_candidates
from taxotopic.mapping.documents import Usage
from taxotopic.mapping.likeness import Likeness
from taxotopic.mapping.names import Name
from taxotopic.mapping.relations import Relations
from taxotopic.mapping.table import Row
from taxotopic.tagging.tree import Tree


def matching_rows(
    trees: Sequence[Tree],
    names: Sequence[list[list[Name]]],
    likeness: Likeness,
    usage: Usage | None,
    top: int,
    workers: Workers,
) -> list[Row]:
    """In the order of the user's source, which is the first of `trees`."""

    def likeness_rows(topics: np.ndarray) -> np.ndarray:
        alike = likeness.rows(topics)
        return alike if usage is None else alike + settings.DOCUMENTS * usage.rows(topics) * (1 - alike)

    source, target = trees
    candidates = find_candidates(source, target, likeness_rows, workers)
    beliefs = weigh(source, target, candidates)
    relations = Relations(source, names[0], names[1], candidates, beliefs, usage)
    rows = []
    for topic in source.number_of.tolist():
        if beliefs.none[topic] > settings.SURE_OF_NONE:
            rows.append(Row(topic, 1, None, None, float(beliefs.none[topic])))
            continue
        for rank, column in enumerate(np.argsort(-beliefs.matches[topic], kind="stable")[:top].tolist(), 1):
            match, score = int(candidates.topics[topic, column]), float(beliefs.matches[topic, column])
            rows.append(Row(topic, rank, match, relations.of(topic, column), score))
    return rows
