"""The first pass: what each dated document may be about, kept by period until the second."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from taxotopic.corpus import Shard
from taxotopic.models.fitted import Judged
from taxotopic.tagging.multi.deciding import LEAST_CHANCE
from taxotopic.trends.calendar import period_of
from taxotopic.trends.settings import TRACKING

_BYTES_IN_MEMORY = 100 << 20

# For each document of a block: a few topics, their chances, and how surely it has their titles.
Guesses = tuple[np.ndarray, np.ndarray, np.ndarray]


def candidates_of(
    shard: Shard, guesses: Iterable[Guesses], every: str, length: int | None
) -> pl.DataFrame | None:
    """The shard's dated documents by period, with their guesses and the first `length` of their text."""
    if "date" not in shard.rows.columns or shard.rows["date"].null_count() == len(shard):
        return None
    topics, chances, titled = map(np.concatenate, zip(*guesses, strict=True))
    texts = shard.text_column
    if length and np.diff(shard.texts.offsets).max() > length:
        texts = texts.str.head(length)
    columns = (
        period_of(shard.rows["date"], every),
        texts,
        pl.Series("topics", topics),
        pl.Series("chances", chances),
        pl.Series("titled", titled),
    )
    return shard.rows.hstack(list(columns)).drop_nulls("period").sort("period", maintain_order=True)


def likely_candidates(shard: Shard, judged: Iterable[Judged], every: str, multi: bool) -> pl.DataFrame | None:
    """The default method's candidates, from the shard's posteriors."""
    return candidates_of(shard, (_own_guesses if multi else _guesses)(judged), every, TRACKING.example_length)


def _own_guesses(judged: Iterable[Judged]) -> Iterator[Guesses]:
    """Sharpened about the bar for a tag, a topic's chances add up to about what `classify` counts."""
    for _, (topics, chances, belongs, titled) in judged:
        own = chances * belongs[:, None]
        yes, no = (
            (own / LEAST_CHANCE) ** TRACKING.sharpness,
            ((1 - own) / (1 - LEAST_CHANCE)) ** TRACKING.sharpness,
        )
        yield topics, (yes / (yes + no)).astype(np.float32), titled


def _guesses(judged: Iterable[Judged]) -> Iterator[Guesses]:
    for _, (topics, chances, belongs, titled) in judged:
        doubt = (1 - belongs) ** TRACKING.sharpness
        # Sharpened, the chances add up to about what `classify` counts, and a period can still tip them.
        kept, belongs = chances[:, : TRACKING.candidates] ** TRACKING.sharpness, belongs**TRACKING.sharpness
        scales = belongs / (belongs + doubt) / np.maximum(kept.sum(axis=1), 1e-20)
        yield (
            topics[:, : TRACKING.candidates],
            (kept * scales[:, None]).astype(np.float32),
            titled[:, : TRACKING.candidates],
        )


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
