"""Precision, recall and F1 of tags. Tags are rows of `id` and `topic`, a position in the taxonomy."""

import numpy as np
import polars as pl

from taxotopic.taxonomies import Taxonomy


def precision_recall_f1(found: pl.DataFrame, gold: pl.DataFrame, *, macro: bool = False) -> dict[str, float]:
    """precision = right / found, recall = right / gold, F1 = 2 right / (found + gold); 0 / 0 is 0.

    The micro average pools all tags. The macro average is the mean over topics that either side uses.
    """
    # One number for each tag: sorting those is much quicker than joining on two columns.
    ids = pl.concat([found["id"], gold["id"]])
    documents = (ids if ids.dtype.is_integer() else ids.rank("dense")).cast(pl.Int64).to_numpy()
    topics = pl.concat([found["topic"], gold["topic"]]).cast(pl.Int64).to_numpy()
    span = topics.max(initial=0) + 1
    sides = [
        pl.Series(side).sort().unique().to_numpy()
        for side in np.split(documents * span + topics, [len(found)])
    ]
    shared = np.intersect1d(sides[0], sides[1], assume_unique=True)
    counts = np.array([np.bincount(tags % span, minlength=span) for tags in (*sides, shared)])
    offered, wanted, right = counts[:, counts.any(axis=0)] if macro else counts.sum(axis=1, keepdims=True)
    wholes = {"precision": offered, "recall": wanted, "f1": (offered + wanted) / 2}
    return {
        name: float((right / np.maximum(whole, 1)).sum() / max(len(right), 1))
        for name, whole in wholes.items()
    }


def with_ancestors(tags: pl.DataFrame, taxonomy: Taxonomy) -> pl.DataFrame:
    """Add a row for each ancestor of each tag. Scoring these gives the hierarchical measures."""
    lineages: list[list[int]] = []
    for topic, parent in enumerate(taxonomy.parents):
        lineages.append([*(lineages[parent] if parent >= 0 else ()), topic])
    above = pl.Series("topic", lineages, pl.List(pl.Int64)).gather(tags["topic"])
    return tags.with_columns(above).explode("topic")
