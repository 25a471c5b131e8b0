"""The data that the page's script reads, cut to the page's bounds. What matters least goes first."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csc_array

from taxotopic.io.keeping import unused_name
from taxotopic.reporting.excerpts import excerpts_of
from taxotopic.reporting.findings import Findings, Group
from taxotopic.reporting.settings import PAGE
from taxotopic.reporting.survey import turns_of
from taxotopic.reporting.timeline import Timeline
from taxotopic.trends.events import Burst
from taxotopic.trends.settings import COLUMNS

# Bytes at most, beside the texts: of a period's words, of a listed document, and of one of its tags.
_CELL, _DOCUMENT, _TAG = 25, 24, 18
# Those of the downloads, from which the column of groups must differ.
_COLUMNS = (*COLUMNS, "path", "warning", "id", "date", "headline", "score")


def encode(value: Any) -> str:
    """JSON that is safe inside a script element, which only a `<` can end."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def size_of(value: Any) -> int:
    return len(encode(value).encode())


def pack_topics(findings: Findings) -> dict[str, Any]:
    topics, largest_first = findings.topics, np.argsort(-findings.sizes, kind="stable")
    # Every topic gets its first word before any gets its second.
    words = topics["words"].gather(largest_first).to_frame().with_columns(number=largest_first)
    words = words.explode("words").drop_nulls().with_columns(rank=pl.int_range(pl.len()).over("number"))
    words = words.sort("rank", maintain_order=True)
    kept = words.filter((_bytes("words") + 3).cum_sum() <= PAGE.word_bytes)
    warnings = topics["warning"].drop_nulls().unique(maintain_order=True).to_list()
    numbers = {warning: number for number, warning in enumerate(warnings)}
    descriptions, accuracy = topics["description"].gather(largest_first), findings.accuracy
    return {
        "ids": topics["topic"].to_list(),
        "titles": topics["title"].to_list(),
        "parents": findings.parents,
        "warnings": warnings,
        "warningOf": [numbers.get(warning, -1) for warning in topics["warning"]],
        "words": _by_topic(len(topics), kept["number"], kept["words"]),
        "descriptions": _by_topic(len(topics), largest_first, _within(descriptions, PAGE.description_bytes)),
        "typical": _typical(findings),
        "checks": accuracy and ([] if accuracy.is_reused else accuracy.topics.tolist()),
    }


def fitting(findings: Findings) -> Findings:
    """With the groups that fit the page, and the most detailed readable curves that do."""
    fit = len(_within(map(_figures, findings.groups), PAGE.group_bytes))
    groups = [findings.whole, *findings.groups[: max(fit, PAGE.least_groups)]]
    if (tracked := findings.whole.timeline) is not None:
        for scale in (tracked, *(scale for scale in tracked.longer if len(scale) <= len(tracked.readable))):
            summed = [
                replace(group, timeline=group.timeline.by(scale.every)) for group in groups if group.timeline
            ]
            fit = len(_within(map(_curves, summed), PAGE.curve_bytes)) * (len(scale) <= PAGE.most_periods)
            if fit == len(groups):
                break
        groups = summed[: max(fit, PAGE.least_groups + 1)]
    return replace(findings, whole=groups[0], groups=groups[1:])


def pack_groups(findings: Findings) -> dict[str, Any]:
    return {
        "by": findings.by if findings.groups else None,
        "byColumn": findings.by and unused_name(findings.by, _COLUMNS),
        "groupsLeftOut": len(findings.values) - len(findings.groups),
        "groups": [
            _figures(group) | _curves(group) | {"name": None if group is findings.whole else group.name}
            for group in (findings.whole, *findings.groups)
        ],
    }


def pack_timeline(findings: Findings, timeline: Timeline, bursts: dict[int, Burst]) -> dict[str, Any]:
    def packed(scale: Timeline) -> dict[str, Any]:
        groups = [scale, *(group.timeline.by(scale.every) for group in findings.groups if group.timeline)]
        return {
            "every": scale.every,
            "periods": scale.periods.cast(pl.String).to_list(),
            "ends": scale.ends.cast(pl.String).to_list(),
            "labels": scale.labels,
            "totals": [group.totals.tolist() for group in groups],
            "thin": [np.flatnonzero(group.thin).tolist() for group in groups],
            "partial": np.flatnonzero(scale.partial).tolist(),
            "places": timeline.places_in(scale).tolist(),
        }

    return {
        "scales": [packed(scale) for scale in (timeline, *timeline.longer)],
        "readable": [scale.every for scale in (timeline, *timeline.longer)].index(timeline.readable.every),
        "bursts": {
            topic: [burst.start, burst.peak, burst.last, burst.share, burst.usual]
            for topic, burst in bursts.items()
        },
        "cells": _cells(timeline, bursts),
    }


