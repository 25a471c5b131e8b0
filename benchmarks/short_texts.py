"""`enrich` and `match`, each with and without topics.

    python benchmarks/short_texts.py DATA_FOLDER [LDA]

The general model has 200 topics of wikispeedia, with default settings. Fitting it takes most of the
time: give the folder of one as LDA to skip that. Times are CPU time on one thread.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import taxotopic as tt
from taxotopic.shorttext import meanings

TOPICS, TOP = 200, 20


def shuffled(path):
    rows = pl.read_parquet(path)
    return rows[np.random.default_rng(0).permutation(len(rows))]


def accuracy(rows, is_training, model, **options):
    """Of logistic regression on the enriched texts."""
    texts = tt.enrich(model, rows.select("text"), **options)["text"].to_numpy()
    labels = rows["labels"].list.first().to_numpy()
    words = TfidfVectorizer(analyzer=str.split, sublinear_tf=True)
    classifier = make_pipeline(words, LogisticRegression(C=10, max_iter=500))
    classifier.fit(texts[is_training], labels[is_training])
    return classifier.score(texts[~is_training], labels[~is_training])


def reviews_and_titles(path):
    """Pages are 1,000 reviews. Ads are other products' titles, relevant within a second-level class."""
    rows = shuffled(path).with_columns(
        pl.col("text").str.splitn("\n\n", 2).struct.rename_fields(["product", "review"]).struct.unnest(),
        kind=pl.col("labels").list.first().str.split("/").list.head(2).list.join("/"),
    )
    pages = rows.drop_nulls("review").head(1000)
    rest = rows.drop_nulls("review").filter(~pl.col("product").is_in(pages["product"].to_list()))
    ads = rest.unique("product", keep="first", maintain_order=True)
    return pages.select("id", "kind", text="review"), ads.select("id", "kind", text="product"), rest


def posts_and_subjects(path):
    """Pages are 400 posts. Ads are other posts' first lines, relevant within a class."""
    rows = shuffled(path).with_columns(kind=pl.col("labels").list.first()).drop_nulls("kind")
    rest = rows[400:8400]
    ads = rest.select("id", "kind", text=pl.col("text").str.split("\n").list.first().str.slice(0, 120))
    ads = ads.unique("text", keep="first", maintain_order=True)
    return rows.head(400).select("id", "kind", "text"), ads.head(2000), rest


def match_map(pages, ads, model, encoder):
    found = tt.match(pages, ads, lda=model, encoder=encoder, top=TOP)
    return mean_average_precision(pages, ads, dict(found.group_by("id").agg("match").iter_rows()))


def compare_matches(label, pages, ads, model):
    """The student is for more ads than these, so its budget is taken away."""
    for kind, encoder, budget in (
        ("`--encoder none`", "none", 0),
        ("the encoder", None, meanings.MOST_TOKENS),
        ("its student", None, 0),
    ):
        with patch.object(meanings, "MOST_TOKENS", budget):
            scores = [match_map(pages, ads, lda, encoder) for lda in (None, model)]
        compare(f"match: {label}, {kind}", f"MAP@{TOP}", *scores)


def matched_by_tf_idf(pages, ads):
    """A stronger baseline, which weighs a word by its rarity in the pages too."""
    words = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit([*pages["text"], *ads["text"]])
    scores = (words.transform(pages["text"]) @ words.transform(ads["text"]).T).toarray()
    best = np.argsort(-scores, axis=1)[:, :TOP]
    return {page: ads["id"].gather(rows).to_list() for page, rows in zip(pages["id"], best, strict=True)}


def mean_average_precision(pages, ads, ranked):
    relevant = {kind: set(ids) for kind, ids in ads.group_by("kind").agg("id").iter_rows()}
    scores = []
    for page, kind in pages.select("id", "kind").iter_rows():
        if kind in relevant:
            ranks = [rank for rank, ad in enumerate(ranked.get(page, []), 1) if ad in relevant[kind]]
            scores.append(
                sum(hit / rank for hit, rank in enumerate(ranks, 1)) / min(len(relevant[kind]), TOP)
            )
    return np.mean(scores)


def report(label, job, repeats=1):
    result = job()
    start = time.process_time()
    for _ in range(repeats):
        job()
    print(f"| {label} | {(time.process_time() - start) / repeats * 1000:,.1f} |", flush=True)
    return result


def compare(job, measure, without, with_topics):
    print(f"| {job} | {measure} | {without:.3f} | {with_topics:.3f} |", flush=True)


def main(data, saved=None):
    general = tt.LDA.load(saved) if saved else tt.lda(data / "wikispeedia" / "docs.parquet", topics=TOPICS)
    print("| Job | Measure | Without topics | With topics |\n|---|---|---|---|")
    snippets, news = (shuffled(data / name / "docs.parquet") for name in ("searchsnippets", "agnews"))
    for label, rows, is_training in (
        ("searchsnippets, its own split", snippets, (snippets["split"] == "train").to_numpy()),
        ("agnews, 200 labels", news, np.arange(len(news)) < 200),
        ("agnews, 5,000 labels", news, np.arange(len(news)) < 5_000),
    ):
        scores = accuracy(rows, is_training, general, scale=0), accuracy(rows, is_training, general)
        compare(f"enrich: {label}", "accuracy", *scores)
    for name, read in (("20ng", posts_and_subjects), ("amazon9k", reviews_and_titles)):
        pages, ads, rest = read(data / name / "docs.parquet")
        compare_matches(name, pages, ads, tt.lda(rest.select("text"), topics=TOPICS))
    compare_matches("amazon9k with the general model", pages, ads, general)
    baseline = mean_average_precision(pages, ads, matched_by_tf_idf(pages, ads))
    print(f"| scikit-learn's tf-idf of pages and ads: amazon9k | MAP@{TOP} | {baseline:.3f} | |")

    os.environ.pop("TAXOTOPIC_CACHE", None)
    print("\n| Job | Milliseconds |\n|---|---|")
    headlines = pl.read_parquet(data / "reddit_worldnews" / "docs.parquet")["text"].to_list()
    many, page = (headlines * 2)[:100_000], news["text"][0]
    pages, corpus = news.select("text").head(1000), tt.Corpus.read(many)
    report("Enrich 100,000 headlines", lambda: tt.enrich(general, many, threads=1))
    report("Search them for one page's text", lambda: corpus.search(page), 200)
    for kind, ads, encoder in (
        ("100,000 ads, `--encoder none`", many, "none"),
        ("100,000 ads", many, None),
        ("1,000 ads", many[:1000], None),
    ):
        make = partial(tt.Ads, ads, lda=general, encoder=encoder, threads=1)
        index = report(f"{kind}: index them", make)
        report(f"{kind}: match one page", partial(index.match, [page]), 100)
        report(f"{kind}: match 1,000 pages", partial(index.match, pages, threads=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
