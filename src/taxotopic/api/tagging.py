"""`classify`: each document's tags."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Unpack

import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import ModelSource, handle_of, paced
from taxotopic.api.corpora import Documents, ReadingOptions, kept_schema, stream
from taxotopic.api.delivery import check_destination, deliver
from taxotopic.api.shaping import check_width, widened, with_own_columns
from taxotopic.corpus import Shard
from taxotopic.errors import check_count, log
from taxotopic.models.saving import Handle

LABELS = pl.Schema(
    {"id": pl.String, "rank": pl.Int64, "topic": pl.String, "title": pl.String, "path": pl.String}
    | {"score": pl.Float64, "evidence": pl.String}
)
_FEW_UNTAGGED, _USUAL_UNTAGGED = 100, 0.2


def classify(
    model: ModelSource,
    docs: Documents,
    *,
    leaf: bool = False,
    top: int | None = None,
    wide: bool = False,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    output: storage.PathLike | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`id rank topic title path score evidence`, in the documents' order.

    The topic is the deepest that the evidence supports, or null. With `leaf` it is the best leaf,
    and null only for a text with no known word. `top` allows that many rows for a document:
    without it there is one, or one for each topic if the model was fitted with `multi`.
    `wide` gives a row a document and a column a topic. `keep` and `keep_all` add the documents' own columns.
    `fast` leaves each text to the model's student, and `cache` is a folder that keeps the encoder's vectors.
    With `output`, rows stream into that file and the result has none.
    """
    check_count("top", 1 if top is None else top)
    check_destination(output)
    handle = handle_of(model, fast, cache)
    if wide:
        check_width(handle.saved.tree)
    with Workers(threads, cluster, quiet) as workers:
        shards = paced(handle, stream(docs, handle.fitted.analyser, reading), workers)
        batches = workers.map_shards(
            partial(_classify_shard, handle, leaf, top, wide, kept_schema(docs, reading)), shards
        )
        schema = widened(LABELS.to_frame(), handle.saved.tree).schema if wide else LABELS
        return deliver(summarised(batches, workers), output, schema)


def _classify_shard(
    handle: Handle, leaf: bool, top: int | None, wide: bool, kept: pl.Schema | None, shard: Shard
) -> tuple[pl.DataFrame, Counter[str]]:
    labels, counts = counted(handle.fitted.classify(shard, leaf=leaf, top=top), shard)
    return with_own_columns(widened(labels, handle.fitted.tree) if wide else labels, shard, kept), counts


def counted(labels: pl.DataFrame, shard: Shard) -> tuple[pl.DataFrame, Counter[str]]:
    offsets = shard.analysis.offsets
    empty = int((offsets[1:] == offsets[:-1]).sum())
    return labels, Counter(read=len(shard), empty=empty, untagged=labels["topic"].null_count() - empty)


def summarised(
    batches: Iterable[tuple[pl.DataFrame, Counter[str]]], workers: Workers, total: int | None = None
) -> Iterator[pl.DataFrame]:
    """The tables of `counted`, behind a progress bar and followed by a summary."""
    counts: Counter[str] = Counter()
    for table, more in workers.progress(batches, "Tagging", total, lambda done: done[1]["read"]):
        counts.update(more)
        yield table
    read, empty, untagged = counts["read"], counts["empty"], counts["untagged"]
    tagged = read - empty - untagged
    log.info(f"Read {read:,} documents: {tagged:,} tagged, {untagged:,} untagged, {empty:,} empty.")
    if untagged > max(_USUAL_UNTAGGED * read, _FEW_UNTAGGED):
        log.info(
            f"{untagged / read:.0%} are untagged, and `topics --untagged` shows their themes. If they do "
            "have topics, teach a hundred answers with `serve` or `review`, or use `classify --leaf`. "
            "If topics are aspects that a text mentions in passing, fit with --multi."
        )
