"""A tag's evidence, where a text has several: the passage around the word that speaks most for it."""

import numpy as np

from taxotopic._linalg.sparse import Csr, scale_rows
from taxotopic._runtime.kernels import kernel
from taxotopic.corpus import Shard
from taxotopic.tagging.features.names import Kind
from taxotopic.tagging.features.words import Features
from taxotopic.tagging.multi.cues import Cues

_CUE_VOTE = 100.0  # Far above what a corpus gives a word, which decides only where a tag has no clear cue.
_CLEAR_CUE = 0.2


def with_cues(votes: Csr, cues: Cues, features: Features, topic_count: int) -> Csr:
    """The `votes` for evidence (words × topics), with those of cues and of the words of names on top."""
    from scipy.sparse import csr_array

    names = features.names
    numbers = np.flatnonzero(names.kinds <= Kind.PART)
    owners = csr_array(
        (np.ones(len(numbers)), (numbers, names.topics[numbers])), (len(names.kinds), topic_count)
    )
    # Half, so that one word of a long name does not outdo a word that means the whole.
    shares = (
        cues.shares.matrix(topic_count) + (names.by_column.matrix(len(names.kinds)) @ owners).minimum(1) / 2
    )
    # Evidence is weighed by tf-idf, but a cue is no better for being rare. A phrase has no one place.
    is_word = np.arange(features.width) < len(features.vocabulary)
    shares = scale_rows(csr_array(shares.multiply(shares > _CLEAR_CUE)), _CUE_VOTE / (features.idf + 1))
    return Csr.of(scale_rows(shares + votes.matrix(topic_count), is_word).sorted_indices())


def passages(shard: Shard, features: Features, rows: np.ndarray, words: np.ndarray) -> list[str]:
    """For each of `rows`, the clause in which its one of `words` first stands. -1 gives an empty string."""
    analysis, places = shard.analysis, np.empty(len(rows), np.int64)
    _find(analysis.tokens, analysis.offsets, features.columns_of(shard), rows, words, places)
    return shard.analyser.clauses(shard.texts, rows, places)


@kernel
def _find(
    tokens: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    words: np.ndarray,
    places: np.ndarray,
) -> None:
    for pair in range(len(rows)):
        first, places[pair] = offsets[rows[pair]], -1
        for position in range(first, offsets[rows[pair] + (words[pair] >= 0)]):
            if columns[tokens[position]] == words[pair]:
                places[pair] = position - first
                break