def pack_listing(findings: Findings, room: int) -> dict[str, Any]:
    """Rows of `id day group headline`, and then `[topic, score, evidence]` for each tag.

    Evidence goes before documents do.
    """
    tags, is_first = findings.listing, pl.col("document").is_first_distinct()
    cost = (_bytes("id") + _bytes("headline") + _DOCUMENT) * is_first + _TAG
    room -= size_of(findings.values)
    is_whole = tags.select((cost + _bytes("evidence") + 3).sum()).item() <= room
    turns = tags.select(turn=turns_of(tags), cost=cost)
    spent = turns.group_by("turn").agg(pl.sum("cost")).sort("turn")["cost"].cum_sum()
    tags = tags.filter(turns["turn"] < (spent <= room).sum())
    rows = []
    tags = tags.select(
        is_first, "id", pl.col("date").cast(pl.Int32), "group", "headline", "number", "score", "evidence"
    )
    for starts, *document, number, score, evidence in tags.iter_rows():
        if starts:
            rows.append(document)
        if number >= 0:
            rows[-1].append([number, score, evidence] if is_whole and evidence else [number, score])
    return {"values": findings.values, "rows": rows}


def _figures(group: Group) -> dict[str, Any]:
    signs = np.zeros(0) if group.differences is None else group.differences
    return {
        "value": group.value,
        "total": group.total,
        "untagged": group.untagged,
        "sizes": group.sizes.tolist(),
        "shares": None if group.shares is None else group.shares.T.round(6).tolist(),
        "differences": {topic: int(signs[topic]) for topic in np.flatnonzero(signs).tolist()},
    }


def _cells(timeline: Timeline, bursts: dict[int, Burst]) -> list[list[Any]]:
    """Each topic's `[place, weight, rising, words]`, as readers will want them: peaks, then high points."""
    shown, cells = timeline.readable, timeline.cells
    counts = shown.amounts["counts"]
    numbers, places = cells["number"].to_numpy(), timeline.places_in(shown)[cells["place"]]
    sizes, peaks = counts.sum(axis=0), np.full(counts.shape[1], -1)
    peaks[list(bursts)] = [burst.peak for burst in bursts.values()]
    cells = cells.with_columns(
        size=sizes[numbers],
        at=places,
        excess=counts.toarray()[places, numbers] - sizes[numbers] * shown.totals[places] / shown.totals.sum(),
        is_peak=peaks[numbers] == places,
    )
    in_topic = pl.col("excess").rank("dense", descending=True).over("number")
    in_period = pl.col("weight").rank("ordinal", descending=True).over("number", "at").cast(float)
    urgency = pl.col("size").sqrt() / in_topic / in_period**3 * (1 + 1000 * pl.col("is_peak"))
    cells = cells.sort(urgency, descending=True, maintain_order=True)
    kept = cells.filter((_bytes("words") + _bytes("rising") + _CELL).cum_sum() <= PAGE.cell_bytes)
    rows = kept.select("place", "weight", pl.col("rising", "words").fill_null("")).rows()
    return _by_topic(counts.shape[1], kept["number"], rows)


def _typical(findings: Findings) -> list[list[Any]]:
    """Every topic's best document comes before any topic's second. Passages go before documents do."""
    size = pl.Series(findings.sizes).gather(findings.typical["number"])
    ranked = findings.typical.with_columns(rank=pl.int_range(pl.len()).over("number"), size=size)
    ranked = ranked.sort("rank", -pl.col("size"), "number")
    firsts = ranked.filter(rank=0)
    ranked = ranked.head(max(PAGE.most_typical, len(firsts)))
    shown = pl.col("text").str.head(PAGE.passage_length + 120).str.len_bytes() + 60
    passages = firsts.select(shown.sum()).item() <= PAGE.excerpt_bytes
    excerpts = _within(excerpts_of(ranked, findings.analyser, passages), PAGE.excerpt_bytes)
    return _by_topic(len(findings.topics), ranked["number"], excerpts)


def _curves(group: Group) -> dict[str, list[list[int]]]:
    amounts = group.timeline.amounts if group.timeline else {}
    return {name: _runs(grid.sorted_indices()) for name, grid in amounts.items()}


def _runs(grid: csc_array) -> list[list[int]]:
    """Each topic's values by period. A negative number skips that many empty periods."""
    earlier = np.append(-1, grid.indices)
    earlier[grid.indptr] = -1
    pairs = np.column_stack([1 - (grid.indices - earlier[:-1]), grid.data]).ravel()
    values, ends = pairs[pairs != 0].tolist(), np.append(0, np.cumsum(pairs != 0))[2 * grid.indptr].tolist()
    return [values[first:last] for first, last in pairwise(ends)]


def _within(values: Iterable[Any], room: int) -> list[Any]:
    kept = []
    for value in values:
        room -= size_of(value) + 1
        if room < 0:
            break
        kept.append(value)
    return kept


def _by_topic(count: int, numbers: Iterable[int], values: Sequence[Any] | pl.Series) -> list[list[Any]]:
    lists: list[list[Any]] = [[] for _ in range(count)]
    for number, value in zip(numbers, values, strict=False):
        lists[number].append(value)
    return lists


def _bytes(column: str) -> pl.Expr:
    """The size of a column's strings once they are encoded."""
    text = pl.col(column).fill_null("")
    escapes = text.str.count_matches(r'["\\]') + 5 * text.str.count_matches(r"[<\x00-\x1f]")
    return (text.str.len_bytes() + escapes).cast(pl.Int64)
