"""The taxonomy as arrays, in an order that does not depend on how its file was sorted."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from taxotopic.taxonomies import Taxonomy

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Value = TypeVar("Value")


class Tree:
    """Topics are numbered depth first with siblings by title.

    `order` has their places in the user's `taxonomy`.

    Scorers have a column for each topic's own documents, then one for each parent's subtree.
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
        self.ids, self.titles, self.descriptions, self.paths = map(
            self.in_order, (taxonomy.ids, taxonomy.titles, taxonomy.descriptions, taxonomy.paths)
        )
        # The column that stands for each topic with all that is below it.
        inner = len(keys) + np.cumsum(~self.is_leaf) - 1
        self.subtree_columns = np.where(self.is_leaf, np.arange(len(keys)), inner).astype(np.int32)

    def __len__(self) -> int:
        return len(self.order)

    def in_order(self, field: Sequence[Value]) -> list[Value]:
        """One of the taxonomy's fields, by this tree's numbers."""
        return [field[topic] for topic in self.order.tolist()]

    def sums(self, topics: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Each topic's total of the `amounts` that stand beside it in `topics`, where -1 is no topic."""
        return np.bincount(topics.ravel() + 1, amounts.ravel(), len(self) + 1)[1:]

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
    def ancestry(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The topics with children, and their parents. Then for each topic the lowest subtree that speaks
        for it, and one over the number of those. No topic is written as the number of topics.
        """
        inner, none = np.flatnonzero(~self.is_leaf), len(self)
        parents = np.where(self.parents < 0, none, self.parents)
        contexts = np.where((self.parents < 0) & ~self.is_leaf, np.arange(none), parents)
        shares = (1 / np.maximum(self.depths - 1, 1)).astype(np.float32)
        return inner.astype(np.int32), parents[inner].astype(np.int32), contexts.astype(np.int32), shares

    @cached_property
    def with_ancestors(self) -> "csr_array":
        """Topics × columns: each topic's own column, and its share of those that speak for it."""
        from scipy.sparse import csr_array

        _, _, contexts, shares = self.ancestry
        spoken_for = np.flatnonzero(contexts < len(self))
        place, level = np.nonzero(self.lineages[contexts[spoken_for]] >= 0)
        topics, own = spoken_for[place], np.arange(len(self))
        columns = self.subtree_columns[self.lineages[contexts[topics], level]]
        entries = np.append(shares[topics], np.ones(len(self), np.float32))
        return csr_array(
            (entries, (np.append(topics, own), np.append(columns, own))), shape=(len(self), self.column_count)
        )

    def with_subtrees(self, members: "csr_array") -> "csr_array":
        """From topics × documents to columns × documents."""
        from scipy.sparse import vstack

        return vstack([members, self.subtrees[~self.is_leaf] @ members], format="csr")

    def column_weights(self, own: float, ancestors: float) -> np.ndarray:
        """A scorer's weight for each column. A leaf at the top level stands in for its missing ancestors."""
        weights = np.full(self.column_count, ancestors, np.float32)
        weights[: len(self)] = own + ancestors * (self.is_leaf & (self.parents < 0))
        return weights
