"""One pass over the documents that serves labels, trends and the report, so each is classified once."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import paced
from taxotopic.api.shaping import with_own_columns
from taxotopic.api.tagging import counted, summarised
from taxotopic.corpus import Collection, Shard
from taxotopic.io import write_table
from taxotopic.models.saving import Handle
from taxotopic.reporting.findings import Findings
from taxotopic.reporting.survey import Survey, survey_tags, tagging_findings
from taxotopic.trends.candidates import likely_candidates
from taxotopic.trends.refitting import Refitter
from taxotopic.trends.results import Trends
from taxotopic.trends.tracking import Tracker


class _Seen(NamedTuple):
    labels: pl.DataFrame
    survey: Survey
    counts: Counter[str]
    candidates: pl.DataFrame | None


def survey(
    handle: Handle,
    collection: Collection,
    every: str | None,
    seed: int,
    workers: Workers,
    labels: Path | None = None,
    kept: pl.Schema | None = None,
) -> tuple[Findings, Trends | None]:
    """What the report shows, and the trends if there is a period. Tags stream into the file `labels`."""
    surveys: list[Survey] = []
    near = None if labels is None else labels.parent
    with closing(Tracker(Refitter(handle.fitted, seed), near)) as tracker:

        def batches() -> Iterator[tuple[pl.DataFrame, Counter[str]]]:
            for seen in workers.map_shards(
                partial(_see, handle, every, kept), paced(handle, collection, workers)
            ):
                surveys[:] = [surveys[0] + seen.survey if surveys else seen.survey]
                tracker.add(seen.candidates)
                yield seen.labels, seen.counts

        if labels is not None:
            write_table(summarised(batches(), workers, len(collection)), labels)
        else:
            for _ in workers.progress(batches(), "Reading", len(collection), lambda done: len(done[0])):
                pass
        trends = tracker.trends(every, workers) if every else None
    return tagging_findings(handle.fitted, surveys[0], trends, workers), trends


def _see(handle: Handle, every: str | None, kept: pl.Schema | None, shard: Shard) -> _Seen:
    judged = list(handle.fitted.posteriors(shard))
    labels, counts = counted(handle.fitted.labels(shard, judged), shard)
    found = likely_candidates(shard, judged, every, handle.fitted.multi) if every else None
    return _Seen(
        with_own_columns(labels, shard, kept), survey_tags(handle.fitted, shard, labels), counts, found
    )
