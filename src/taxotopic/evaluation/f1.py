"""Precision, recall and F1 of tags. Tags are rows of `id` and `topic`, a position in the taxonomy."""

import numpy as np
import polars as pl

from taxotopic.taxonomies import Taxonomy


def precision_recall_f1(found: pl.DataFrame, gold: pl.DataFrame, *, macro: bool = False) -> dict[str, float]:
    """precision = right / found, recall = right / gold, F1 = 2 right / (found + gold); 0 / 0 is 0.

    The micro average pools all tags. The macro average is the mean over topics that either side uses.
    """
    counts = _counts(found, gold)
    offered, wanted, right = counts[:, counts.any(axis=0)] if macro else counts.sum(axis=1, keepdims=True)
    wholes = {"precision": offered, "recall": wanted, "f1": (offered + wanted) / 2}
    return {
        name: float((right / np.maximum(whole, 1)).sum() / max(len(right), 1))
        for name, whole in wholes.items()
    }


def by_topic(found: pl.DataFrame, gold: pl.DataFrame, taxonomy: Taxonomy) -> pl.DataFrame:
    """Each topic's precision and recall, with Clopper and Pearson's 95% intervals. 0 / 0 is null."""
    from taxotopic.counting.intervals import exact_interval  # It loads SciPy.

    offered, wanted, right = _counts(found, gold, len(taxonomy))
    columns = {
        "topic": taxonomy.ids,
        "title": taxonomy.titles,
        "found": offered,
        "gold": wanted,
        "right": right,
    }
    for name, whole in (("precision", offered), ("recall", wanted)):
        columns[name] = right / np.where(whole > 0, whole, np.nan)
        columns[f"{name}_low"], columns[f"{name}_high"] = exact_interval(right, whole)
    return pl.DataFrame(columns, nan_to_null=True).with_columns(pl.col(pl.Float64).round(4))


def _counts(found: pl.DataFrame, gold: pl.DataFrame, least_topics: int = 1) -> np.ndarray:
    """For each topic, in three rows: the tags that were found, those in the gold, and those in both."""
    # One number for each tag: sorting those is much quicker than joining on two columns.
    ids = pl.concat([found["id"], gold["id"]])
    documents = (ids if ids.dtype.is_integer() else ids.rank("dense")).cast(pl.Int64).to_numpy()
    topics = pl.concat([found["topic"], gold["topic"]]).cast(pl.Int64).to_numpy()
    span = topics.max(initial=least_topics - 1) + 1
    sides = [
        pl.Series(side).sort().unique().to_numpy()
        for side in np.split(documents * span + topics, [len(found)])
    ]
    shared = np.intersect1d(sides[0], sides[1], assume_unique=True)
    return np.array([np.bincount(tags % span, minlength=span) for tags in (*sides, shared)])


def with_ancestors(tags: pl.DataFrame, taxonomy: Taxonomy) -> pl.DataFrame:
    """Add a row for each ancestor of each tag. Scoring these gives the hierarchical measures."""
    lineages: list[list[int]] = []
    for topic, parent in enumerate(taxonomy.parents):
        lineages.append([*(lineages[parent] if parent >= 0 else ()), topic])
    above = pl.Series("topic", lineages, pl.List(pl.Int64)).gather(tags["topic"])
    return tags.with_columns(above).explode("topic")
