"""How coherent the themes of untagged documents are, and how soon a large report opens.

    python benchmarks/report.py DATA_FOLDER

DATA_FOLDER is as for accuracy.py. A theme's purity is the share of its documents that have its commonest
label. The rival is k-means on tf-idf, with twelve clusters. The page needs `chromium` on the PATH.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from archives import table
from labelled import blind, load
from playwright.sync_api import sync_playwright
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

import taxotopic as tt
from taxotopic.corpus import Shard
from taxotopic.models.themes import theme_members
from taxotopic.text import Analyser

LEFT_OUT = ("agnews", "banking77", "crisislex_t26", "nlupp_hotels", "wiki_stories")
DOCUMENTS, CLUSTERS = 500, 12


def purity(themes, labels):
    counts = [Counter(label for row in rows for label in labels[row]) for rows in themes]
    return np.mean([max(count.values()) / len(rows) for count, rows in zip(counts, themes, strict=True)])


def themes_row(folder):
    docs = load(folder)[0].filter(pl.col("labels").list.len() > 0).head(DOCUMENTS)
    members, _ = theme_members(Shard(docs.select("id", "text"), Analyser()))
    weights = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(docs["text"])
    clusters, labels = KMeans(CLUSTERS, random_state=0).fit_predict(weights), docs["labels"].to_list()
    ours = purity(np.split(members.indices, members.indptr[1:-1]), labels)
    rival = purity([np.flatnonzero(clusters == cluster) for cluster in range(CLUSTERS)], labels)
    return [
        folder.name,
        str(members.shape[0]),
        f"{members.nnz / len(docs):.0%}",
        f"{ours:.2f}",
        f"{rival:.2f}",
    ]


def opening_row(data):
    """The CPU seconds of the browser's page process, until the overview shows and then until a topic does."""
    docs, taxonomy = load(data / "iptc_headlines")
    news = blind(pl.read_parquet(data / "reddit_worldnews" / "docs.parquet"))
    model = tt.fit(taxonomy, blind(docs), quiet=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        path = model.report(news, Path(folder, "report.html"), fast=True, quiet=True)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")

        def seconds():
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

        page.goto(path.as_uri())
        opened = seconds()
        page.evaluate("document.querySelector('#largest a').click()")
        page.wait_for_selector(".chart svg")
        return [
            f"{len(news):,}",
            f"{path.stat().st_size / 1e6:.1f}",
            f"{opened:.2f}",
            f"{seconds() - opened:.2f}",
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    header = ["Corpus", "Themes", "Documents in one", "Purity", "Purity of k-means"]
    table("Themes", header, (themes_row(data / name) for name in LEFT_OUT))
    table("A report on IPTC", ["Documents", "MB", "Overview, s", "First topic, s"], [opening_row(data)])


if __name__ == "__main__":
    main()
