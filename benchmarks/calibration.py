"""Fits the `Weights` of tagging/learning/relevance.py, which decide whether a document has any topic.

    python benchmarks/calibration.py DATA_FOLDER [--corpora NAME...] [--documents N] [--no-encoder]

Each task withholds topics from a labelled corpus, so that some documents have none. A logistic regression
then tells those from the rest. The loss is the weighted log loss of each corpus under the weights that the
others give. A fit also shifts the log odds by its corpus's coverage, which no figure here includes.
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from archives import table
from labelled import LANGUAGES, load

import taxotopic as tt
from taxotopic._linalg.sparse import values_at
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import collect
from taxotopic.corpus import Shard
from taxotopic.tagging.calibrating import logistic
from taxotopic.tagging.combining import CANDIDATES, rank
from taxotopic.tagging.features.cleaning import cleaned
from taxotopic.tagging.features.names import names_of
from taxotopic.tagging.learning.preparing import prepare
from taxotopic.tagging.learning.regions import Regions
from taxotopic.tagging.learning.relevance import WITH_ENCODER, WITHOUT_ENCODER, Signals, Weights
from taxotopic.tagging.learning.sources import Sources, gather
from taxotopic.tagging.learning.teaching import teach
from taxotopic.tagging.learning.training import Trainer
from taxotopic.tagging.scorers.titles import wholeness
from taxotopic.tagging.settings import Settings
from taxotopic.tagging.tree import Tree
from taxotopic.text.encoder import choose_cache, choose_encoder
from taxotopic.text.encoder.defaults import ENGLISH

CORPORA = (
    *("20ng", "agnews", "amazon9k", "banking77", "cap_bills", "iptc_headlines"),
    *("reuters21578", "searchsnippets", "thucnews", "vnexpress"),
)
# A kind and its documents. "all" keeps every topic, "most" three fifths of the branches, and "few" a handful
# of topics. "new" is like "most", but the fit sees no withheld subject, and other texts are judged.
TASKS = (
    *(("all", 400), ("all", 6000), ("most", 500), ("most", 3000)),
    *(("few", 600), ("few", 3000), ("few", 6000), ("new", 2000)),
)
LEAST_CASES, MOST_CASES = 12, 600  # Of each answer in a task.
RIDGE, STEPS = 2.0, 10


class Cases(NamedTuple):
    """`terms` is documents × (the best topic, its top-level ancestor) × the fields of `Weights`."""

    terms: np.ndarray
    has_topic: np.ndarray
    weights: np.ndarray
    corpora: np.ndarray
    kinds: np.ndarray

    def where(self, chosen):
        return Cases(*(column[chosen] for column in self))

    def log_odds(self, weights):
        return (self.terms @ weights).max(axis=1)


def withhold(docs, taxonomy, kind, generator):
    """The taxonomy that is left, and each document's topics in it."""
    lineages = {}
    for topic, parent in zip(taxonomy.ids, taxonomy.parents, strict=True):
        lineages[topic] = [*(lineages[taxonomy.ids[parent]] if parent >= 0 else ()), topic]
    labels = [{each for topic in some for each in lineages[topic]} for some in docs["labels"].to_list()]
    nodes, kept = taxonomy.to_frame(), set(lineages)
    if kind == "few":
        sizes = Counter(topic for some in labels for topic in some)
        usual = [topic for topic in lineages if 0.008 < sizes[topic] / len(docs) < 0.3]
        drawn = set(generator.permutation(usual)[: np.clip(len(usual) // 4, 2, 8)].tolist())
        kept = {topic for topic in drawn if drawn.isdisjoint(lineages[topic][:-1])}
        nodes = nodes.with_columns(parent=pl.lit(None, pl.String))
    elif kind != "all":
        tops = [topic for topic, lineage in lineages.items() if len(lineage) == 1]
        drawn = set(generator.permutation(tops)[: max(len(tops) * 3 // 5, 2)].tolist())
        kept = {topic for topic, lineage in lineages.items() if lineage[0] in drawn}
    return tt.Taxonomy.read(nodes.filter(pl.col("id").is_in(list(kept)))), [some & kept for some in labels]


def signals_of(tree, texts, judged, language, encoder, cache, workers):
    """Fit on `texts`. For the `judged` texts, give the terms of `Cases` and the best top-level topic."""
    documents, settings = collect(texts, language, {}, workers), Settings()
    names = names_of(tree, documents.analyser)
    sample = gather(Sources(documents), names, tree, 0, workers)
    features, embedder, data = prepare(
        sample,
        names,
        tree,
        encoder=encoder,
        fast=False,
        cache=cache,
        settings=settings,
        seed=0,
        workers=workers,
    )
    trainer = Trainer(data, settings, 0, workers)
    trained = teach(trainer)[0]
    signals = Signals(
        trainer, trained, Regions.of(data.batch.vectors, trainer.centroids.axis_weights, data.weights)
    )

    shard = cleaned(Shard(pl.DataFrame({"text": judged}), documents.analyser), sample.notices)
    batch = replace(embedder, cache=cache).embedded(features.read_all(shard, workers), shard)
    topics = rank(batch, trained.scorers, trained.biases, tree, CANDIDATES)[0]
    rows, best = np.arange(batch.size), topics[:, 0].clip(min=0)
    titled, tops = wholeness(values_at(batch.matches, topics)[:, 0]), tree.lineages[best, 0]
    # The log odds are linear in the weights, so a weight of one beside zeros gives its term.
    alone = [signals.relevance(Weights(*unit)) for unit in np.eye(len(Weights._fields)).tolist()]
    terms = [[each.log_odds(batch, rows, nodes, titled) for each in alone] for nodes in (best, tops)]
    return np.array(terms, float).transpose(2, 0, 1), np.where(topics[:, 0] >= 0, tops, -1)


def cases_of(folder, most, encoder, cache, workers):
    docs, taxonomy = load(folder)
    docs = docs.filter(pl.col("labels").list.len() > 0)
    for seed, (kind, size) in enumerate(TASKS):
        left, labels = withhold(docs, taxonomy, kind, np.random.default_rng(seed))
        tree, size, has_topic = Tree(left), min(size, most, len(docs)), np.array(list(map(bool, labels)))
        seen = judged = np.arange(size)
        if kind == "new":
            seen, unseen = np.split(np.flatnonzero(has_topic), [min(size, has_topic.sum() * 2 // 3)])
            judged = np.append(np.flatnonzero(~has_topic)[: size // 3], unseen[: size // 2])
        texts = (docs["text"].fill_null("").gather(rows).to_list() for rows in (seen, judged))
        terms, tops = signals_of(tree, *texts, LANGUAGES.get(folder.name, "en"), encoder, cache, workers)
        # A document in the wrong branch is an error of ranking, and says nothing about relevance.
        is_right = np.array([tree.ids[top] in labels[row] for top, row in zip(tops, judged, strict=True)])
        for answer, chosen in ((True, is_right), (False, ~has_topic[judged])):
            rows = np.flatnonzero(chosen & (tops >= 0))[:MOST_CASES]
            if len(rows) >= LEAST_CASES:
                # Both answers weigh the same in a task, and small tasks, which are noisy, weigh less.
                shared = answer, min(size, 3000) ** 0.5 / len(rows), folder.name, kind
                yield Cases(terms[rows], *(np.full(len(rows), value) for value in shared))


def regress(cases):
    """Newton's method. After two steps, each document counts by whichever of its two topics is closer."""
    weights, ridge = np.zeros(len(Weights._fields)), RIDGE * np.eye(len(Weights._fields))
    rows, shares = np.arange(len(cases.terms)), cases.weights / cases.weights.mean()
    for step in range(STEPS):
        terms = cases.terms[rows, (cases.terms @ weights).argmax(axis=1) * (step > 1)]
        chances = logistic(terms @ weights)
        slope = terms.T @ (shares * (cases.has_topic - chances)) - ridge @ weights
        weights += np.linalg.solve((terms.T * shares * chances * (1 - chances)) @ terms + ridge, slope)
    return weights


def report(name, cases, present):
    held_out, corpora = np.zeros(len(cases.terms)), np.unique(cases.corpora)
    for corpus in corpora:
        is_own = cases.corpora == corpus
        held_out[is_own] = cases.where(is_own).log_odds(regress(cases.where(~is_own)))

    def figures(chosen, log_odds):
        some, log_odds = cases.where(chosen), log_odds[chosen]
        loss = np.average(
            np.logaddexp(0, np.where(some.has_topic, -log_odds, log_odds)), weights=some.weights
        )
        rates = [
            f"{np.average(log_odds[side] > 0, weights=some.weights[side]):.2f}" if side.any() else ""
            for side in (some.has_topic, ~some.has_topic)
        ]
        return [f"{loss:.3f}", *rates]

    groups = {corpus: cases.corpora == corpus for corpus in corpora}
    groups |= {f'Tasks "{kind}"': cases.kinds == kind for kind in np.unique(cases.kinds)}
    groups["All"] = np.ones(len(held_out), bool)
    now = cases.log_odds(np.array(present))
    rows = [[group, *figures(chosen, held_out), *figures(chosen, now)] for group, chosen in groups.items()]
    measures = ["Loss", "Rightly tagged", "Wrongly tagged"]
    header = ["", *measures, *(f"{measure}, present weights" for measure in measures)]
    table(f"{name}, with each corpus left out", header, rows)
    print(f"{name} = {Weights(*regress(cases).round(2).tolist())}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--documents", type=int, default=6000, help="the most in any task")
    parser.add_argument("--no-encoder", action="store_true")
    given = parser.parse_args()
    english = [name for name in given.corpora if name not in LANGUAGES]
    if len(given.corpora if given.no_encoder else english) < 2:
        parser.error("Leaving a corpus out takes two or more, and with the encoder they must be in English.")
    runs = [("WITHOUT_ENCODER", WITHOUT_ENCODER, given.corpora, None)]
    if not given.no_encoder:
        runs.append(("WITH_ENCODER", WITH_ENCODER, english, choose_encoder(ENGLISH.name, "en", [])))
    with tempfile.TemporaryDirectory() as folder, Workers(None, quiet=True) as workers:
        for name, present, corpora, encoder in runs:
            how = given.documents, encoder, choose_cache(folder), workers
            parts = [part for corpus in corpora for part in cases_of(given.data / corpus, *how)]
            report(name, Cases(*map(np.concatenate, zip(*parts, strict=True))), present)


if __name__ == "__main__":
    main()
