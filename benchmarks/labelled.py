"""What the benchmarks on labelled corpora share: loading them, and the MiniLM zero-shot rival."""

from functools import cache

import numpy as np
import polars as pl

import taxotopic as tt
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.tree import Tree
from taxotopic.text.encoder.choosing import from_hub
from taxotopic.text.encoder.defaults import ENGLISH, Source

# By its name alone, this would be the quantised default.
FULL_PRECISION = Source(ENGLISH.name, ("onnx/model.onnx",), ENGLISH.revision)
RIVAL_TOKENS = 256
LANGUAGES = {"thucnews": "zh", "vnexpress": "vi"}


def load(folder):
    """A corpus in a fixed random order, with `id text labels` and perhaps `date`, and its taxonomy."""
    docs = pl.read_parquet(folder / "docs.parquet")
    docs = docs[np.random.default_rng(0).permutation(len(docs))]
    return docs, tt.Taxonomy.read(folder / "taxonomy.csv")


def blind(docs):
    """The documents without their labels."""
    return docs.select(name for name in ("id", "text", "date") if name in docs.columns)


@cache
def rival():
    return from_hub(FULL_PRECISION, quiet=False)


def topic_texts(tree):
    """Each topic as "parent: title. synonyms; definition"."""
    synonyms, definitions = map(tree.in_order, (tree.taxonomy.synonyms, tree.taxonomy.definitions))
    for parent, title, some, definition in zip(tree.parents, tree.titles, synonyms, definitions, strict=True):
        details = "; ".join(filter(None, [", ".join(some), definition]))
        yield (f"{tree.titles[parent]}: {title}" if parent >= 0 else title) + (details and f". {details}")


def zero_shot(texts, taxonomy, threads=None):
    """Each text's nearest leaf by MiniLM at full precision, which reads the first 256 tokens."""
    tree = Tree(taxonomy)
    with Workers(threads, quiet=True) as workers:
        documents, topics = (
            rival().embed(each, workers, tokens=RIVAL_TOKENS) for each in (texts, list(topic_texts(tree)))
        )
    return [tree.ids[topic] for topic in np.where(tree.is_leaf, documents @ topics.T, -2).argmax(axis=1)]
