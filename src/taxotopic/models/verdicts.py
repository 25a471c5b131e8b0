"""What a model makes of a shard, as matrices of documents × topics. A document may have several tags."""

from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from taxotopic._linalg.sparse import members_of, scale_rows
from taxotopic._runtime.workers import lazy
from taxotopic.corpus import Shard
from taxotopic.models.fitted import Fitted, Judged
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.tree import Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def numbered_tags(labels: pl.DataFrame, tree: Tree) -> pl.DataFrame:
    """The table of `classify` as `row topic score evidence`: the document's row, and a number or -1."""
    topic = pl.col("topic").replace_strict(tree.ids, range(len(tree)), default=-1, return_dtype=pl.Int32)
    return labels.select(pl.col("id").rle_id().alias("row"), topic, "score", "evidence")


def tagged_with(labels: pl.DataFrame, tree: Tree) -> "csr_array":
    """From the table of `classify`: 1 where a document has the topic, or one below it."""
    rows, topics = (column.to_numpy() for column in numbered_tags(labels, tree).select("row", "topic"))
    return documents_under(rows, topics, int(rows[-1]) + 1 if len(rows) else 0, tree)


def documents_under(rows: np.ndarray, topics: np.ndarray, height: int, tree: Tree) -> "csr_array":
    """The same from each tag's row and topic, where -1 is none."""
    return rolled_up(marks(rows, topics, height, tree), tree)


def marks(rows: np.ndarray, topics: np.ndarray, height: int, tree: Tree) -> "csr_array":
    """Documents × topics: 1 for each tag, and nothing for the topics above it."""
    from scipy.sparse import csr_array

    has_tag = topics >= 0
    return csr_array((np.ones(has_tag.sum()), (rows[has_tag], topics[has_tag])), shape=(height, len(tree)))


def rolled_up(matrix: "csr_array", tree: Tree) -> "csr_array":
    """Each topic's value with those below it, up to one."""
    return (matrix @ tree.subtrees.T).minimum(1)


@dataclass(frozen=True)
class Verdicts:
    fitted: Fitted
    shard: Shard

    @lazy
    def labels(self) -> pl.DataFrame:
        """The table of `classify`."""
        return self.fitted.labels(self.shard, self.judged)

    @lazy
    def tags(self) -> pl.DataFrame:
        return numbered_tags(self.labels, self.fitted.tree)

    @lazy
    def own_tags(self) -> "csr_array":
        rows, topics = self.tags["row"].to_numpy(), self.tags["topic"].to_numpy()
        return marks(rows, topics, len(self.shard), self.fitted.tree)

    @lazy
    def tagged(self) -> "csr_array":
        return rolled_up(self.own_tags, self.fitted.tree)

    @lazy
    def chances(self) -> "csr_array":
        """The probability of each topic itself, without those below it."""
        belongs = np.concatenate([posterior.belongs for _, posterior in self.judged])
        return scale_rows(self.chances_if_any, belongs)

    @lazy
    def chances_if_any(self) -> "csr_array":
        """The same, supposing that the document has any of the topics."""
        from scipy.sparse import vstack

        blocks = [
            members_of(posterior.topics, posterior.chances, posterior.chances > 0, len(self.fitted.tree)).T
            for _, posterior in self.judged
        ]
        return vstack(blocks, format="csr").tocsr()

    @property
    def vectors(self) -> np.ndarray:
        return np.concatenate([batch.vectors for batch, _ in self.judged])

    @lazy
    def taught(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """The rows whose texts were examples, each with its topics and votes as `Corrections` has them."""
        if not len(self.fitted.corrections.topics):
            return {}

        def found(batch: Batch, shard: Shard) -> list[tuple[int, tuple[np.ndarray, np.ndarray]]]:
            rows = self.fitted.corrections.find(batch, shard)
            return [(batch.first + row, (topics, votes)) for row, topics, votes in rows]

        return dict(chain.from_iterable(self.fitted.each_block(found, self.shard)))

    @lazy
    def judged(self) -> list[Judged]:
        return list(self.fitted.posteriors(self.shard))
