"""The table of `count`, and its advice on how many documents to check."""

import operator
from collections.abc import Iterable
from functools import partial, reduce

import numpy as np
import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection, Shard, numbered_shards
from taxotopic.counting.census import Census
from taxotopic.counting.groups import groups_of
from taxotopic.counting.intervals import Shares, documents_to_check
from taxotopic.counting.sample import Checked
from taxotopic.counting.shares import checked_shares
from taxotopic.errors import log
from taxotopic.io.keeping import unused_name
from taxotopic.labels.reading import Labels
from taxotopic.models.saving import Handle
from taxotopic.models.verdicts import Verdicts
from taxotopic.tagging.tree import Tree


def count_table(
    handle: Handle,
    corpus: Collection,
    shards: Iterable[Shard],
    by: str | None,
    labels: Labels | None,
    margin: float | None,
    workers: Workers,
) -> pl.DataFrame:
    """`shards` are those of `corpus`, for the pass in which the model reads them. No `margin`, no advice."""
    tree = handle.saved.tree
    groups = groups_of(corpus, by, len(tree))
    sample = None if labels is None else Checked.of(labels, corpus, tree)
    task = partial(_census, handle, groups, sample.documents if sample else np.zeros(0, int))
    parts = workers.map_shards(task, numbered_shards(shards))
    census = reduce(operator.add, workers.progress(parts, "Counting", len(corpus.shards)))
    shares = None if sample is None else Shares(*np.stack(list(checked_shares(census, sample)), axis=1))
    if margin is not None:
        _advise(census, shares, margin)
    return _table(census, shares, groups, tree)


def _census(
    handle: Handle, groups: pl.Series | None, checked: np.ndarray, placed: tuple[int, Shard]
) -> Census:
    first, shard = placed
    return Census.by_group(Verdicts(handle.fitted, shard), first, checked, groups)


def _table(census: Census, shares: Shares | None, groups: pl.Series | None, tree: Tree) -> pl.DataFrame:
    documents = census.tagged.toarray().astype(np.int64)
    figures = shares or Shares(documents / census.sizes[:, None], *np.full((2, *documents.shape), np.nan))
    # Rounding must not narrow an interval.
    low, high = np.floor(figures.low * 1e6 + 1e-6) / 1e6, np.ceil(figures.high * 1e6 - 1e-6) / 1e6
    columns = {"documents": documents, "share": figures.share.round(6), "low": low, "high": abs(high)}
    table = pl.DataFrame(
        {"topic": tree.taxonomy.ids * len(documents), "title": tree.taxonomy.titles * len(documents)}
        | {name: values[:, tree.number_of].ravel() for name, values in columns.items()},
        nan_to_null=True,
    )
    if groups is None:
        return table
    column = groups.gather(np.arange(len(groups)).repeat(len(tree)))
    return table.insert_column(0, column.alias(unused_name(groups.name, table.columns)))


def _advise(census: Census, shares: Shares | None, margin: float) -> None:
    size, smallest = int(census.sizes.sum()), int(census.sizes.min())
    needed = documents_to_check(margin, smallest) * size // smallest
    advice = (
        f"For ±{100 * margin:g} points{' in every group' * (len(census.sizes) > 1)}, check up to {needed:,} "
        f"of the {size:,} documents: `review --for measuring --size {needed}`, then `count --checked`."
    )
    if shares is None or census.checked.is_empty():
        log.warning(f"These shares are unchecked: they include the tagger's mistakes. {advice}")
        return
    widest = (shares.high - shares.low).max() / 2
    log.info(
        f"Corrected by {len(census.checked):,} checked documents, taken as a random sample. The widest 95% "
        f"interval is ±{100 * widest:.1f} points." + f" {advice}" * bool(widest > margin)
    )
    if lacking := len(census.sizes) - census.checked["group"].n_unique():
        log.warning(
            f"No document is checked in {lacking:,} of {len(census.sizes):,} groups. Those are unchecked."
        )
