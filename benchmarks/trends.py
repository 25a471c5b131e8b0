"""Trends: how far each method's curves are from those of the gold labels. Lower is better.

    python benchmarks/trends.py DATA_FOLDER

Each figure is a mean over the topics that the labels use. The size error is
|found - true| / (found + true) of a topic's total. With checked labels, "held" is the share of the
intervals that hold the truth, in periods that have a checked document and a true one of the topic.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from archives import table
from labelled import blind, load

import taxotopic as tt
from taxotopic.corpus import Shard
from taxotopic.evaluation.distances import dtw_distance, euclidean_distance
from taxotopic.trends.calendar import period_of

CORPORA = {"crisislex_t26": "day", "wiki_stories": "week", "reuters21578": "week", "20ng": "week"}
CHECKED = 500


def keyword_counts(shard, tree):
    """Documents × topics: one where a document has every content word of the title."""
    stop_words, texts = (
        shard.analyser.stop_words,
        [set(terms) for terms in shard.analyser.terms(shard.text_column)],
    )
    titles = [set(terms) - stop_words for terms in shard.analyser.terms(tree.titles)]
    return np.array([[title <= text for title in titles] for text in texts], float)


def measure(folder, every):
    docs, taxonomy = load(folder)
    model = tt.fit(taxonomy, blind(docs))
    fitted = model.handle.fitted
    tree, shard = fitted.tree, Shard(blind(docs), fitted.analyser)
    tracked = model.track(blind(docs), every=every)
    periods = tracked["period"].unique().sort()
    period = periods.search_sorted(period_of(docs["date"], every)).to_numpy()

    def curves(members):
        """Documents × topics as periods × topics, descendants included."""
        sums = np.zeros((len(periods), len(tree)))
        np.add.at(sums, period, np.minimum(members @ tree.subtrees.T, 1))
        return sums

    def from_table(trends, column="popularity"):
        return trends[column].to_numpy().reshape(len(periods), -1)[:, tree.order]

    labels = np.column_stack([docs["labels"].list.contains(pl.lit(topic)).to_numpy() for topic in tree.ids])
    topics = pl.col("labels").list.join(";").replace("", "none")
    checked = model.track(
        blind(docs), every=every, checked=docs.sample(CHECKED, seed=0).select("id", topic=topics)
    )
    thesis = tt.fit(taxonomy, blind(docs), method="thesis").track(blind(docs), every=every, method="thesis")
    methods = {
        "Default": from_table(tracked),
        "Tagged documents": from_table(tracked, "documents"),
        f"With {CHECKED} checked": from_table(checked),
        "`--method thesis`": from_table(thesis),
        "Keyword counts": curves(keyword_counts(shard, tree)),
    }
    gold, used = curves(labels.astype(float)).T, labels.any(axis=0)
    low, high, total = (from_table(checked, column).T for column in ("low", "high", "total"))
    shares = gold / np.maximum(total, 1)
    held = ((low - 1e-5 <= shares) & (shares <= high + 1e-5))[(gold > 0) & (high - low < 1)].mean()
    for name, found in methods.items():
        pairs = list(zip(found.T[used], gold[used], strict=True))
        sizes = np.mean([abs(ours.sum() - true.sum()) / (ours.sum() + true.sum()) for ours, true in pairs])
        distances = [
            np.mean([distance(*pair) for pair in pairs]) for distance in (euclidean_distance, dtw_distance)
        ]
        figures = [f"{figure:.3f}" for figure in (*distances, sizes)]
        yield [f"{folder.name}, by {every}", name, *figures, f"{held:.1%}" * ("checked" in name)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    rows = [row for name, every in CORPORA.items() for row in measure(data / name, every)]
    table(
        "Distance from the true curves", ["Corpus", "Method", "Euclidean", "DTW", "Size error", "Held"], rows
    )


if __name__ == "__main__":
    main()
