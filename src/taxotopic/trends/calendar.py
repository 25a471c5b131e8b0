"""Calendar periods: weeks start on Monday, and every period is named by its first day."""

from datetime import date, datetime, time, timedelta

import numpy as np
import polars as pl

from taxotopic.errors import InputError, log
from taxotopic.trends.settings import TRACKING

PERIODS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
_WILD_DAYS = 3650


def period_of(dates: pl.Series, every: str) -> pl.Series:
    return dates.cast(pl.Date).dt.truncate(PERIODS[every]).rename("period")


def choose_period(first: date, last: date) -> str:
    """The period that gives a readable chart of this span."""
    days = (last - first).days
    return "day" if days <= 120 else "week" if days <= 3 * 365 else "month"


def without_wild(counts: pl.DataFrame) -> pl.DataFrame:
    """Drop stray dates, such as the year 1 or 9999, from sorted rows of `period` and `total`.

    They are the small groups at either end that lie decades from the rest, and far beyond its own span.
    """
    days, totals = counts["period"].cast(pl.Int64).to_numpy(), counts["total"].to_numpy()
    cumulative = np.cumsum(totals) / totals.sum()
    lower, upper = np.searchsorted(cumulative, [0.26, 0.74])
    gaps = np.flatnonzero(np.diff(days) > max(_WILD_DAYS, 5 * (days[upper] - days[lower])))
    first, last = gaps[gaps < lower].max(initial=-1) + 1, gaps[gaps >= upper].min(initial=len(days) - 1) + 1
    if first or last < len(days):
        stray = counts["period"].cast(pl.String)[0 if first else -1]
        log.warning(
            f"{totals.sum() - totals[first:last].sum():,} documents have dates far from all the others, "
            f"such as {stray}. They are left out of the trends."
        )
    return counts[int(first) : int(last)]


def all_periods(first: date, last: date, every: str) -> pl.Series:
    periods = pl.date_range(first, last, PERIODS[every], eager=True).rename("period")
    if len(periods) > TRACKING.most_periods:
        raise InputError(
            f"The dates run from {first} to {last}, which is {len(periods):,} {every}s; the limit is "
            f"{TRACKING.most_periods:,} periods. Choose a longer --every, or check the dates."
        )
    return periods


def places_in(periods: pl.Series, wanted: pl.Series) -> np.ndarray:
    """The position among `periods` of each wanted one, or -1."""
    return wanted.replace_strict(periods, np.arange(len(periods)), default=-1).to_numpy().astype(np.int64)


def partial_periods(periods: pl.Series, earliest: datetime, latest: datetime, every: str) -> np.ndarray:
    """Marks the first and the last period if the documents cover only part of them."""
    has_times = earliest.time() != time() or latest.time() != time()
    slack = timedelta(hours=3) if every == "day" and has_times else timedelta(days=1)
    # Python's dates end with the year 9999, so the last period's end stays in Polars.
    start, length = periods[0], (periods[-1:].dt.offset_by(PERIODS[every]) - periods[-1:])[0]
    partial = np.zeros(len(periods), bool)
    partial[0] = earliest - datetime.combine(start, time()) >= slack
    partial[-1] |= length - (latest - datetime.combine(periods[-1], time())) > slack
    return partial
