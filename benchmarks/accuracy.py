"""Tagging accuracy and calibration, beside the thesis's baselines, MiniLM and a supervised ceiling.

    python benchmarks/accuracy.py DATA_FOLDER [--no-encoder]

DATA_FOLDER has a folder for each corpus, with docs.parquet (id, text, labels) and taxonomy.csv.
Accuracy is the share of labelled documents whose best leaf is among their labels. With the encoder
this takes about ten minutes on two cores.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from archives import table
from labelled import ENCODER, LANGUAGES, blind, load, zero_shot
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

import taxotopic as tt
from taxotopic.corpus import Shard

CORPORA = ("20ng", "agnews", "amazon9k", "reuters21578", "searchsnippets", "thucnews", "vnexpress")
ZERO_SHOT_SAMPLE = 1500
EXAMPLES = 5


def hits(topics, docs):
    return np.array([topic in labels for topic, labels in zip(topics, docs["labels"].to_list(), strict=True)])


def calibration_error(scores, right):
    """The mean gap between score and accuracy over ten bins of equal width."""
    bins = np.minimum((scores * 10).astype(int), 9)
    return np.abs(np.bincount(bins, scores - right)).sum() / len(scores)


def naive_bayes(model, docs, shrinkage):
    """The best leaf under the hierarchical model's word distributions, alone or averaged along its path."""
    fitted = model.handle.fitted
    tree, sampler = fitted.tree, fitted.classifier
    nodes = len(tree) + 1
    models = sampler.models.matrix(2 * nodes)[:, :nodes].toarray() + sampler.bases[:nodes]
    leaves = np.flatnonzero(tree.is_leaf & (sampler.bases[1:nodes] > 0))
    paths = [[0, *(tree.lineages[leaf, : tree.depths[leaf]] + 1)] for leaf in leaves]
    words = np.column_stack([models[:, path if shrinkage else path[-1:]].mean(axis=1) for path in paths])
    counts = fitted.features.vocabulary.counts(Shard(docs.select("id", "text"), fitted.analyser))
    return [tree.ids[leaf] for leaf in leaves[(counts @ np.log(words[: counts.shape[1]])).argmax(axis=1)]]


def supervised(docs, analyser):
    """A linear SVM on tf-idf of the same terms, trained on four fifths of the labels."""
    train, test = docs[: len(docs) * 4 // 5], docs[len(docs) * 4 // 5 :]
    words = TfidfVectorizer(analyzer=list, sublinear_tf=True)
    features = words.fit_transform(analyser.terms(train["text"]))
    classifier = LinearSVC(random_state=0).fit(features, train["labels"].list.first())
    return hits(classifier.predict(words.transform(analyser.terms(test["text"]))), test).mean()


def measure(folder, with_encoder):
    docs, taxonomy = load(folder)
    labelled, language = docs.filter(pl.col("labels").list.len() > 0), LANGUAGES.get(folder.name)
    corpus = tt.Corpus.read(blind(docs), language=language)

    def accuracy(model, rows=labelled):
        return hits(model.classify(blind(rows), leaf=True)["topic"], rows).mean()

    default, thesis = tt.fit(taxonomy, corpus), tt.fit(taxonomy, corpus, method="thesis")
    tags = default.classify(blind(labelled), leaf=True)
    figures = {"Default": hits(tags["topic"], labelled).mean()}
    if with_encoder and language is None:
        sample = labelled.head(ZERO_SHOT_SAMPLE)
        figures["`--encoder`"] = accuracy(tt.fit(taxonomy, corpus, encoder=ENCODER))
        figures["MiniLM zero-shot"] = hits(zero_shot(sample["text"].to_list(), taxonomy), sample).mean()
    figures["`--method thesis`"] = accuracy(thesis)
    figures["Flat naive Bayes"] = hits(naive_bayes(thesis, labelled, False), labelled).mean()
    figures["Shrinkage naive Bayes"] = hits(naive_bayes(thesis, labelled, True), labelled).mean()
    figures["Supervised linear SVM"] = supervised(labelled, default.handle.fitted.analyser)

    # Only topics with plenty of documents give examples, so that some remain to be scored.
    named = labelled.with_columns(topic=pl.col("labels").list.first())
    chosen = (pl.int_range(pl.len()).over("topic") < EXAMPLES) & (pl.len().over("topic") >= 4 * EXAMPLES)
    examples, rest = named.filter(chosen).select("text", "topic"), named.filter(~chosen)
    figures["Default, on the rest"] = accuracy(default, rest)
    figures["Five examples a topic, on the rest"] = accuracy(
        tt.fit(taxonomy, corpus, examples=examples), rest
    )
    scores = tags["score"].fill_null(0).to_numpy()
    figures["Calibration error of the default"] = calibration_error(scores, hits(tags["topic"], labelled))
    untagged = default.classify(blind(labelled))["topic"].null_count()
    return figures | {"Left untagged without `--leaf`": untagged / len(labelled)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-encoder", action="store_true")
    options = parser.parse_args()
    columns = [measure(options.data / name, not options.no_encoder) for name in CORPORA]
    rows = [[name, *(f"{c[name]:.3f}" if name in c else "" for c in columns)] for name in columns[0]]
    table("Accuracy of the best leaf", ["", *CORPORA], rows)


if __name__ == "__main__":
    main()
