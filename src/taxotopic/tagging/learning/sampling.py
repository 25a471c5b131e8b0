"""The documents that a fit looks at: a bounded sample, drawn so that rare topics keep their examples."""

from functools import partial

import numpy as np

from taxotopic._linalg.topk import best_in_rows
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection, Shard, Vocabulary, merge
from taxotopic.corpus.sampling import sampling_rate, select, uniform_rows
from taxotopic.tagging.features.lexicon import learn_features
from taxotopic.tagging.features.names import Name
from taxotopic.tagging.features.words import Features, Matching
from taxotopic.tagging.settings import LIMITS
from taxotopic.tagging.tree import Tree

_LEAST_HITS, _MOST_HITS = 2, 30


def draw(
    corpus: Collection, names: list[Name], tree: Tree, seed: int, workers: Workers
) -> tuple[Shard, np.ndarray, float]:
    """The sample, which of its documents were drawn uniformly, and at what rate. The rest match titles."""
    rate = sampling_rate(corpus, LIMITS.documents, LIMITS.tokens)
    if rate >= 1:
        return merge(corpus), np.ones(len(corpus), bool), 1.0
    # The added hits are bounded like the sample, in documents and in tokens.
    budget = LIMITS.added_matches * rate * len(corpus) / LIMITS.documents
    quota = int(np.clip(budget / len(tree), _LEAST_HITS, _MOST_HITS))
    best = np.zeros((0, 4))  # Topic, score, shard and row.
    features = learn_features(next(iter(corpus)), Vocabulary([], []), names, tree, Matching(), workers)
    found = workers.map_shards(partial(_best_hits, features, quota), enumerate(corpus))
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
    return merge(parts), np.concatenate(list(map(np.isin, rows, drawn))), rate


def _best_hits(features: Features, quota: int, numbered: tuple[int, Shard]) -> np.ndarray:
    number, shard = numbered
    matches = features.read_all(shard, Workers(1)).matches
    hits = best_in_rows(matches.matrix(len(features.names.ancestors)).T.tocsr(), quota).tocoo()
    return np.column_stack([hits.row, hits.data, np.full(hits.nnz, number), hits.col])


def _select(selection: tuple[Shard, np.ndarray]) -> Shard:
    return select(*selection)
