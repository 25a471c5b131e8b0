"""Scale: `run` on millions of documents, classification with many topics, and Dask workers.

    python benchmarks/scale.py DATA_FOLDER [run] [classify] [cluster] [--small N] [--large N]

DATA_FOLDER has the corpora that archives.py names, and taxonomies/ with IPTC's and Google's trees.
At the default sizes this needs 12 GB in --scratch. The archives stay there for the next time.
"""

import argparse
import logging
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from archives import SHORT, TAXOTOPIC, archive, cost, cpu_seconds, table
from threadpoolctl import threadpool_limits

import taxotopic as tt

IPTC = "taxonomies/iptc-cptall-en-GB.json"
GOOGLE = "taxonomies/google-taxonomy-with-ids.en-US.txt"


def documents(given, count):
    return archive(given.data, SHORT, given.scratch / f"{count}-short.parquet", documents=count)


def run(given):
    def measure(count):
        output = given.scratch / "run"
        used = cost(*TAXOTOPIC, "run", given.data / IPTC, documents(given, count), "-o", output, "--quiet")
        shutil.rmtree(output)
        return used

    def rows():
        measure(given.small // 4)  # Compiles.
        costs = []
        for count in (given.small, given.large):
            costs.append(used := measure(count))
            growth = f"{used.seconds / costs[0].seconds:.1f}×"
            yield [
                f"{count:,}",
                f"{used.seconds:.0f}",
                growth,
                f"{used.cpu_seconds:.0f}",
                f"{used.peak_bytes / 1e9:.2f}",
            ]

    table("`run` with IPTC's topics", ["Documents", "Seconds", "Growth", "CPU seconds", "Peak GB"], rows())


def linear_rival(texts, classes):
    """tf-idf and a linear model. `predict` takes as long with random weights as with learnt ones."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import SGDClassifier

    words = TfidfVectorizer(min_df=2, stop_words="english", dtype=np.float32).fit(texts)
    linear = SGDClassifier()
    # Words × classes in memory, or SciPy would copy the weights in each call.
    linear.coef_ = np.random.default_rng(0).random((len(words.vocabulary_), classes), np.float32).T
    linear.intercept_, linear.classes_ = np.zeros(classes, np.float32), np.arange(classes)
    return lambda new: [
        linear.predict(words.transform(new[row : row + 2000])) for row in range(0, len(new), 2000)
    ]


def classify(given):
    texts = pl.read_parquet(documents(given, given.small), n_rows=given.small // 5)["text"].to_list()

    def rows():
        times = []
        for name, taxonomy in (("IPTC", IPTC), ("Google", GOOGLE)):
            model = tt.fit(given.data / taxonomy, texts, quiet=True)
            times.append(ours := cpu_seconds(model.classify, texts, threads=1, quiet=True))
            rival = cpu_seconds(linear_rival(texts, len(model.taxonomy)), texts)
            rates = [f"{len(texts) / seconds:,.0f}" for seconds in (ours, rival)]
            yield [
                name,
                f"{len(model.taxonomy):,}",
                *rates,
                f"{rival / ours:.1f}×",
                f"{ours / times[0]:.2f}×",
            ]

    header = ["Taxonomy", "Topics", "Documents a CPU second", "scikit-learn", "Ratio", "Time against IPTC"]
    with threadpool_limits(1):
        table(f"Classifying {len(texts):,} raw texts", header, rows())


@contextmanager
def dask(workers, scratch):
    """A scheduler and single-threaded worker processes on loopback. Yields its address."""
    from distributed import Client

    file, started = scratch / "scheduler.json", []
    file.unlink(missing_ok=True)
    shared = ["--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard"]
    scheduler = ["scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"]
    try:
        for role in [scheduler] + [["worker", "--nthreads", "1", "--no-nanny"]] * workers:
            started.append(
                subprocess.Popen([sys.executable, "-m", "dask", *role, *shared], stderr=subprocess.DEVNULL)
            )
        with Client(scheduler_file=str(file)) as client:
            client.wait_for_workers(workers, timeout=60)
            yield client.scheduler.address
    finally:
        for process in started:
            process.kill()
            process.wait()


def cluster(given):
    source, model, corpus = documents(given, given.small), given.scratch / "model", given.scratch / "corpus"
    tt.fit(given.data / IPTC, source, output=model, quiet=True)

    def rates(**where):
        for job in (
            lambda: tt.index(source, corpus, quiet=True, **where),
            lambda: tt.classify(model, corpus, output=given.scratch / "labels.parquet", quiet=True, **where),
        ):
            start = time.perf_counter()
            job()
            yield f"{given.small / (time.perf_counter() - start):,.0f}"
        shutil.rmtree(corpus)

    def rows():
        for count in (1, 2):
            yield [f"Threads: {count}", *rates(threads=count)]
        for count in (1, 2):
            with dask(count, given.scratch) as address:
                list(rates(cluster=address))  # New workers have yet to import and to load the model.
                yield [f"Dask workers: {count}", *rates(cluster=address)]

    table(f"Documents a second, on {given.small:,}", ["Where", "`index`", "`classify` of the corpus"], rows())


def main():
    parts = {part.__name__: part for part in (run, classify, cluster)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--small", type=int, default=1_000_000)
    parser.add_argument("--large", type=int, default=10_000_000)
    parser.add_argument("--scratch", type=Path, default=Path(tempfile.gettempdir()) / "taxotopic-archives")
    given = parser.parse_args()
    logging.getLogger("taxotopic").setLevel(logging.ERROR)
    for name in given.parts:
        parts[name](given)


if __name__ == "__main__":
    main()
