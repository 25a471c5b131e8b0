"""Where labelled texts stand in a fit's sample."""

import numpy as np

from taxotopic.corpus import Shard
from taxotopic.corpus.sampling import select
from taxotopic.labels.locating import text_key


def rows_for(texts: Shard, documents: Shard | None, first_free: int) -> tuple[np.ndarray, Shard]:
    """Each text's row, and those texts that need new rows, from `first_free` on.

    One of the `documents`, which start the sample, keeps its own: a second, unlabelled copy would teach the
    very tag that the label corrects.
    """
    if documents is None:
        return first_free + np.arange(len(texts)), texts
    known = {text_key(text): row for row, text in reversed(list(enumerate(documents.text_column)))}
    rows = np.array([known.get(text_key(text), -1) for text in texts.text_column], np.int64)
    new = np.flatnonzero(rows < 0)
    rows[new] = first_free + np.arange(len(new))
    return rows, select(texts, new)
