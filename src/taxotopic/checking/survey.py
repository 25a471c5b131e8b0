"""What one model makes of all the documents, from one pass over them."""

import operator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Self

import numpy as np
import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import paced
from taxotopic.checking.shelf import Shelf
from taxotopic.checking.tagging import shard_of
from taxotopic.corpus import Shard
from taxotopic.counting.census import Census
from taxotopic.labels.locating import text_key
from taxotopic.models import sheets
from taxotopic.models.saving import Handle
from taxotopic.models.themes import MOST_DOCUMENTS, Theme, find_themes
from taxotopic.models.verdicts import Verdicts

_QUEUE = 1000  # Documents to teach with, after which a refit chooses more.


@dataclass(frozen=True)
class Survey:
    """`tags` has each tag's `document`, `score` and `topic`, which is a number of the model's tree or -1.

    The census's checked documents are the shelf's sample.
    `doubtful` has the id and the text key of each document to teach with, the most useful first.
    """

    tags: pl.DataFrame
    census: Census
    doubtful: list[tuple[str, int]]
    themes: list[Theme]

    @classmethod
    def of(cls, handle: Handle, shelf: Shelf, workers: Workers) -> Self:
        shards = enumerate(paced(handle, shelf.corpus, workers))
        parts = workers.map(partial(_survey, handle, shelf), shards)
        tables, censuses, offers = zip(
            *workers.progress(parts, "Tagging", len(shelf.corpus.shards)), strict=True
        )
        tags = pl.concat(tables)
        queue = shelf.positions(sheets.for_teaching(offers, _QUEUE)["id"])
        return cls(
            tags,
            reduce(operator.add, censuses),
            [(name, text_key(shelf.text(position))) for name, position in queue.items()],
            _themes(handle, shelf, tags.filter(topic=-1)["document"]),
        )


def _survey(
    handle: Handle, shelf: Shelf, numbered: tuple[int, Shard]
) -> tuple[pl.DataFrame, Census, pl.DataFrame]:
    number, shard = numbered
    verdicts, first = Verdicts(handle.fitted, shard), int(shelf.firsts[number])
    tags = verdicts.tags.select(
        "topic", pl.col("score").cast(pl.Float32), document=pl.col("row").cast(pl.Int64) + first
    )
    offer = sheets.doubtful(verdicts, _QUEUE, np.random.default_rng([shelf.seed, number, 2]))
    is_free = pl.Series([key not in shelf.reserved for key in offer["key"]], dtype=pl.Boolean)
    return tags, Census.by_group(verdicts, first, shelf.sampled, None), offer.filter(is_free)


def _themes(handle: Handle, shelf: Shelf, untagged: pl.Series) -> list[Theme]:
    if untagged.is_empty():
        return []
    some = untagged.gather_every(-(-len(untagged) // MOST_DOCUMENTS))
    shard = shard_of(handle.saved, [shelf.text(position) for position in some])
    return find_themes(shard, np.arange(len(shard)), len(untagged))
