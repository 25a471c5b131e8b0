"""The period, groups and checked sample of a report or chart."""

from __future__ import annotations

import math
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import polars as pl

from taxotopic.io import Reading
from taxotopic.trends.calendar import PERIODS, choose_period, period_of

# Whatever loads Numba is imported where it is used, since a chart of a table runs no kernel.
if TYPE_CHECKING:
    from taxotopic.api.corpora import ReadingOptions
    from taxotopic.corpus import Collection
    from taxotopic.tagging.tree import Tree
    from taxotopic.trends.tallying import Plan

_STRAY = timedelta(days=3650)  # A date this far from the median has no say in the length of a period.
_LEAST_CHECKS, _LEAST_PERIODS = 30, 3  # Checked documents in a usual period, and periods in a chart.


def plan_for(
    collection: Collection,
    tree: Tree,
    every: str | None,
    by: str | None,
    checked: Any,
    reading: ReadingOptions,
) -> tuple[str | None, Plan]:
    """The period that was asked for or else suits the dates, or None if there are none; and the plan."""
    from taxotopic.labels.reading import read_checked
    from taxotopic.reporting.survey import count_days
    from taxotopic.trends.tallying import Plan

    labels = read_checked(checked, Reading(**reading), tree.taxonomy)
    plan = Plan("year").over(collection, tree, by, labels)
    if (days := count_days(collection)).is_empty():
        return None, plan
    every = every or _suited_period(days, math.inf if plan.sample is None else len(plan.sample.documents))
    return every, replace(plan, every=every)


def _suited_period(days: pl.DataFrame, checks: float) -> str:
    """A period's interval rests on its own checked documents, so with few of those it is longer."""
    running = days["total"].cum_sum().to_numpy()
    median = days["period"][int(running.searchsorted(running[-1] / 2))]
    near = days["period"].filter((days["period"] - median).abs() <= _STRAY)
    every, lengths = choose_period(near[0], near[-1]), list(PERIODS)
    for longer in lengths[lengths.index(every) + 1 :]:
        has_enough = checks >= _LEAST_CHECKS * period_of(near, every).n_unique()
        if has_enough or period_of(near, longer).n_unique() < _LEAST_PERIODS:
            break
        every = longer
    return every
