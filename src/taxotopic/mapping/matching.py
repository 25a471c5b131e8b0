"""From the likeness of topics to each one's best matches."""

from collections.abc import Sequence

import numpy as np

from taxotopic._runtime.workers import Workers
from taxotopic.mapping import settings
from taxotopic.mapping.agreement import weigh
from taxotopic.mapping.candidates import find_candidates
from taxotopic.mapping.likeness import Likeness
from taxotopic.mapping.names import Name
from taxotopic.mapping.relations import Relations
from taxotopic.mapping.table import Row
from taxotopic.tagging.tree import Tree


def matching_rows(
    trees: Sequence[Tree],
    names: Sequence[list[list[Name]]],
    likeness: Likeness,
    top: int,
    workers: Workers,
) -> list[Row]:
    """In the order of the user's source, which is the first of `trees`."""
    source, target = trees
    candidates = find_candidates(source, target, likeness, workers)
    beliefs = weigh(source, target, candidates)
    relations = Relations(source, names[0], names[1], candidates, beliefs)
    columns = np.argsort(-beliefs.matches, axis=1, kind="stable")[:, :top]
    scores = beliefs.matches * np.clip(candidates.likeness, 0.05, 1) ** settings.CAUTION
    scores = np.minimum.accumulate(np.take_along_axis(scores, columns, axis=1), axis=1)
    rows = []
    for topic in source.number_of.tolist():
        if beliefs.none[topic] > settings.SURE_OF_NONE:
            rows.append(Row(topic, 1, None, None, float(beliefs.none[topic])))
            continue
        for rank, (column, score) in enumerate(zip(columns[topic], scores[topic].tolist(), strict=True), 1):
            rows.append(
                Row(topic, rank, int(candidates.topics[topic, column]), relations.of(topic, column), score)
            )
    return rows
