"""Reference articles as passages. A long article touches many topics; a passage is about one."""

from collections.abc import Iterator

import polars as pl

from taxotopic.corpus import Shard

_LENGTH, _HEADING = 1000, 80  # Characters.


def passages_of(shard: Shard) -> pl.DataFrame:
    """`id text`. Each passage after an article's first starts with its heading again."""
    texts = pl.Series([passage for text in shard.text_column for passage in _cut(text)], dtype=pl.String)
    return pl.DataFrame({"text": texts}).with_columns(id=pl.lit(""))


def _cut(text: str) -> Iterator[str]:
    heading, start = text[: max(text.find("\n", 0, _HEADING), 0)], 0
    while start < len(text):
        space = text.find(" ", start + _LENGTH, start + _LENGTH + _HEADING)
        end = len(text) if len(text) - start < 1.5 * _LENGTH else space if space >= 0 else start + _LENGTH
        yield f"{heading}\n\n{text[start:end]}" if start else text[:end]
        start = end
