"""What every use of a model starts with: opening it with the run's options, and pacing its encoder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard
from taxotopic.errors import InputError, log
from taxotopic.models.saving import Handle, load
from taxotopic.text.encoder import choose_cache

# A `Model`, or the folder that holds one.
ModelSource = Any

# Rough figures for the default encoder on one core, which only decide whether to warn.
_TOKENS_A_SECOND, _BYTES_A_TOKEN, _MOST_TOKENS = 15_000, 4.5, 128
_PATIENCE_SECONDS = 180
_BYTES_AHEAD = 200 << 20


def handle_of(model: ModelSource, fast: bool = False, cache: storage.PathLike | None = None) -> Handle:
    if not isinstance(handle := getattr(model, "handle", None), Handle):
        if not isinstance(model, str | Path):
            raise InputError(
                f"This needs a model made by `fit`, or its folder, not a {type(model).__name__}."
            )
        handle = load(storage.model_folder(model))
    if handle.saved.encoder is None:
        return handle
    return replace(handle, fast=fast, cache=choose_cache(cache) or handle.cache)


def paced(handle: Handle, shards: Iterable[Shard], workers: Workers) -> Iterator[Shard]:
    """The same shards. If the encoder will take minutes over them, a warning comes before the first."""
    if handle.fitted.encoder is None:
        return iter(shards)
    remaining, ahead, seconds, size = iter(shards), [], 0.0, 0
    for shard in remaining:
        sizes = np.diff(shard.texts.offsets)
        seconds += (
            np.minimum(sizes / _BYTES_A_TOKEN + 2, _MOST_TOKENS).sum() / _TOKENS_A_SECOND / workers.threads
        )
        size += int(sizes.sum())
        ahead.append(shard)
        if seconds > _PATIENCE_SECONDS:
            log.warning(
                f"This model encodes each text, which will take over {seconds / 60:.0f} minutes. "
                "With --fast it is much quicker, and tags may be a little less accurate."
            )
            break
        if size > _BYTES_AHEAD:
            break
    return chain((ahead.pop(0) for _ in range(len(ahead))), remaining)
