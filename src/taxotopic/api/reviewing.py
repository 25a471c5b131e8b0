"""`review`: a sheet of documents for a person to check."""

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
from taxotopic.errors import InputError, check_choice, check_count, log
from taxotopic.io import write_table
from taxotopic.labels.cells import shortest_names
from taxotopic.labels.reading import MEASURING, PURPOSES, TEACHING
from taxotopic.models import sheets
from taxotopic.models.saving import Handle
from taxotopic.models.verdicts import Verdicts


def review(
    model: ModelSource,
    docs: Documents,
    *,
    output: storage.PathLike | None = None,
    size: int = 100,
    for_: str = TEACHING,
    seed: int = 0,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`id text suggested score evidence topic for`, with `topic` left for a person to fill in.

    For "teaching" they are doubtful documents that each stand for many others; the filled sheet
    is `fit`'s `examples`. For "measuring" they are a random sample, which `count` takes as `checked`.
    An xlsx `output` has a drop-down of the topics.
    """
    check_choice("--for", for_, PURPOSES)
    check_count("size", size)
    check_count("seed", seed, least=0)
    check_destination(output)
    handle = handle_of(model, fast, cache)
    with Workers(threads, cluster, quiet) as workers:
        shards = stream(docs, handle.saved.analyser, reading)
        if for_ == MEASURING:
            chosen = sheets.for_measuring(handle.fitted, shards, size, seed)
        else:
            found = workers.map_shards(
                partial(_doubtful, handle, size, seed), enumerate(paced(handle, shards, workers))
            )
            chosen = sheets.for_teaching(workers.progress(found, "Choosing"), size)
    if chosen.is_empty():
        raise InputError("There is no document to review: all are empty, or have taught the model already.")
    sheet = chosen.with_columns(topic=pl.lit(None, pl.String), **{"for": pl.lit(for_)})
    if output is None or str(output) == "-":
        deliver_whole(sheet, output)
    else:
        write_table(sheet, output, choices={"topic": ["none", *shortest_names(handle.saved.tree.taxonomy)]})
    use = "`count --checked`. Work from the top, and skip none" if for_ == MEASURING else "`fit --examples`"
    log.info(f"Chose {len(sheet):,} documents. Fill in `topic`, then give the sheet to {use}.")
    return sheet


def _doubtful(handle: Handle, size: int, seed: int, numbered: tuple[int, Shard]) -> pl.DataFrame:
    number, shard = numbered
    return sheets.doubtful(Verdicts(handle.fitted, shard), size, np.random.default_rng([seed, number, 2]))
