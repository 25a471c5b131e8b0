"""`compare`: what changed between two models."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Unpack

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
from taxotopic.text.encoder import VectorCache

if TYPE_CHECKING:
    from taxotopic.counting.comparison import Comparison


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
    from taxotopic.counting.comparison import Comparison  # It needs SciPy, which would slow down `load`.

    check_destination(output)
    handles = [handle_of(model, fast, cache) for model in (old, new)]
    vectors = handles[0].cache or handles[1].cache or VectorCache.in_memory()  # So as to encode a text once.
    handles = [replace(handle, cache=vectors) for handle in handles]
    comparison = Comparison(*(handle.saved.tree for handle in handles))
    totals, read, changed = np.zeros((3, 1), np.int64), 0, 0
    with Workers(threads, cluster, quiet) as workers:
        shards = stream(docs, handles[1].saved.analyser, reading)
        shards = paced(handles[0 if handles[1].fitted.encoder is None else 1], shards, workers)
        task = partial(_changes, handles, comparison)
        for sums, size, differing in workers.progress(workers.map_shards(task, shards), "Comparing"):
            totals, read, changed = totals + sums, read + size, changed + differing
    log.info(f"{changed:,} of {read:,} documents are tagged differently.")
    return deliver_whole(comparison.table(totals), output)


def _changes(handles: list[Handle], comparison: "Comparison", shard: Shard) -> tuple[np.ndarray, int, int]:
    """The comparison's sums; then how many documents were read, and how many changed."""
    sides = []
    for handle in handles:
        fitted = handle.fitted
        is_readable = fitted.analyser == shard.analyser
        read = shard if is_readable else Shard(shard.rows.with_columns(shard.text_column), fitted.analyser)
        sides.append(Verdicts(fitted, read).tagged)
    sums, changed = comparison.changes(*sides)
    return sums, len(shard), len(changed)
