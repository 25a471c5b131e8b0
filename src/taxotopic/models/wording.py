"""Choosing and joining the words that users are shown."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.kernels import kernel
from taxotopic.text import Texts

HEADLINE_LENGTH = 140
TYPICAL_DOCUMENTS = 3
_COMMA, _SPACE, _NEWLINE = b", \n"


def is_telling(words: Sequence[str]) -> np.ndarray:
    """Whether each word can stand in a list: bare numbers and single characters say little."""
    return np.fromiter((len(word) > 1 and not word.isdigit() for word in words), bool, len(words))


def without_fragments(words: Sequence[str]) -> list[str]:
    """Drop each word or phrase that shows no word beyond those before it."""
    shown: set[str] = set()
    kept = []
    for word in words:
        if not shown.issuperset(parts := word.casefold().split()):
            shown.update(parts)
            kept.append(word)
    return kept


def headlines_of(texts: pl.Series) -> pl.Series:
    """Each text's first paragraph on one line, cut short if it is long."""
    start = pl.col("text").str.head(4 * HEADLINE_LENGTH).str.strip_chars()
    line = start.str.splitn("\n\n", 2).struct[0].str.replace_all(r"\s{2,}|[\t-\r]", " ")
    cut = line.str.head(HEADLINE_LENGTH - 1).str.replace(r"\s+\S{0,20}$", "") + "…"
    return (
        texts.to_frame("text")
        .select(pl.when(line.str.len_chars() > HEADLINE_LENGTH).then(cut).otherwise(line))
        .to_series()
    )


def join_words(columns: np.ndarray, words: Texts) -> list[str]:
    """For each row of `columns`, its words with commas between. -1 stands for no word."""
    sizes = words.offsets[columns + 1] - words.offsets[columns]
    joined = np.empty(int(sizes.clip(min=0).sum()) + 2 * columns.size + len(columns), np.uint8)
    return storage.unpack_strings(joined[: _join(columns, words.data, words.offsets, joined)])


@kernel
def _join(columns: np.ndarray, data: np.ndarray, offsets: np.ndarray, joined: np.ndarray) -> int:
    filled = 0
    for row in range(len(columns)):
        first = filled
        for place in range(columns.shape[1]):
            column = columns[row, place]
            if column >= 0:
                if filled > first:
                    joined[filled], joined[filled + 1] = _COMMA, _SPACE
                    filled += 2
                for position in range(offsets[column], offsets[column + 1]):
                    joined[filled] = data[position]
                    filled += 1
        joined[filled] = _NEWLINE
        filled += 1
    return filled
