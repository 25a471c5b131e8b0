"""When each topic's main burst started, peaked and declined."""

from typing import NamedTuple

import numpy as np
import polars as pl

from taxotopic.io.keeping import unused_name
from taxotopic.trends.intervals import wilson

EVENTS = pl.Schema(
    {"topic": pl.String, "title": pl.String, "start": pl.Date, "peak": pl.Date, "decline": pl.Date}
    | {"share": pl.Float64, "usual": pl.Float64, "documents": pl.Int64, "rising": pl.String}
)
_EDGE = 0.15  # A burst lasts while share ≥ usual + this × (peak − usual).
_LEAST_RATIO = 1.5
_ROUNDING = 0.02  # What a spreadsheet may have added to the width of an interval.
_LEAST_SURPRISE = 4.0  # A peak's log likelihood ratio must exceed this + ln(periods), which chance gives.


class Burst(NamedTuple):
    """`start`, `peak` and `last` are positions of periods. `surprise` is a log likelihood ratio."""

    start: int
    peak: int
    last: int
    share: float
    usual: float
    surprise: float

    @property
    def rise(self) -> float:
        return self.share - self.usual


def main_burst(counts: np.ndarray, totals: np.ndarray) -> Burst | None:
    """Of one topic's `counts` in periods of `totals` documents. Empty periods are passed over."""
    periods = np.flatnonzero(totals > 0)
    counts, totals = counts[periods], totals[periods]
    shares = counts / totals
    # Each period counts by its documents, so a thin one cannot set the level.
    by_share = np.argsort(shares)
    usual = shares[by_share[np.searchsorted(np.cumsum(totals[by_share]), totals.sum() / 2)]]
    expected = max(usual, counts.sum() / totals.sum() / 2, 1e-9) * totals
    surprises = np.where(counts > expected, counts * np.log(counts / expected + 1e-20) - counts + expected, 0)
    peak = int(surprises.argmax())
    if surprises[peak] < _LEAST_SURPRISE + np.log(len(periods)) or shares[peak] < _LEAST_RATIO * usual:
        return None
    # One quiet period, such as a weekend, does not end a burst.
    is_low = np.pad(shares < usual + _EDGE * (shares[peak] - usual), 2, constant_values=True)
    lulls = np.flatnonzero(is_low[:-1] & is_low[1:]) - 2
    start, end = lulls[lulls < peak].max() + 2, lulls[lulls > peak].min()
    first, top, last = periods[[start, peak, end - 1]].tolist()
    return Burst(first, top, last, round(shares[peak], 6), round(usual, 6), surprises[start:end].sum())


def find_events(table: pl.DataFrame, by: str | None = None) -> pl.DataFrame:
    """One row for each topic of a trends table that has a burst, the most surprising first.

    `share` is the peak's, and `usual` the median period's. `decline` is the first period after the
    burst, or null if it lasts to the end. `documents` counts those tagged in the whole burst, if the table
    has them. Each group of the column `by` has its own bursts. A corrected curve wobbles with its few checked
    documents, so in such a table the bursts are those of the tags.
    """
    groups = [] if by is None else [by]
    found: list[tuple[float, int, tuple[object, ...]]] = []
    table = table.filter(pl.col("total") > 0).sort("period", maintain_order=True)
    size = "documents" if _is_corrected(table) else "popularity"
    for curve in table.partition_by(*groups, "topic"):
        if (burst := main_burst(curve[size].to_numpy(), curve["total"].to_numpy())) is None:
            continue
        periods, start, peak, end = curve["period"], burst.start, burst.peak, burst.last + 1
        row = (
            *(curve[name][0] for name in groups),
            curve["topic"][0],
            curve["title"][0],
            periods[start],
            periods[peak],
            periods[end] if end < len(curve) else None,
            burst.share,
            burst.usual,
            round(curve["documents"][start:end].sum()) if "documents" in curve else None,
            curve["rising"][peak],
        )
        found.append((-burst.surprise, len(found), row))
    schema = {unused_name(name, EVENTS): table.schema[name] for name in groups} | EVENTS
    return pl.DataFrame([row for *_, row in sorted(found)], schema, orient="row")


def _is_corrected(table: pl.DataFrame) -> bool:
    """Only a checked sample gives intervals that are wider than Wilson's."""
    if not {"documents", "low", "high"} <= set(table.columns):
        return False
    low, high = wilson(
        (table["popularity"] / table["total"]).clip(0, 1).to_numpy(), table["total"].to_numpy()
    )
    return bool(((table["high"] - table["low"]).to_numpy() > high - low + _ROUNDING).any())
