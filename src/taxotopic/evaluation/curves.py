"""Found and gold trends, as curves over the same periods."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from taxotopic.errors import InputError
from taxotopic.evaluation.inputs import check_filled
from taxotopic.io.dates import DateColumn
from taxotopic.trends.calendar import PERIODS


def read_periods(rows: pl.DataFrame, date_format: str | None) -> pl.DataFrame:
    """With `period` as a date. Only a document may lack one."""
    reader = DateColumn(date_format)
    rows = rows.with_columns(period=reader.read(rows["period"]).dt.date())
    if "popularity" in rows or "share" in rows:
        check_filled(rows, "period")
    reader.report()
    return rows.drop_nulls("period")


def period_length(periods: pl.Series) -> str:
    """The longest that fits, from a year down to a day, in Polars' notation."""
    if periods.n_unique() < 2:
        raise InputError("there are fewer than two periods, so there is no trend. Track by a shorter period.")
    return next(
        length for length in reversed(PERIODS.values()) if (periods.dt.truncate(length) == periods).all()
    )


def paired_curves(found: pl.DataFrame, gold: pl.DataFrame, length: str) -> Iterator[tuple[int, np.ndarray]]:
    """Each gold topic with its found and gold curves, from rows of `period`, `topic` and `popularity`.

    The periods are those from the first found to the last, and any others that the gold has.
    """
    gold = gold.with_columns(pl.col("period").dt.truncate(length))
    periods = found.select(pl.date_range(pl.col("period").min(), pl.col("period").max(), length)).to_series()
    if not gold["period"].is_in(periods.implode()).any():
        raise InputError(
            "it shares no period with the results. Check that both are about the same documents."
        )
    periods = pl.concat([periods, gold["period"]]).unique().sort()
    sides = [side.partition_by("topic", as_dict=True) for side in (found, gold)]
    for key in sorted(sides[1]):
        curves = np.zeros((2, len(periods)))
        for curve, side in zip(curves, sides, strict=True):
            if key in side:
                np.add.at(
                    curve,
                    periods.search_sorted(side[key]["period"]).to_numpy(),
                    side[key]["popularity"].to_numpy(),
                )
        if curves[1].any():
            yield key[0], curves
