"""The result of tracking, held compactly, and its table with a row for every topic and period."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic.tagging.tree import Tree

TRENDS = pl.Schema(
    {"period": pl.Date, "topic": pl.String, "title": pl.String, "popularity": pl.Float64, "share": pl.Float64}
    | {"total": pl.Int64, "words": pl.String, "rising": pl.String}
    | {"low": pl.Float64, "high": pl.Float64, "partial": pl.Boolean}
)
_ROWS_AT_ONCE = 500_000
_Z = 1.96  # For a 95% interval.


@dataclass(frozen=True)
class Trends:
    """`popularity` is periods × topics in the tree's order, descendants included, before any window.

    `cells` has `period number words rising headlines` for each topic and period with documents.
    The table adds up each period with `window` - 1 earlier ones, or with later ones if `forward`.
    """

    tree: Tree
    every: str
    periods: pl.Series
    totals: np.ndarray
    partial: np.ndarray
    popularity: csr_array
    cells: pl.DataFrame
    window: int = 1
    forward: bool = False

    def tables(self) -> Iterator[pl.DataFrame]:
        """The whole table in chunks: by period, and within one in the order of the user's taxonomy."""
        step, taxonomy = max(1, _ROWS_AT_ONCE // len(self.tree)), self.tree.taxonomy
        labels = pl.DataFrame(
            {"topic": taxonomy.ids, "title": taxonomy.titles, "number": self.tree.number_of}
        )
        for first in range(0, len(self.periods), step):
            chunk = np.arange(first, min(first + step, len(self.periods)))
            windows = self._windows(chunk)
            found = (windows @ self.popularity).toarray()[:, self.tree.number_of].ravel()
            period = np.repeat(chunk, len(labels))
            total, spans = (
                np.repeat(windows @ values, len(labels))
                for values in (self.totals, np.ones(len(self.totals)))
            )
            share = np.minimum(found / np.maximum(total, 1), 1)
            low, high = _wilson(share, total)
            if self.window > 1 and not self.forward:  # Means stay on the scale of one period.
                found, total = found / spans, total / spans
            table = labels[np.tile(np.arange(len(labels)), len(chunk))].with_columns(
                period=self.periods.gather(period),
                popularity=found.round(3),
                share=share.round(6),
                total=total.round(3) if self.window > 1 else total.astype(np.int64),
                low=low.round(6),
                high=high.round(6),
                partial=self.partial[period],
            )
            words = self.cells.select("period", "number", "words", "rising")
            yield table.join(words, ["period", "number"], "left", maintain_order="left").select(
                TRENDS.names()
            )

    def _windows(self, chunk: np.ndarray) -> csr_array:
        """Some periods × all periods, with a one where a period's window holds the other."""
        others = chunk[:, None] + np.arange(min(self.window, len(self.periods))) * (1 if self.forward else -1)
        rows, places = np.nonzero((others >= 0) & (others < len(self.periods)))
        return csr_array(
            (np.ones(len(rows)), (rows, others[rows, places])), shape=(len(chunk), len(self.periods))
        )


def _wilson(share: np.ndarray, total: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a share of `total` documents. With none it runs from 0 to 1."""
    centre = total * share + _Z**2 / 2
    spread = _Z * np.sqrt(total * share * (1 - share) + _Z**2 / 4)
    return ((centre - spread) / (total + _Z**2)).clip(0, 1), ((centre + spread) / (total + _Z**2)).clip(0, 1)
