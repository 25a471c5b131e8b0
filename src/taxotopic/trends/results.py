"""The result of tracking, held compactly, and its table with a row for every topic and period."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic.io.keeping import unused_name
from taxotopic.tagging.tree import Tree
from taxotopic.trends.intervals import wilson
from taxotopic.trends.settings import COLUMNS

_ROWS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Trends:
    """The matrices are periods × topics in the tree's order, descendants included, before any window.

    `documents` counts those that `classify` tags, and `popularity` estimates how many there really are.
    `cells` has `period number words rising headlines` for each topic and period with documents.
    The table adds up each period with `window` - 1 earlier ones, or with later ones if `forward`.

    With checked labels, `bounds` has the low and high ends of popularity. Each of `groups` has its value as
    `group`, a series of one, and the signs of its `differences` from the others.
    """

    tree: Tree
    every: str
    periods: pl.Series
    totals: np.ndarray
    partial: np.ndarray
    documents: csr_array
    popularity: csr_array
    cells: pl.DataFrame
    window: int = 1
    forward: bool = False
    bounds: tuple[np.ndarray, np.ndarray] | None = None
    groups: tuple["Trends", ...] = ()
    group: pl.Series | None = None
    differences: csr_array | None = None

    def tables(self) -> Iterator[pl.DataFrame]:
        """The whole table in chunks: by group, by period, and then in the order of the user's taxonomy."""
        step = max(1, _ROWS_AT_ONCE // len(self.tree))
        for curves in self.groups or [self]:
            for first in range(0, len(self.periods), step):
                yield curves._table(np.arange(first, min(first + step, len(self.periods))))

    def _figures(self, windows: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """These windows × topics: the estimated share, and the low and high ends of its 95% interval."""
        totals = (windows @ self.totals)[:, None]
        share = np.minimum((windows @ self.popularity).toarray() / np.maximum(totals, 1), 1)
        if self.bounds is None:
            return share, *wilson(share, totals)
        # The ends of several periods' intervals add up to one that is wider than it need be.
        low, high = (windows @ ends / np.maximum(totals, 1) for ends in self.bounds)
        return share, low, np.where(totals > 0, high, 1)

    def _table(self, chunk: np.ndarray) -> pl.DataFrame:
        taxonomy, numbers, windows = self.tree.taxonomy, self.tree.number_of, self._windows(chunk)
        labels = pl.DataFrame({"topic": taxonomy.ids, "title": taxonomy.titles, "number": numbers})

        def column(grid: np.ndarray) -> np.ndarray:
            return grid[:, numbers].ravel()

        share, low, high = map(column, self._figures(windows))
        if not self.forward:  # Means stay on the scale of one period.
            windows = windows / windows.sum(axis=1)[:, None]
        period, total = chunk.repeat(len(labels)), (windows @ self.totals).repeat(len(labels))
        table = labels[np.tile(np.arange(len(labels)), len(chunk))].with_columns(
            period=self.periods.gather(period),
            popularity=column((windows @ self.popularity).toarray()).round(3),
            share=share.round(6),
            total=total.round(3) if self.window > 1 else total.astype(np.int64),
            low=low.round(6),
            high=high.round(6),
            partial=self.partial[period],
            documents=column(self.documents[chunk].toarray()).astype(np.int64),
        )
        table = table.join(self.cells, ["period", "number"], "left", maintain_order="left").select(COLUMNS)
        if self.group is None or self.differences is None:
            return table
        signs = column(self.differences[chunk].toarray())
        table = table.with_columns(differs=pl.Series(["lower", None, "higher"]).gather(signs + 1))
        name = unused_name(self.group.name, table.columns)
        return table.insert_column(0, self.group.new_from_index(0, len(table)).alias(name))

    def _windows(self, chunk: np.ndarray) -> csr_array:
        """Some periods × all periods, with a one where a period's window holds the other."""
        others = chunk[:, None] + np.arange(min(self.window, len(self.periods))) * (1 if self.forward else -1)
        rows, places = np.nonzero((others >= 0) & (others < len(self.periods)))
        return csr_array(
            (np.ones(len(rows)), (rows, others[rows, places])), shape=(len(chunk), len(self.periods))
        )
