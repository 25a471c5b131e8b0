"""The topics of one taxonomy that could be merged."""

import numpy as np

from taxotopic._linalg.topk import best_in_grid
from taxotopic._runtime.workers import Workers
from taxotopic.mapping import settings
from taxotopic.mapping.documents import Usage
from taxotopic.mapping.likeness import Likeness
from taxotopic.mapping.names import Name
from taxotopic.mapping.table import Row
from taxotopic.tagging.tree import Tree

_BLOCK = 256


def merging_rows(
    tree: Tree, names: list[list[Name]], likeness: Likeness, usage: Usage, top: int, workers: Workers
) -> list[Row]:
    """The most alike first. A topic is never paired with one above or below it, as those should be alike."""

    def best(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        topics, others = np.arange(first, last), np.arange(len(tree))
        # Either is enough: a tagger may give all the documents of two like titles to one of them.
        titles = np.clip((likeness.rows(topics) - settings.SIBLINGS) / (1 - settings.SIBLINGS), 0, 1)
        scores = 1 - (1 - titles) * (1 - usage.rows(topics))
        scores[(topics[:, None] < tree.ends) & (others < tree.ends[topics, None])] = 0
        return best_in_grid(np.array(scores, np.float32, order="C"), top)

    matches, scores = map(np.concatenate, zip(*workers.map_blocks(best, len(tree), _BLOCK), strict=True))
    rows, lone = [], []
    for topic in np.argsort(-scores[:, 0].round(4), kind="stable").tolist():
        found = [
            Row(topic, rank, match, "exact" if names[topic][0] == names[match][0] else "close", score)
            for rank, (match, score) in enumerate(
                zip(matches[topic].tolist(), scores[topic].tolist(), strict=True), 1
            )
            if score >= settings.MERGEABLE
        ]
        rows += found
        lone += [] if found else [Row(topic, 1, None, None, None)]
    return rows + lone
