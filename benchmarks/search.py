"""Search: speed beside bm25s, the gains of feedback and reranking, and Tables 4.2 and 4.3 of the thesis.

    python benchmarks/search.py DATA_FOLDER [speed] [quality] [thesis]

DATA_FOLDER has a folder for each collection, with docs.parquet and either queries.tsv and qrels.txt,
or taxonomy.csv and a `labels` column. Times are CPU time on one thread, the best of three.
"""

import logging
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import bm25s
import numpy as np
import polars as pl
from archives import cpu_seconds, table
from scipy.stats import ttest_rel
from threadpoolctl import threadpool_limits

import taxotopic as tt
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Vocabulary, merge
from taxotopic.retrieval.bm25 import BM25, Index
from taxotopic.retrieval.feedback import models
from taxotopic.retrieval.feedback.examples import Examples
from taxotopic.retrieval.feedback.settings import THESIS
from taxotopic.retrieval.queries import Queries
from taxotopic.topicmodels.hierarchical import PUBLISHED, explain

FEEDBACKS = ("none", "rm3", "topic")
ONE_THREAD = Workers(1, quiet=True)


def content_terms(corpus):
    """Each document's terms, so that bm25s indexes exactly what we do."""
    for shard in corpus.collection:
        found, terms = shard.analysis, np.array(shard.terms, object)
        is_kept = shard.is_content[found.tokens]
        tokens, ends = terms[found.tokens[is_kept]].tolist(), np.append(0, np.cumsum(is_kept))[found.offsets]
        yield from map(tokens.__getitem__, map(slice, ends[:-1], ends[1:]))


def made_queries(texts, analyser, count):
    """Two to eight words of a random document, so that common words are as common as in real text."""
    random, queries = np.random.default_rng(0), []
    while len(queries) < count:
        words = texts[int(random.integers(len(texts)))].lower().split()
        words = [word for word in words if word.isalpha() and word not in analyser.stop_words]
        if len(words) >= 8:
            queries.append(" ".join(random.choice(words, random.integers(2, 9), replace=False)))
    return queries


def a_million(data):
    """Each document is two short news texts, drawn at random."""
    names = ("reddit_worldnews", "agnews", "wiki_stories", "searchsnippets")
    texts = pl.concat([pl.read_parquet(data / name / "docs.parquet")["text"] for name in names])
    first, second = np.random.default_rng(0).integers(len(texts), size=(2, 1_000_000))
    return texts.gather(first) + " " + texts.gather(second)


def rank_afresh(index, queries, top):
    """With a new list of terms, so that looking them up is timed as it is for bm25s."""
    return index.rank(replace(queries, terms=list(queries.terms)), top, ONE_THREAD)


def speed_rows(texts, query_count):
    corpus = tt.Corpus.read(texts.to_frame("text"), threads=1)
    analyser, index = corpus.collection.analyser, Index(corpus.collection)
    rival = bm25s.BM25(k1=BM25.k1, b=BM25.b, backend="numba")
    rival.index(list(content_terms(corpus)), show_progress=False)
    queries = made_queries(texts, analyser, query_count)
    terms, parsed = analyser.terms(queries), Queries.parse(queries, analyser)
    for top in (10, 1000):
        theirs = cpu_seconds(rival.retrieve, terms, k=top, n_threads=1, show_progress=False)
        ours = cpu_seconds(rank_afresh, index, parsed, top)
        whole = [cpu_seconds(corpus.search, queries, top=top, feedback=kind, threads=1) for kind in FEEDBACKS]
        rates = [f"{query_count / spent:,.0f}" for spent in (theirs, ours, *whole)]
        ratios = f"{theirs / ours:.1f}×", f"{whole[2] / whole[1]:.1f}×"
        yield f"{len(texts):,}", f"{top:,}", *rates[:2], ratios[0], *rates[2:], ratios[1]


def speed(data):
    posts = pl.read_parquet(data / "20ng" / "docs.parquet")["text"]
    rows = (row for size in ((posts, 1000), (a_million(data), 300)) for row in speed_rows(*size))
    header = ["Documents", "Top", "bm25s", "Our BM25", "Speed-up"]
    header += [*(f"`search`, {kind}" for kind in FEEDBACKS), "Cost of topic over rm3"]
    table("Queries a second (BM25: terms to rows; `search`: text to a table of ids)", header, rows)


def judged(folder):
    """The corpus, each query's text, and its relevant ids. A labelled set is searched by its titles."""
    documents = pl.read_parquet(folder / "docs.parquet").sample(fraction=1, shuffle=True, seed=0)
    relevant = defaultdict(set)
    if (folder / "queries.tsv").exists():
        texts = dict(line.split("\t", 1) for line in (folder / "queries.tsv").read_text().splitlines())
        for query, _, document, _ in map(str.split, (folder / "qrels.txt").read_text().splitlines()):
            relevant[query].add(document)
    else:
        texts = dict(pl.read_csv(folder / "taxonomy.csv").select("id", "title").iter_rows())
        for document, labels in documents.select("id", "labels").iter_rows():
            relevant[labels[0]].add(document)
    corpus = tt.Corpus.read(documents.select("id", "text"), threads=1)
    return corpus, {query: texts[query] for query in sorted(relevant)}, relevant


