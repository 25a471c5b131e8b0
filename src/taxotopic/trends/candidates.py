"""The first pass: what each dated document may be about, kept by period until the second."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from taxotopic.guided.fitted import Fitted, Handle
from taxotopic.guided.learning import best_in_rows
from taxotopic.shards import Shard
from taxotopic.trends.calendar import period_of
from taxotopic.trends.settings import TRACKING

_BYTES_IN_MEMORY = 100 << 20


def find_candidates(handle: Handle, every: str, method: str, shard: Shard) -> tuple[int, pl.DataFrame | None]:
    """The shard's size, and its dated documents by period, each with a few `topics` and their `chances`."""
    if "date" not in shard.rows.columns or shard.rows["date"].null_count() == len(shard):
        return len(shard), None
    find = _by_top_words if method == "thesis" else _by_posterior
    topics, chances, titled = map(np.concatenate, zip(*find(handle.fitted, shard), strict=True))
    texts = shard.text_column
    if method != "thesis" and np.diff(shard.texts.offsets).max() > TRACKING.example_length:
        texts = texts.str.head(TRACKING.example_length)
    columns = (
        period_of(shard.rows["date"], every),
        texts,
        pl.Series("topics", topics),
        pl.Series("chances", chances),
        pl.Series("titled", titled),
    )
    return len(shard), shard.rows.hstack(list(columns)).drop_nulls("period").sort(
        "period", maintain_order=True
    )


def _by_posterior(fitted: Fitted, shard: Shard) -> Iterator[tuple[np.ndarray, ...]]:
    for _, _, (topics, chances, belongs, titled) in fitted.posteriors(shard):
        kept = chances[:, : TRACKING.candidates]
        scales = belongs / np.maximum(kept.sum(axis=1), 1e-20)
        yield (
            topics[:, : TRACKING.candidates],
            (kept * scales[:, None]).astype(np.float32),
            titled[:, : TRACKING.candidates],
        )


def _by_top_words(fitted: Fitted, shard: Shard) -> Iterator[tuple[np.ndarray, ...]]:
    """The thesis's rule: a candidate has at least m of a topic's top M words."""
    features, room = fitted.features, TRACKING.candidates
    top_words = (
        best_in_rows(fitted.languages.topics.matrix(features.width), TRACKING.top_words).sign().T.tocsr()
    )
    for _, documents in fitted.blocks(shard):
        counts = documents.counts
        hits = counts.matrix(features.width).sign() @ top_words
        best = best_in_rows(hits.multiply(hits >= TRACKING.least_hits), room)
        topics = np.full((counts.height, room), -1, np.int32)
        topics[np.arange(room) < np.diff(best.indptr)[:, None]] = best.indices
        yield topics, (topics >= 0).astype(np.float32), np.zeros(topics.shape, np.float32)


@dataclass
class Spill:
    """Frames that are each sorted by period. Past a bound they go to a temporary folder."""

    near: Path | None = None
    _frames: list[pl.DataFrame] = field(default_factory=list)
    _files: list[Path] = field(default_factory=list)
    _folder: tempfile.TemporaryDirectory[str] | None = None

    def add(self, frame: pl.DataFrame) -> None:
        self._frames.append(frame)
        if self._folder is None and sum(held.estimated_size() for held in self._frames) > _BYTES_IN_MEMORY:
            self._folder = tempfile.TemporaryDirectory(prefix=".taxotopic-", dir=self.near)
        while self._folder is not None and self._frames:
            self._files.append(Path(self._folder.name, f"{len(self._files)}.parquet"))
            self._frames.pop(0).write_parquet(self._files[-1], compression="lz4", row_group_size=2048)

    def between(self, first: date, last: date) -> pl.DataFrame:
        """The rows of these periods, by period and then in the order of the input."""
        source = pl.scan_parquet(self._files, glob=False) if self._files else pl.concat(self._frames).lazy()
        return (
            source.filter(pl.col("period").is_between(first, last))
            .sort("period", maintain_order=True)
            .collect()
        )

    def close(self) -> None:
        if self._folder is not None:
            self._folder.cleanup()
