"""When each topic's main burst started, peaked and declined."""

import numpy as np
import polars as pl

from taxotopic.io.keeping import unused_name

EVENTS = pl.Schema(
    {"topic": pl.String, "title": pl.String, "start": pl.Date, "peak": pl.Date, "decline": pl.Date}
    | {"share": pl.Float64, "usual": pl.Float64, "documents": pl.Int64, "rising": pl.String}
)
_EDGE = 0.15  # A burst lasts while share ≥ usual + this × (peak − usual).
_LEAST_RATIO = 1.5
_LEAST_SURPRISE = 4.0  # A peak's log likelihood ratio must exceed this + ln(periods), which chance gives.


def find_events(table: pl.DataFrame, by: str | None = None) -> pl.DataFrame:
    """One row for each topic of a trends table that has a burst, the most surprising first.

    `share` is the peak's, and `usual` the median period's. `decline` is the first period after the
    burst, or null if it lasts to the end. `documents` counts those tagged in the whole burst, if the table
    has them. Each group of the column `by` has its own bursts.
    """
    groups = [] if by is None else [by]
    found: list[tuple[float, int, tuple[object, ...]]] = []
    table = table.filter(pl.col("total") > 0).sort("period", maintain_order=True)
    for curve in table.partition_by(*groups, "topic"):
        counts, totals = curve["popularity"].to_numpy(), curve["total"].to_numpy()
        shares = counts / totals
        by_share = np.argsort(
            shares
        )  # Each period counts by its documents, so a thin one cannot set the level.
        usual = shares[by_share[np.searchsorted(np.cumsum(totals[by_share]), totals.sum() / 2)]]
        expected = max(usual, counts.sum() / totals.sum() / 2, 1e-9) * totals
        surprises = np.where(
            counts > expected, counts * np.log(counts / expected + 1e-20) - counts + expected, 0
        )
        peak = int(surprises.argmax())
        if surprises[peak] < _LEAST_SURPRISE + np.log(len(curve)) or shares[peak] < _LEAST_RATIO * usual:
            continue
        # One quiet period, such as a weekend, does not end a burst.
        is_low = np.pad(shares < usual + _EDGE * (shares[peak] - usual), 2, constant_values=True)
        lulls = np.flatnonzero(is_low[:-1] & is_low[1:]) - 2
        start, end = int(lulls[lulls < peak].max()) + 2, int(lulls[lulls > peak].min())
        periods = curve["period"]
        row = (
            *(curve[name][0] for name in groups),
            curve["topic"][0],
            curve["title"][0],
            periods[start],
            periods[peak],
            periods[end] if end < len(curve) else None,
            round(shares[peak], 6),
            round(usual, 6),
            round(curve["documents"][start:end].sum()) if "documents" in curve else None,
            curve["rising"][peak],
        )
        found.append((-surprises[start:end].sum(), len(found), row))
    schema = {unused_name(name, EVENTS): table.schema[name] for name in groups} | EVENTS
    return pl.DataFrame([row for *_, row in sorted(found)], schema, orient="row")
