"""Everything that a fit may learn from, joined into one bounded shard."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection, Shard, merge
from taxotopic.tagging.features.cleaning import cleaned, find_notices
from taxotopic.tagging.features.names import Name
from taxotopic.tagging.learning.placing import rows_for
from taxotopic.tagging.learning.sampling import draw
from taxotopic.tagging.tree import Tree


@dataclass(frozen=True)
class Labelled:
    """Documents that come with topics. `weights` is documents × topics, 1 for each certain label.

    A weight is negative where the topic is ruled out. `is_none` marks the documents that have no topic.
    `is_drawn` if they were not picked for their topics.
    """

    shard: Shard
    weights: csr_array
    is_none: np.ndarray
    is_drawn: bool = False


@dataclass(frozen=True)
class Sources:
    """The user's `documents`, general `references`, pages that services `found`, and `examples`."""

    documents: Collection | None
    references: Sequence[Collection] = ()
    found: Sequence[Labelled] = ()
    examples: Labelled | None = None

    def some_texts(self) -> list[str]:
        """A few texts of the first source that there is."""
        corpora = [*filter(None, [self.documents]), *self.references]
        shard = corpora[0].shards[0] if corpora else (self.examples or self.found[0]).shard
        return shard.texts.spread()


@dataclass(frozen=True)
class Sample:
    """Everything that the fit reads, as one shard that starts with `own_count` of the user's documents.

    `is_whole` if those are all of them. `presence` is below one for a title match that was added to a
    uniform sample, and `stands_for` is the number of the user's documents that a row represents. `found`,
    `examples` and `ruled_out` are documents × topics, and never negative. `is_none` marks the examples that
    have no topic. An example that is among the user's documents has that row. The `notices` have been taken
    out of the texts.
    """

    shard: Shard
    own_count: int
    is_whole: bool
    notices: np.ndarray
    presence: np.ndarray
    stands_for: np.ndarray
    found: csr_array
    examples: csr_array
    ruled_out: csr_array
    is_none: np.ndarray
    are_examples_drawn: bool

    @property
    def is_labelled(self) -> np.ndarray:
        return self.is_none | (np.diff(self.examples.indptr) + np.diff(self.ruled_out.indptr) > 0)


def gather(sources: Sources, names: list[Name], tree: Tree, seed: int, workers: Workers) -> Sample:
    shards, presence, stands_for = [], np.zeros(0), np.zeros(0)
    if sources.documents is not None:
        shard, is_uniform, rate = draw(sources.documents, names, tree, seed, workers)
        shards.append(shard)
        presence, stands_for = np.where(is_uniform, 1, rate), is_uniform / rate
    notices = find_notices(shards[0]) if shards else np.zeros(0, np.int64)
    shards += [draw(reference, names, tree, seed, workers)[0] for reference in sources.references]
    own = shards[0] if len(presence) else None
    labelled = [*sources.found, *filter(None, [sources.examples])]
    placed = []
    for given in labelled:
        rows, new = rows_for(given.shard, own if given is sources.examples else None, sum(map(len, shards)))
        placed.append(rows)
        shards += [new] if len(new) else []
    total = sum(map(len, shards))
    found = examples = csr_array((total, len(tree)), dtype=np.float32)
    is_none = np.zeros(total, bool)
    for given, rows in zip(labelled, placed, strict=True):
        weights, is_none[rows] = given.weights.tocoo(), given.is_none
        labels = csr_array((weights.data, (rows[weights.row], weights.col)), shape=found.shape)
        found, examples = (found, labels) if given is sources.examples else (found + labels, examples)
    own_count, others = len(presence), (0, total - len(presence))
    return Sample(
        cleaned(merge(shards), notices),
        own_count,
        bool((stands_for == 1).all()),
        notices,
        np.pad(presence, others, constant_values=1),
        np.pad(stands_for, others),
        found,
        examples.maximum(0),
        (-examples).maximum(0),
        is_none,
        sources.examples is not None and sources.examples.is_drawn,
    )
