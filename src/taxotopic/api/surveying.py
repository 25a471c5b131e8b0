"""One pass over the documents that serves labels, trends and the report, so each is classified once."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import paced
from taxotopic.api.shaping import with_own_columns
from taxotopic.api.tagging import counted, summarised
from taxotopic.corpus import Collection, Shard, numbered_shards
from taxotopic.counting.census import Census
from taxotopic.counting.sample import Checked
from taxotopic.io import write_table
from taxotopic.models.saving import Handle
from taxotopic.models.verdicts import Verdicts
from taxotopic.reporting.compiling import tagging_findings
from taxotopic.reporting.findings import Findings
from taxotopic.reporting.survey import Survey, survey_shard, with_merits
from taxotopic.trends.results import Trends
from taxotopic.trends.tallying import Plan, Tally
from taxotopic.trends.tracking import Tracker


class _Seen(NamedTuple):
    labels: pl.DataFrame
    counts: Counter[str]
    survey: Survey
    tally: Tally | None


def survey(
    handle: Handle,
    collection: Collection,
    every: str | None,
    seed: int,
    workers: Workers,
    *,
    groups: pl.Series | None = None,
    sample: Checked | None = None,
    labels: Path | None = None,
    kept: pl.Schema | None = None,
) -> tuple[Findings, Trends | None]:
    """What the report shows, and the trends if there is a period. Tags stream into the file `labels`."""
    plan = Plan(every or "year", seed=seed, groups=groups, sample=sample)
    task = partial(_seen, handle, plan, every is not None, kept, len(collection))
    surveys: list[Survey] = []
    with closing(Tracker(handle.fitted, plan, labels and labels.parent)) as tracker:

        def batches() -> Iterator[tuple[pl.DataFrame, Counter[str]]]:
            for seen in workers.map_shards(task, numbered_shards(paced(handle, collection, workers))):
                surveys[:] = [surveys[0] + seen.survey if surveys else seen.survey]
                if seen.tally is not None:
                    tracker.add(seen.tally)
                yield seen.labels, seen.counts

        if labels is not None:
            write_table(summarised(batches(), workers, len(collection)), labels)
        else:
            for _ in workers.progress(batches(), "Reading", len(collection), lambda done: done[1]["read"]):
                pass
        trends = tracker.trends(workers)
    return tagging_findings(handle.fitted, plan, surveys[0], trends), trends


def _seen(
    handle: Handle,
    plan: Plan,
    is_tracked: bool,
    kept: pl.Schema | None,
    size: int,
    numbered: tuple[int, Shard],
) -> _Seen:
    first, shard = numbered
    verdicts = Verdicts(handle.fitted, shard)
    labels, counts = counted(verdicts.labels, shard)
    tags = with_merits(verdicts.tags, handle.fitted.profile["words"])
    found = survey_shard(shard, first, size, plan.groups, tags, verdicts.tagged)
    if plan.sample is not None:
        found = replace(found, census=Census.by_group(verdicts, first, plan.sample.documents, plan.groups))
    tally = plan.tally(verdicts, first) if is_tracked else None
    return _Seen(with_own_columns(labels, shard, kept), counts, found, tally)