def average_precisions(corpus, queries, relevant, **options):
    hits = corpus.search(queries=queries, top=1000, threads=1, **options)
    ranks = defaultdict(list)
    for query, document, rank, _ in hits.iter_rows():
        if document in relevant[query]:
            ranks[query].append(rank)
    return np.array(
        [sum(n / rank for n, rank in enumerate(ranks[query], 1)) / len(relevant[query]) for query in queries]
    )


def quality_row(folder):
    collection = corpus, queries, _ = judged(folder)
    none, rm3, topic = (average_precisions(*collection, feedback=kind) for kind in FEEDBACKS)
    rm3_time, topic_time = (
        cpu_seconds(corpus.search, queries=queries, top=1000, feedback=kind, threads=1)
        for kind in FEEDBACKS[1:]
    )
    reranked = average_precisions(*collection, rerank=True)
    means = [f"{values.mean():.3f}" for values in (none, rm3, topic, reranked)]
    return folder.name, *means, f"{ttest_rel(topic, rm3).pvalue:.1g}", f"{topic_time / rm3_time:.1f}×"


def quality(data):
    header = ["Collection", "BM25", "RM3", "Topic", "Topic, reranked"]
    header += ["p, topic against RM3", "Cost of topic over RM3"]
    names = ("cranfield", "cacm", "npl", "nfcorpus", "20ng")
    table("MAP of the top 1,000", header, (quality_row(data / name) for name in names))


def perplexities(corpus, queries, relevant):
    """Equation 4.2 on 50 relevant documents that were not examples, without stop words and rare words.

    Csr: the relevance model and the topic model, each smoothed by β, since the thesis names no other
    smoothing; then each mixed with the root topic, in the shares of tokens that the fit gave them.
    """
    index, whole = Index(corpus.collection), merge(corpus.collection)
    first = index.rank(Queries.parse(queries.values(), whole.analyser), THESIS.examples, ONE_THREAD)
    examples = Examples.of(index, first, ONE_THREAD)
    vocabulary = Vocabulary.of(whole, least_documents=5, most_terms=len(whole.terms))
    columns = vocabulary.find(examples.terms)

    def smoothed(counts):
        known = np.full(len(vocabulary), PUBLISHED.beta)
        known[columns[columns >= 0]] += counts[columns >= 0]
        return known / known.sum()

    tokens = examples.add_up(examples.counts, np.ones(len(first.rows))).sum(axis=1)
    relevance = models.relevance_model(examples).toarray()
    relevance *= (tokens / relevance.sum(axis=1))[:, None]
    paths = np.column_stack([np.full(len(first.rows), len(queries)), first.queries])
    *topics, root = explain(examples.counts, paths, len(queries) + 1, PUBLISHED).counts.toarray()
    share = np.sum(topics) / (np.sum(topics) + root.sum())
    ids, random, found = whole.rows["id"].to_list(), np.random.default_rng(0), []
    for number, query in enumerate(queries):
        seen = set(first.rows[first.queries == number])
        unseen = [row for row, name in enumerate(ids) if name in relevant[query] and row not in seen]
        held_out = vocabulary.counts(whole, random.choice(unseen, 50, replace=False)).sum(axis=0)
        alone = np.array([smoothed(relevance[number]), smoothed(topics[number])])
        chances = np.vstack([alone, share * alone + (1 - share) * smoothed(root)])
        found.append(np.exp(-np.log(chances) @ held_out / held_out.sum()))
    return np.transpose(found)


def thesis(data):
    collection = judged(data / "20ng")
    names = ("Initial retrieval", "Relevance model (equation 4.1)", "Topic model")
    found = [average_precisions(*collection, feedback=kind, method="thesis") for kind in FEEDBACKS]
    means = [f"{values.mean():.3f}" for values in found]
    rows = zip(names, ("0.178", "0.255", "0.357"), means, strict=True)
    chance = ttest_rel(*found[1:]).pvalue
    table(f"Table 4.2: MAP on 20 Newsgroups (last two rows: p = {chance:.2g})", ["", "Thesis", "Here"], rows)
    found = perplexities(*collection)
    names = [*names[1:], *(f"{name}, mixed with the root topic" for name in names[1:])]
    rows = zip(names, ("4,976", "3,134", "", ""), (f"{values.mean():,.0f}" for values in found), strict=True)
    chances = " and ".join(f"{ttest_rel(*pair).pvalue:.2g}" for pair in (found[:2], found[2:]))
    table(f"Table 4.3: held-out perplexity (each pair: p = {chances})", ["", "Thesis", "Here"], rows)


if __name__ == "__main__":
    logging.getLogger("taxotopic").setLevel(logging.ERROR)
    with threadpool_limits(1):
        for part in (speed, quality, thesis):
            if part.__name__ in sys.argv[2:] or len(sys.argv) == 2:
                part(Path(sys.argv[1]))
