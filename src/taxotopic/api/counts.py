"""`count`: how much of a corpus each topic has."""

from typing import Any, Unpack

import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import ModelSource, handle_of, paced
from taxotopic.api.corpora import Documents, ReadingOptions, collect
from taxotopic.api.delivery import check_destination, deliver_whole
from taxotopic.errors import InputError
from taxotopic.io import Reading
from taxotopic.labels.reading import read_checked


def count(
    model: ModelSource,
    docs: Documents,
    *,
    by: str | None = None,
    checked: Any = None,
    margin: float = 0.05,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    output: storage.PathLike | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`topic title documents share low high` for every topic, with those below it, in each group of `by`.

    `documents` is the number that `classify` tags. `checked` is a table of labels for a random sample, which
    corrects `share` and gives it a 95% interval. Without it, `low` and `high` are null, and a note says how
    many documents to check for intervals of ± `margin`.
    """
    from taxotopic.counting.table import count_table  # It needs SciPy, which would slow down `load`.

    if not 0 < margin < 0.5:
        raise InputError(f"margin is {margin!r}; give a share between 0 and 0.5, such as 0.05.")
    check_destination(output)
    handle = handle_of(model, fast, cache)
    tree, reading = handle.saved.tree, reading | {"keep": by}
    labels = read_checked(checked, Reading(**reading), tree.taxonomy)
    with Workers(threads, cluster, quiet) as workers:
        corpus = collect(docs, handle.saved.analyser.language, reading, workers)
        table = count_table(handle, corpus, paced(handle, corpus, workers), by, labels, margin, workers)
    return deliver_whole(table, output)
