"""The documents that a fit looks at: a bounded sample, drawn so that rare topics keep their examples."""

from functools import partial
from typing import NamedTuple

import numpy as np

from taxotopic.guided.features import Features
from taxotopic.guided.learning import best_in_rows
from taxotopic.guided.names import Name
from taxotopic.guided.settings import Settings
from taxotopic.guided.tree import Tree
from taxotopic.shards import Collection, Shard, merge
from taxotopic.shards.sampling import sampling_rate, select, uniform_rows
from taxotopic.workers import Workers

_LEAST_HITS, _MOST_HITS = 2, 30


class Sample(NamedTuple):
    """Each of the `drawn` documents stands for 1 / `rate` of the corpus.

    The others are added title matches.
    """

    shard: Shard
    drawn: np.ndarray
    rate: float


def draw(
    corpus: Collection, names: list[Name], tree: Tree, settings: Settings, seed: int, workers: Workers
) -> Sample:
    rate = sampling_rate(corpus, settings.most_documents, settings.most_tokens)
    if rate >= 1:
        return Sample(merge(corpus), np.ones(len(corpus), bool), 1.0)
    # The added hits are bounded like the sample, in documents and in tokens.
    budget = settings.most_added_hits * rate * len(corpus) / settings.most_documents
    quota = int(np.clip(budget / len(tree), _LEAST_HITS, _MOST_HITS))
    best = np.zeros((0, 4))  # Topic, score, shard and row.
    found = workers.map_shards(partial(_best_hits, names, tree, settings, quota), enumerate(corpus))
    for hits in workers.progress(found, "Finding examples", len(corpus.shards)):
        best = np.concatenate([best, hits])
        best = best[np.lexsort((-best[:, 1], best[:, 0]))]
        best = best[np.arange(len(best)) - np.searchsorted(best[:, 0], best[:, 0]) < quota]

    drawn = [uniform_rows(len(shard), rate, seed, number) for number, shard in enumerate(corpus.shards)]
    rows = [
        np.union1d(uniform, best[best[:, 2] == number, 3].astype(np.int64))
        for number, uniform in enumerate(drawn)
    ]
    parts = workers.map_shards(_select, zip(corpus, rows, strict=True))
    return Sample(merge(parts), np.concatenate(list(map(np.isin, rows, drawn))), rate)


def _best_hits(
    names: list[Name], tree: Tree, settings: Settings, quota: int, numbered: tuple[int, Shard]
) -> np.ndarray:
    number, shard = numbered
    alone = Workers(1)
    matches = Features.learn(shard, names, tree, settings, 0, alone).read_all(shard, alone).matches
    hits = best_in_rows(matches.matrix(len(tree)).T.tocsr(), quota).tocoo()
    return np.column_stack([hits.row, hits.data, np.full(hits.nnz, number), hits.col])


def _select(selection: tuple[Shard, np.ndarray]) -> Shard:
    return select(*selection)
