"""Each topic's documents under two models, whose taxonomies may differ."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic.counting.groups import summed
from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy


class Comparison:
    """Its table has the new model's topics, and then those that only the old one has."""

    def __init__(self, old: Tree, new: Tree) -> None:
        before, after = old.taxonomy, new.taxonomy
        places = _places(before, after)
        dropped = np.flatnonzero(places >= len(after)).tolist()
        self._rows = places[old.order], new.order
        self._ids = [*after.ids, *(before.ids[topic] for topic in dropped)]
        self._titles = [*after.titles, *(before.titles[topic] for topic in dropped)]

    def changes(self, old: csr_array, new: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Each topic's documents before, after and in both; then the rows of the documents that changed.

        `old` and `new` are documents × each model's topics, with ancestors.
        """
        before, after = (
            summed(tagged.T, rows, len(self._ids))
            for tagged, rows in zip((old, new), self._rows, strict=True)
        )
        sums = np.array([side.sum(axis=1) for side in (before, after, before * after)], np.int64)
        return sums, np.flatnonzero((before != after).sum(axis=0))

    def table(self, sums: np.ndarray) -> pl.DataFrame:
        before, after, both = np.broadcast_to(sums, (3, len(self._ids)))
        figures = {"before": before, "after": after, "gained": after - both, "lost": before - both}
        return pl.DataFrame({"topic": self._ids, "title": self._titles} | figures)


def _places(old: Taxonomy, new: Taxonomy) -> np.ndarray:
    """The row of each old topic: that of its new self, or one after all the new ones."""
    places = np.full(len(old), -1)
    for names in ((old.ids, new.ids), (old.paths, new.paths), (old.titles, new.titles)):
        free = np.flatnonzero(places < 0), np.setdiff1d(np.arange(len(new)), places)
        sides = [
            pl.DataFrame({"name": pl.Series(own).gather(topics), "topic": topics}).unique("name", keep="none")
            for own, topics in zip(names, free, strict=True)
        ]
        pairs = sides[0].join(sides[1], "name")
        places[pairs["topic"].to_numpy()] = pairs["topic_right"].to_numpy()
    places[places < 0] = len(new) + np.arange((places < 0).sum())
    return places
