"""`compare`: what changed between two models."""

from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np
import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import ModelSource, handle_of, paced
from taxotopic.api.corpora import Documents, ReadingOptions, stream
from taxotopic.api.delivery import check_destination, deliver_whole
from taxotopic.corpus import Shard
from taxotopic.errors import log
from taxotopic.models.saving import Handle
from taxotopic.models.verdicts import Verdicts
from taxotopic.taxonomies import Taxonomy
from taxotopic.text.encoder import VectorCache


def compare(
    old: ModelSource,
    new: ModelSource,
    docs: Documents,
    *,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    output: storage.PathLike | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`topic title before after gained lost`: each topic's documents, with those below it, under two models.

    Topics are paired by id, or else by a path or title that each side has once. Those that only the old
    model has come last.
    """
    check_destination(output)
    handles = [handle_of(model, fast, cache, threads) for model in (old, new)]
    vectors = handles[0].cache or handles[1].cache or VectorCache.in_memory()  # So as to encode a text once.
    handles = [replace(handle, cache=vectors) for handle in handles]
    before, after = (handle.saved.tree.taxonomy for handle in handles)
    places = _places(before, after)
    dropped = np.flatnonzero(places >= len(after)).tolist()
    totals, read, changed = np.zeros((3, len(after) + len(dropped)), np.int64), 0, 0
    with Workers(threads, cluster, quiet) as workers:
        shards = stream(docs, handles[1].saved.analyser, reading)
        shards = paced(handles[0 if handles[1].fitted.encoder is None else 1], shards, workers)
        task = partial(_changes, handles, [places, np.arange(len(after))], totals.shape[1])
        for sums, size, differing in workers.progress(workers.map_shards(task, shards), "Comparing"):
            totals, read, changed = totals + sums, read + size, changed + differing
    log.info(f"{changed:,} of {read:,} documents are tagged differently.")
    columns = {
        "topic": [*after.ids, *(before.ids[topic] for topic in dropped)],
        "title": [*after.titles, *(before.titles[topic] for topic in dropped)],
        "before": totals[0],
        "after": totals[1],
        "gained": totals[1] - totals[2],
        "lost": totals[0] - totals[2],
    }
    return deliver_whole(pl.DataFrame(columns), output)


def _places(old: Taxonomy, new: Taxonomy) -> np.ndarray:
    """The row of each old topic: that of its new self, or one after all the new ones."""
    places = np.full(len(old), -1)
    for names in ((old.ids, new.ids), (old.paths, new.paths), (old.titles, new.titles)):
        free = np.flatnonzero(places < 0), np.setdiff1d(np.arange(len(new)), places)
        sides = [
            pl.DataFrame({"name": pl.Series(own).gather(topics), "topic": topics}).unique("name", keep="none")
            for own, topics in zip(names, free, strict=True)
        ]
        pairs = sides[0].join(sides[1], "name")
        places[pairs["topic"].to_numpy()] = pairs["topic_right"].to_numpy()
    places[places < 0] = len(new) + np.arange((places < 0).sum())
    return places


def _changes(
    handles: list[Handle], places: list[np.ndarray], width: int, shard: Shard
) -> tuple[np.ndarray, int, int]:
    """Each topic's documents before, after and in both; then how many were read, and how many changed."""
    from scipy.sparse import csr_array

    sides = []
    for handle, own in zip(handles, places, strict=True):
        fitted = handle.fitted
        is_readable = fitted.analyser == shard.analyser
        read = shard if is_readable else Shard(shard.rows.with_columns(shard.text_column), fitted.analyser)
        rows, topics = Verdicts(fitted, read).tagged.nonzero()
        sides.append(
            csr_array((np.ones(len(rows), int), (rows, own[fitted.tree.order[topics]])), (len(shard), width))
        )
    before, after = sides
    sums = np.array([side.sum(axis=0) for side in (before, after, before * after)])
    return sums, len(shard), int(((before != after).sum(axis=1) > 0).sum())
