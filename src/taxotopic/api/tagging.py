"""`classify` and `topics`: applying a model, and seeing what it has learnt."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from taxotopic import storage
from taxotopic.api.corpora import Documents, ReadingOptions, stream
from taxotopic.api.delivery import check_destination, deliver, deliver_whole
from taxotopic.errors import InputError, check_count, log
from taxotopic.guided.fitted import Fitted, Handle
from taxotopic.shards import Shard
from taxotopic.workers import Workers

# A `Model`, or the folder that holds one.
ModelSource = Any

LABELS = pl.Schema(
    {"id": pl.String, "rank": pl.Int64, "topic": pl.String, "title": pl.String, "path": pl.String}
    | {"score": pl.Float64, "evidence": pl.String}
)
_TOPICS = pl.Schema(
    {"topic": pl.String, "title": pl.String, "documents": pl.Int64}
    | {"words": pl.String, "warning": pl.String, "typical": pl.String}
)


def handle_of(model: ModelSource) -> Handle:
    if isinstance(handle := getattr(model, "handle", None), Handle):
        return handle
    if not isinstance(model, str | Path):
        raise InputError(f"This needs a model made by `fit`, or its folder, not a {type(model).__name__}.")
    folder = storage.model_folder(model)
    return Handle(Fitted.load(folder), folder)


def classify(
    model: ModelSource,
    docs: Documents,
    *,
    leaf: bool = False,
    top: int = 1,
    output: storage.PathLike | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`id rank topic title path score evidence`, in the documents' order.

    The topic is the deepest that the evidence supports, or null. With `leaf` it is the best leaf,
    and null only for a text with no known word. `top` allows that many rows for a document.
    With `output`, rows stream into that file and the result has none.
    """
    check_count("top", top)
    check_destination(output)
    handle = handle_of(model)
    with Workers(threads, cluster, quiet) as workers:
        shards = stream(docs, handle.fitted.analyser, reading)
        batches = workers.map_shards(partial(_classify_shard, handle, leaf, top), shards)
        return deliver(summarised(batches, workers), output, LABELS)


def _classify_shard(handle: Handle, leaf: bool, top: int, shard: Shard) -> tuple[pl.DataFrame, Counter[str]]:
    return counted(handle.fitted.classify(shard, leaf=leaf, top=top), shard)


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


def topics(
    model: ModelSource,
    topic: str | None = None,
    *,
    untagged: bool = False,
    output: storage.PathLike | None = None,
) -> pl.DataFrame:
    """`topic title documents words warning typical`, for every topic, or for one and those below it.

    `documents` counts those of the fit that got the topic or one below it. With `untagged`, the
    rows are instead the themes of the documents that got none. An LDA model is accepted too.
    """
    check_destination(output)
    if hasattr(model, "mixtures") or (isinstance(model, str | Path) and storage.kind_of(model) == "lda"):
        from taxotopic.api.lda import LDA

        if untagged:
            raise InputError("An LDA model leaves no document untagged. Leave out --untagged.")
        table = (model if isinstance(model, LDA) else LDA.load(model)).topics(topic)
    else:
        fitted = handle_of(model).fitted
        table = _themes(fitted) if untagged else _topics(fitted, topic)
    return deliver_whole(table, output)


def _topics(fitted: Fitted, topic: str | None) -> pl.DataFrame:
    tree, profile, taxonomy = fitted.tree, fitted.profile, fitted.tree.taxonomy
    first = 0 if topic is None else taxonomy.find(topic)
    numbers = tree.number_of[first : None if topic is None else taxonomy.ends[first]].tolist()
    rows = [
        (
            *(tree.ids[number], tree.titles[number], profile["documents"][number]),
            ", ".join(profile["words"][number][: 10 if topic is None else None]) or None,
            *(profile["warnings"][number], " | ".join(profile["typical"][number]) or None),
        )
        for number in numbers
    ]
    return pl.DataFrame(rows, _TOPICS, orient="row")


def _themes(fitted: Fitted) -> pl.DataFrame:
    rows = [
        (
            None,
            " ".join(theme["words"][:3]),
            theme["documents"],
            ", ".join(theme["words"]),
            None,
            " | ".join(theme["typical"]),
        )
        for theme in fitted.profile["themes"]
    ]
    return pl.DataFrame(rows, _TOPICS, orient="row")
