"""The taxonomy as arrays, in an order that does not depend on how its file was sorted."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from taxotopic.taxonomies import Taxonomy

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Tree:
    """Topics are numbered depth first with siblings by title.

    `order` has their places in the user's `taxonomy`.

    A classifier has a column for each topic's own documents, then one for each parent's subtree.
    """

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        keys: list[tuple[tuple[str, str, str], ...]] = []
        for parent, *key in zip(
            taxonomy.parents, taxonomy.titles, taxonomy.descriptions, taxonomy.ids, strict=True
        ):
            keys.append((*(keys[parent] if parent >= 0 else ()), (key[0], key[1], key[2])))
        self.order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int32)
        self.number_of = np.argsort(self.order).astype(np.int32)
        self.parents = np.append(self.number_of, np.int32(-1))[np.array(taxonomy.parents)[self.order]]
        sizes = np.array(taxonomy.ends) - np.arange(len(keys))
        self.ends = (np.arange(len(keys)) + sizes[self.order]).astype(np.int32)
        self.is_leaf = sizes[self.order] == 1
        self.column_count = 2 * len(keys) - int(self.is_leaf.sum())
        self.depths = np.array(taxonomy.depths, np.int32)[self.order]
        self.ids, self.titles, self.descriptions, self.paths = (
            [strings[topic] for topic in self.order.tolist()]
            for strings in (taxonomy.ids, taxonomy.titles, taxonomy.descriptions, taxonomy.paths)
        )

    def __len__(self) -> int:
        return len(self.order)

    def sums(self, topics: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Each topic's total of the `amounts` that stand beside it in `topics`, where -1 is no topic."""
        return np.bincount(topics.ravel() + 1, amounts.ravel(), len(self) + 1)[1:]

    @cached_property
    def wider_parents(self) -> np.ndarray:
        """The parents, or the grandparent where a title holds its parent's, as "by-election" does."""
        words = [set(re.findall(r"\w+", title.casefold())) for title in self.titles]
        holds = [
            parent >= 0 and words[parent] <= own for parent, own in zip(self.parents, words, strict=True)
        ]
        return np.where(holds, self.parents[self.parents], self.parents)

    @cached_property
    def lineages(self) -> np.ndarray:
        """Topics × levels: each topic's ancestors from the top down, then itself, then -1."""
        lineages = np.full((len(self), int(self.depths.max())), -1, np.int32)
        for level in range(lineages.shape[1]):
            topics = np.flatnonzero(self.depths == level + 1)
            lineages[topics, :level] = lineages[self.parents[topics], :level]
            lineages[topics, level] = topics
        return lineages

    @cached_property
    def subtrees(self) -> "csr_array":
        """Topics × topics, with a one where the row's subtree holds the column."""
        from scipy.sparse import csr_array

        topics, levels = np.nonzero(self.lineages >= 0)
        ones = np.ones(len(topics), np.float32)
        return csr_array((ones, (self.lineages[topics, levels], topics)), shape=(len(self), len(self)))

    @cached_property
    def children(self) -> "csr_array":
        """Topics × topics, with a one where the row is the column's parent."""
        from scipy.sparse import csr_array

        topics = np.flatnonzero(self.parents >= 0)
        ones = np.ones(len(topics), np.float32)
        return csr_array((ones, (self.parents[topics], topics)), shape=(len(self), len(self)))

    @cached_property
    def contexts(self) -> tuple[np.ndarray, np.ndarray]:
        """Topics × levels: the columns of each topic's ancestors' subtrees, and their even shares.

        A topic at the top level has its own subtree as its context.
        """
        subtree_column = np.where(
            self.is_leaf, np.arange(len(self)), len(self) + np.cumsum(~self.is_leaf) - 1
        )
        counts = np.maximum(self.depths - 1, 1)[:, None]
        is_context = np.arange(counts.max()) < counts
        columns = subtree_column[self.lineages[:, : counts.max()]] * is_context
        return columns.astype(np.uint32), (is_context / counts).astype(np.float32)
