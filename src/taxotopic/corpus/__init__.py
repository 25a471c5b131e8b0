"""The corpus: immutable shards of analysed documents, in memory or on disk."""

from taxotopic.corpus.collection import Collection, cut_shards, numbered_shards
from taxotopic.corpus.sampling import draw_sample, merge
from taxotopic.corpus.shard import Postings, Shard
from taxotopic.corpus.vocabulary import Vocabulary

__all__ = [
    "Collection",
    "Postings",
    "Shard",
    "Vocabulary",
    "cut_shards",
    "draw_sample",
    "merge",
    "numbered_shards",
]
