"""Tagging accuracy and calibration, beside the thesis's baselines, MiniLM and a supervised ceiling.

    python benchmarks/accuracy.py DATA_FOLDER [--corpora NAME...] [--documents N] [--no-encoder]

DATA_FOLDER has a folder for each corpus, with docs.parquet (id, text, labels) and taxonomy.csv.
Accuracy is the share of labelled documents whose best leaf is among their labels. A row "without" a
scorer has its weight at zero. With --no-encoder, every row is that of `--encoder none`.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from archives import table
from labelled import LANGUAGES, blind, load, zero_shot
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

import taxotopic as tt
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import collect
from taxotopic.corpus import Shard
from taxotopic.models.fitting import fit_model
from taxotopic.models.saving import Handle
from taxotopic.tagging.learning.sources import Sources
from taxotopic.tagging.settings import Settings
from taxotopic.tagging.tree import Tree
from taxotopic.text.encoder import choose_cache, choose_encoder

CORPORA = ("20ng", "agnews", "amazon9k", "reuters21578", "searchsnippets", "thucnews", "vnexpress")
ZERO_SHOT_SAMPLE = 1500
EXAMPLES = 5
SCORERS = {
    "meaning": ["meaning"],
    "title matches": ["titles"],
    "the word model": ["words", "ancestor_words"],
    "centroids": ["centroids", "ancestor_centroids"],
    "neighbours": ["neighbours"],
}


def hits(topics, docs):
    return np.array([topic in labels for topic, labels in zip(topics, docs["labels"].to_list(), strict=True)])


def calibration_error(scores, right):
    """The mean gap between score and accuracy over ten bins of equal width."""
    bins = np.minimum((scores * 10).astype(int), 9)
    return np.abs(np.bincount(bins, scores - right)).sum() / len(scores)


def naive_bayes(model, docs, shrinkage):
    """The best leaf under the hierarchical model's word distributions, alone or averaged along its path."""
    fitted = model.handle.fitted
    tree, sampler = fitted.tree, fitted.method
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


def without_each_scorer(taxonomy, docs, language, encoder, cache):
    """Each scorer's name, and the model that is fitted without it."""
    with Workers(None, quiet=True) as workers:
        documents = collect(blind(docs), language, {}, workers)
        sources, vectors = Sources(documents), choose_cache(cache)
        chosen = choose_encoder(encoder, language, sources.some_texts())
        how = {"method": "default", "encoder": chosen, "fast": False, "cache": vectors, "seed": 0}
        how["multi"] = False
        for name, weights in SCORERS.items():
            # Without an encoder there is no meaning, and without titles there is then nothing to start from.
            if chosen is not None or name not in ("meaning", "title matches"):
                settings = replace(Settings(), **dict.fromkeys(weights, 0.0))
                fitted = fit_model(
                    Tree(taxonomy), documents.analyser, sources, **how, workers=workers, settings=settings
                )
                yield name, tt.Model(Handle(fitted, cache=vectors))


def measure(folder, most, with_encoder, cache):
    docs, taxonomy = load(folder)
    docs, encoder = docs[:most], None if with_encoder else "none"
    labelled, language = docs.filter(pl.col("labels").list.len() > 0), LANGUAGES.get(folder.name, "en")
    corpus = tt.Corpus.read(blind(docs), language=language)

    def fit(**options):
        return tt.fit(taxonomy, corpus, **{"encoder": encoder, "cache": cache} | options)

    def accuracy(model, rows=labelled):
        return hits(model.classify(blind(rows), leaf=True)["topic"], rows).mean()

    default, thesis = fit(), fit(method="thesis")
    tags = default.classify(blind(labelled), leaf=True)
    figures = {"Default": hits(tags["topic"], labelled).mean()}
    if with_encoder:
        figures["`--fast`"] = accuracy(fit(fast=True))
        figures["`--encoder none`"] = accuracy(fit(encoder="none"))
    for name, model in without_each_scorer(taxonomy, docs, language, encoder, cache):
        figures[f"Default without {name}"] = accuracy(model)
    if with_encoder and language == "en":
        sample = labelled.head(ZERO_SHOT_SAMPLE)
        figures["MiniLM zero-shot"] = hits(zero_shot(sample["text"].to_list(), taxonomy), sample).mean()
    figures["`--method thesis`"] = accuracy(thesis)
    figures["Flat naive Bayes"] = hits(naive_bayes(thesis, labelled, False), labelled).mean()
    figures["Shrinkage naive Bayes"] = hits(naive_bayes(thesis, labelled, True), labelled).mean()
    figures["Supervised linear SVM"] = supervised(labelled, default.handle.fitted.analyser)

    # Only topics with plenty of documents give examples, so that some remain to be scored.
    named = labelled.with_columns(topic=pl.col("labels").list.first())
    chosen = (pl.int_range(pl.len()).over("topic") < EXAMPLES) & (pl.len().over("topic") >= 4 * EXAMPLES)
    examples, rest = named.filter(chosen).select("text", "topic"), named.filter(~chosen)
    if len(examples):
        figures["Default, on the rest"] = accuracy(default, rest)
        figures["Five examples a topic, on the rest"] = accuracy(fit(examples=examples), rest)
    scores = tags["score"].fill_null(0).to_numpy()
    figures["Calibration error of the default"] = calibration_error(scores, hits(tags["topic"], labelled))
    untagged = default.classify(blind(labelled))["topic"].null_count()
    return figures | {"Left untagged without `--leaf`": untagged / len(labelled)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-encoder", action="store_true")
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--documents", type=int, help="use only so many of each corpus")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:  # The fits of one corpus share the encoder's vectors.
        columns = [
            measure(options.data / name, options.documents, not options.no_encoder, cache)
            for name in options.corpora
        ]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[name, *(f"{c[name]:.3f}" if name in c else "" for c in columns)] for name in names]
    table("Accuracy of the best leaf", ["", *options.corpora], rows)


if __name__ == "__main__":
    main()
