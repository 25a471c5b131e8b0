"""Adding topics to texts as pseudo-words, so that texts with no word in common can match."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._runtime import storage
from taxotopic._runtime.kernels import inlined, kernel, unsigned
from taxotopic.corpus import Shard
from taxotopic.topicmodels.lda.model import TopicModel, load_once

_SPACE, _UNDERSCORE, _NEWLINE = b" _\n"


@dataclass(frozen=True)
class Enricher:
    """A topic with at least `cutoff` of a text joins it `scale` × its share times, rounded up.

    A ten-word text's θ bets on two or three topics, and two texts on one subject often bet on
    different ones. So a share here is the mean of p(topic | word) over the text's words, of which
    half is passed on to the topics that the training documents mix with that topic.
    """

    model: TopicModel
    cutoff: float
    scale: float

    def __call__(self, shard: Shard) -> pl.DataFrame:
        """`id` and `text`: each document's terms other than stop words, then its pseudo-words."""
        analysis, topics = shard.analysis, self.model.topics
        lines = np.concatenate([_pseudo_words(topics.size), analysis.packed_terms])
        starts = np.concatenate([[0], (lines == _NEWLINE).nonzero()[0] + 1])
        sizes = starts[1:] - starts[:-1]
        texts: list[str] = []
        for counts in topics.blocks(self.model.counts(shard)):
            times, offsets = self._repeats(counts), analysis.offsets[len(texts) :][: counts.shape[0] + 1]
            most = sizes[topics.size :][analysis.tokens[offsets[0] : offsets[-1]]].sum() + len(times)
            written = np.empty(most + times.sum(axis=0) @ sizes[: topics.size], np.uint8)
            size = _write(lines, starts, analysis.tokens, offsets, analysis.is_content, times, written)
            texts += storage.unpack_strings(written[:size])
        return pl.DataFrame([shard.rows["id"], pl.Series("text", texts, pl.String)])

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers get a saved model's path, which is far quicker to send."""
        if self.model.part is None:
            return Enricher, (replace(self.model, assignments=np.empty(0)), self.cutoff, self.scale)
        return _reopen, (self.model.part, self.cutoff, self.scale)

    def _repeats(self, counts: csr_array) -> np.ndarray:
        """Documents × topics: how many times each pseudo-word is added."""
        shares = (self.model.spreading @ (counts @ self.model.topics.by_word).toarray().T).T
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
        # A sum's last bit depends on the size of the batch, and must not add a word at a share such as ½.
        times = np.ceil((shares * self.scale).round(9)) * (shares.round(9) >= self.cutoff)
        return np.ascontiguousarray(times, np.int32)


def _reopen(part: storage.Part, cutoff: float, scale: float) -> Enricher:
    return Enricher(load_once(part), cutoff, scale)


@lru_cache(maxsize=1)
def _pseudo_words(count: int) -> np.ndarray:
    return storage.pack_strings(f"topic:{number}" for number in range(count))


@inlined
def _copy(lines: np.ndarray, start: int, end: int, written: np.ndarray, size: int) -> int:
    """Add a line as one word, with a space in place of its line break."""
    for place in range(start, end - 1):
        byte = lines[unsigned(place)]
        written[unsigned(size)] = _UNDERSCORE if byte == _SPACE else byte
        size += 1
    written[unsigned(size)] = _SPACE
    return size + 1


@kernel
def _write(
    lines: np.ndarray,
    starts: np.ndarray,
    tokens: np.ndarray,
    offsets: np.ndarray,
    is_content: np.ndarray,
    times: np.ndarray,
    written: np.ndarray,
) -> int:
    """Write a line for each document, and return their bytes.

    `lines`, which begin at `starts`, are the pseudo-words and then the terms.
    """
    size, topics = 0, times.shape[1]
    for document in range(len(times)):
        first = size
        for position in range(offsets[document], offsets[document + 1]):
            if is_content[tokens[position]]:
                line = topics + tokens[position]
                size = _copy(lines, starts[line], starts[line + 1], written, size)
        for topic in range(topics):
            for _ in range(times[document, topic]):
                size = _copy(lines, starts[topic], starts[topic + 1], written, size)
        size += size == first
        written[size - 1] = _NEWLINE
    return size
