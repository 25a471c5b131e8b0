"""What the benchmarks on labelled corpora share: loading them, and the MiniLM zero-shot rival."""

import numpy as np
import polars as pl
from taxotopic.tagging.encoder import Encoder, topic_texts

import taxotopic as tt
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.tree import Tree

ENCODER = "Xenova/all-MiniLM-L6-v2"
LANGUAGES = {"thucnews": "zh", "vnexpress": "vi"}


def load(folder):
    """A corpus in a fixed random order, with `id text labels` and perhaps `date`, and its taxonomy."""
    docs = pl.read_parquet(folder / "docs.parquet")
    docs = docs[np.random.default_rng(0).permutation(len(docs))]
    return docs, tt.Taxonomy.read(folder / "taxonomy.csv")


def blind(docs):
    """The documents without their labels."""
    return docs.select(name for name in ("id", "text", "date") if name in docs.columns)


def zero_shot(texts, taxonomy, threads=None):
    """Each text's nearest leaf, by the cosine between its first 256 tokens and "parent: title"."""
    tree, encoder = Tree(taxonomy), Encoder(ENCODER, tokens=256)
    with Workers(threads, quiet=True) as workers:
        closeness = encoder.embed(texts, workers) @ encoder.embed(topic_texts(tree), workers).T
    return [tree.ids[topic] for topic in np.where(tree.is_leaf, closeness, -2).argmax(axis=1)]
