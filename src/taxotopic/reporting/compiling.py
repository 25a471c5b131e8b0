"""From a whole corpus's survey to the findings of a report."""

from dataclasses import replace

import numpy as np
import polars as pl

from taxotopic.corpus import Shard
from taxotopic.counting.shares import checked_shares, is_reused
from taxotopic.io.columns import KEPT, as_plain_text
from taxotopic.models.faults import BARELY_COVERED, FEW_DOCUMENTS, NO_SUPPORT
from taxotopic.models.fitted import Fitted
from taxotopic.models.themes import find_themes
from taxotopic.reporting.accuracy import Accuracy
from taxotopic.reporting.findings import Findings, Group
from taxotopic.reporting.settings import PAGE
from taxotopic.reporting.survey import Survey
from taxotopic.reporting.timeline import Timeline
from taxotopic.text import Analyser
from taxotopic.trends.differences import differences
from taxotopic.trends.results import Trends
from taxotopic.trends.tallying import Plan

_LITTLE_LEARNT = "little learnt: the model was fitted on few documents about it"


def compile_findings(
    analyser: Analyser,
    topics: pl.DataFrame,
    survey: Survey,
    column: pl.Series | None,
    timelines: list[Timeline],
    shares: list[np.ndarray],
) -> Findings:
    """`column` has the groups' values. The lists, unless empty, are for all documents and then each group."""
    # With all documents in one period there is no trend.
    timelines = timelines if timelines and np.count_nonzero(timelines[0].totals) > 1 else []
    sizes = survey.sizes.astype(np.int64)
    whole = Group(
        None,
        int(survey.totals.sum()),
        int(survey.untagged.sum()),
        sizes.sum(axis=0),
        shares[0] if shares else None,
        timeline=timelines[0] if timelines else None,
    )
    found = Findings(False, analyser, topics, survey.typical, survey.listing, survey.days, whole)
    if column is None:
        return found
    values, rows = as_plain_text(column).to_list(), [sizes[[number]] for number in range(len(column))]
    signs = differences(rows, list(survey.totals[:, None]))
    groups = [
        Group(
            values[number],
            int(survey.totals[number]),
            int(survey.untagged[number]),
            rows[number].toarray()[0],
            shares[1 + number] if shares else None,
            signs[number].toarray()[0],
            timelines[1 + number] if timelines else None,
        )
        for number in np.argsort(-survey.totals, kind="stable")[: PAGE.most_groups].tolist()
    ]
    return replace(found, groups=groups, by=column.name.removeprefix(KEPT), values=values)


def tagging_findings(fitted: Fitted, plan: Plan, survey: Survey, trends: Trends | None) -> Findings:
    tree = fitted.tree
    shares, accuracy = [], None
    if (census := survey.census) is not None and plan.sample is not None:
        whole = census.regrouped(np.zeros_like(census.sizes), 1)
        shares = list(map(np.stack, checked_shares(whole, plan.sample)))
        if plan.groups is not None:
            shares += map(np.stack, checked_shares(census, plan.sample, quiet=True))
        accuracy = Accuracy.of(
            plan.sample, census.tags, census.checked["is_taught"].to_numpy(), is_reused(census)
        )
    # These documents may be far more than the fit's, and the page must not call a hundred of them few.
    warnings = [
        _LITTLE_LEARNT if size >= FEW_DOCUMENTS and warning in (BARELY_COVERED, NO_SUPPORT) else warning
        for warning, size in zip(fitted.profile["warnings"], survey.sizes.sum(axis=0), strict=True)
    ]
    topics = pl.DataFrame(
        {
            "topic": tree.ids,
            "title": tree.titles,
            "parent": tree.parents,
            "description": tree.descriptions,
            "words": pl.Series(fitted.profile["words"], dtype=pl.List(pl.String)),
            "warning": pl.Series(accuracy.warnings(warnings) if accuracy else warnings, dtype=pl.String),
        }
    )
    timelines = [] if trends is None else [Timeline.of(curves) for curves in (trends, *trends.groups)]
    found = compile_findings(fitted.analyser, topics, survey, plan.groups, timelines, shares)
    sample, worded = Shard(survey.untagged_sample, fitted.analyser), found.whole.untagged - survey.empty
    themes = find_themes(sample, np.arange(len(sample)), worded) if len(sample) else []
    return replace(found, has_taxonomy=True, multi=fitted.multi, themes=themes, accuracy=accuracy)
