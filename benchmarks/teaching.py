"""What labels teach: accuracy by the number of examples, chosen at random or by `review`.

    python benchmarks/teaching.py DATA_FOLDER [--corpora NAME...] [--draws N]
    python benchmarks/teaching.py DATA_FOLDER --joined

Each draw fits on 3,000 labelled documents. Examples come from the first 2,000, with the gold labels as a
person's answers, and the best leaf is scored on the other 1,000. With --joined, the corpora and their
taxonomies become one, and up to 100,000 of its documents are examples.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from accuracy import hits
from archives import table
from labelled import LANGUAGES, blind, load

import taxotopic as tt

CORPORA = ("20ng", "agnews", "amazon9k", "banking77", "cap_bills", "reuters21578", "searchsnippets")
SIZES = (5, 20, 100, 400)


def accuracies(docs, taxonomy, how):
    """Accuracy and mean score with no example, with each of `SIZES` at random, and as `review` chooses."""
    pool, test = docs[:-1000], docs[-1000:]

    def fit(ids):
        given = pool.filter(pl.col("id").is_in(ids)).select("id", topic="labels").explode("topic")
        return tt.fit(taxonomy, blind(docs), examples=given if ids else None, **how)

    first = fit([])
    orders = pool["id"], first.review(blind(pool), size=max(SIZES), quiet=True)["id"]
    models = [first, *(fit(ids[:size].to_list()) for ids in orders for size in SIZES)]
    tags = [model.classify(blind(test), leaf=True) for model in models]
    return [hits(each["topic"], test).mean() for each in tags], [each["score"].mean() for each in tags]


def curves(folder, names, draws, cache):
    rows = []
    for name in names:
        docs, taxonomy = load(folder / name)
        docs = docs.filter(pl.col("labels").list.len() > 0)
        how = {"language": LANGUAGES.get(name, "en"), "cache": cache, "quiet": True}
        samples = (docs.sample(min(len(docs), 3000), shuffle=True, seed=draw) for draw in range(draws))
        rows.append(np.mean([accuracies(sample, taxonomy, how) for sample in samples], axis=0))
    header = ["", "None", *(f"{size} {kind}" for kind in ("random", "by `review`") for size in SIZES)]
    means = np.mean(rows, axis=0)
    named = zip([*names, "Mean", "Mean score"], [*(row[0] for row in rows), *means], strict=True)
    table("Accuracy by examples", header, [[name, *(f"{each:.3f}" for each in row)] for name, row in named])


def joined(folder, names):
    documents, nodes = [], []
    for name in names:
        docs, taxonomy = load(folder / name)
        documents.append(docs.select("text", topic=f"{name}:" + pl.col("labels").list.first()))
        nodes.append(taxonomy.to_frame().select(pl.col("id", "parent").str.replace("^", f"{name}:"), "title"))
    docs = pl.concat(documents).drop_nulls().unique("text", maintain_order=True)
    docs = docs.sample(fraction=1, shuffle=True, seed=0).with_columns(labels=pl.concat_list("topic"))
    test, given = docs[:3000], docs[3000:103_000]
    start = time.process_time()
    model = tt.fit(pl.concat(nodes), blind(given), examples=given.drop("labels"), language="en", quiet=True)
    seconds, found = time.process_time() - start, model.classify(blind(test), leaf=True)["topic"]
    row = [f"{len(given):,}", f"{len(model.taxonomy):,}", f"{seconds:.0f}", f"{hits(found, test).mean():.3f}"]
    table("Many examples", ["Examples", "Topics", "CPU seconds", "Accuracy"], [row])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--draws", type=int, default=2)
    parser.add_argument("--joined", action="store_true")
    given = parser.parse_args()
    if given.joined:
        return joined(given.data, [*given.corpora, "crisislex_t26", "wiki_stories"])
    with tempfile.TemporaryDirectory() as cache:
        curves(given.data, given.corpora, given.draws, os.environ.get("TAXOTOPIC_CACHE", cache))


if __name__ == "__main__":
    main()
