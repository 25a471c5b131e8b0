"""Every command and its Python function, on three sizes of input; start-up; first use.

    python benchmarks/interfaces.py DATA_FOLDER [--usual 7000] [--cpu]

DATA_FOLDER has reddit_worldnews/docs.parquet and authors_aminer/records.parquet. The documents are
headlines in a CSV file, and the taxonomy is demo/topics.txt. Author records repeat under new names
where more are needed. A command's time is of one whole process. A function's is of one call in a
process that has called it before, with the same files in and out.
"""

import argparse
import os
import sys
import tempfile
import time
import timeit
from contextlib import chdir
from functools import partial
from pathlib import Path
from unittest.mock import patch

import polars as pl
from archives import TAXOTOPIC, archive, cost, table

import taxotopic as tt

TAXONOMY = Path(__file__).resolve().parents[1] / "demo" / "topics.txt"
OTHER_TAXONOMY = TAXONOMY.parents[1] / "examples" / "topics.txt"
DOCS, QUERY, DAY, ADS = "docs.csv", "oil prices fall", "2020-06-01", 1000
CALLS = 301  # Single calls, each with another headline.
TOPIC = tt.Taxonomy.read(TAXONOMY).titles[0]
TEXT = "Oil prices fall as exporters fail to agree on a cut in output"

# Each job is a name, its arguments and its options. Later ones read what earlier ones wrote.
JOBS = [
    ("run", [TAXONOMY, DOCS], {"output": "results"}),
    ("index", [DOCS], {"output": "corpus"}),
    ("taxonomy", [TAXONOMY], {"output": "topics.csv"}),
    ("fit", [TAXONOMY, DOCS], {"output": "model"}),
    ("topics", ["model"], {"output": "words.csv"}),
    ("classify", ["model", DOCS], {"output": "labels.csv"}),
    ("review", ["model", DOCS], {"output": "sheet.csv"}),
    ("count", ["model", DOCS], {"output": "counts.csv"}),
    ("compare", ["model", "results/model", DOCS], {"output": "changes.csv"}),
    ("map", [TAXONOMY, OTHER_TAXONOMY], {"output": "map.csv"}),
    ("track", ["model", DOCS], {"output": "trends.csv"}),
    ("events", ["trends.csv"], {"output": "events.csv"}),
    ("documents", ["model", DOCS], {"topic": TOPIC, "period": DAY, "output": "behind.csv"}),
    ("report", ["model", DOCS], {"output": "report.html"}),
    ("chart", ["trends.csv"], {"output": "trends.svg"}),
    ("search", [DOCS, QUERY], {"output": "hits.csv"}),
    ("lda", [DOCS], {"topics": 50, "iterations": 200, "output": "lda"}),
    ("enrich", ["lda", DOCS], {"output": "enriched.csv"}),
    ("match", [DOCS, "ads.csv"], {"lda": "lda", "output": "matches.csv"}),
    ("authors", ["records.parquet"], {"output": "authors.csv"}),
    ("evaluate", ["labels", "labels.csv", "results/labels.csv"], {"output": "scores.csv"}),
]
FIRST_USES = ("run", "search", "lda")


def prepare(data, folder, size):
    archive(data, ["reddit_worldnews"], folder / DOCS, documents=size)
    docs = pl.read_csv(folder / DOCS)
    # Even the least input must give `documents` and `search` something to find.
    docs.with_columns(docs["date"].scatter(0, DAY), docs["text"].scatter(0, TEXT)).write_csv(folder / DOCS)
    archive(data, ["reddit_worldnews"], folder / "ads.csv", documents=min(size, ADS))
    records = pl.read_parquet(data / "authors_aminer" / "records.parquet").drop("id", "author_id")
    copies = [
        records.with_columns(pl.col("name") + "abcdefghij"[copy % 10] * (copy // 10 + 1))
        for copy in range(size // len(records))
    ]
    pl.concat([records, *copies]).head(size).write_parquet(folder / "records.parquet")


def as_command(name, arguments, options):
    typed = [part for option, value in options.items() for part in (f"--{option}", value)]
    return cost(*TAXOTOPIC, name, *arguments, *typed, "--quiet")


def as_function(name, arguments, options):
    getattr(tt, name)(*arguments, **options)


def every_job(folders, cpu):
    clock = time.process_time if cpu else time.perf_counter
    for job in JOBS:
        for folder in folders[:2]:  # A small input and a larger one may take different paths.
            with chdir(folder):
                as_function(*job)
        commands, functions = [], []
        for folder in folders:
            with chdir(folder):
                functions.append(timeit.timeit(partial(as_function, *job), timer=clock, number=1))
                commands.append(as_command(*job))
        yield [
            f"`{job[0]}`",
            *(f"{used.cpu_seconds if cpu else used.seconds:.2f}" for used in commands),
            *(f"{seconds:.3f}" for seconds in functions),
            f"{commands[-1].peak_bytes / 1e6:.0f}",
        ]


def start_up(cpu):
    opening = "import taxotopic as tt; model = tt.load('model')"
    for label, command in {
        "Python alone": (sys.executable, "-c", "pass"),
        "`import taxotopic`": (sys.executable, "-c", "import taxotopic"),
        "`taxotopic --help`": (*TAXOTOPIC, "--help"),
        "Import, and load a model": (sys.executable, "-c", opening),
        "The same, and tag one text": (sys.executable, "-c", f"{opening}; model.classify([{TEXT!r}])"),
    }.items():
        best = min(cost(*command) for _ in range(2))
        yield label, f"{best.cpu_seconds if cpu else best.seconds:.2f}"


def single_calls():
    model, lda, corpus = tt.load("model"), tt.load("lda"), tt.Corpus.read("corpus")
    ads = tt.Ads("ads.csv", lda=lda)
    texts = pl.read_csv("../most/" + DOCS)["text"].tail(CALLS).to_list()
    for label, call in {
        "`tt.load(model)`": lambda _: tt.load("model"),
        "`tt.load(lda)`": lambda _: tt.load("lda"),
        "`Corpus.read(corpus)`": lambda _: tt.Corpus.read("corpus"),
        "`model.classify([text])`": lambda text: model.classify([text]),
        '`corpus.search(text, feedback="none")`': lambda text: corpus.search(text, feedback="none"),
        "`corpus.search(text)`": corpus.search,
        "`lda.transform([text])`": lambda text: lda.transform([text]),
        "`tt.enrich(lda, [text])`": lambda text: tt.enrich(lda, [text]),
        "`ads.match([text])`": lambda text: ads.match([text]),
    }.items():
        times = sorted(timeit.timeit(partial(call, text), number=1) for text in texts)
        yield label, f"{1e3 * times[len(times) // 2]:.2f}"


def first_uses(cpu):
    for job in JOBS:
        if job[0] in FIRST_USES:
            with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
                runs = as_command(*job), as_command(*job)
            yield f"`{job[0]}`", *(f"{used.cpu_seconds if cpu else used.seconds:.1f}" for used in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--usual", type=int, default=7000, help="documents in the middle size")
    parser.add_argument("--cpu", action="store_true", help="report CPU time, for a busy machine")
    given = parser.parse_args()
    sizes, unit = (10, given.usual, 10 * given.usual), "CPU s" if given.cpu else "s"
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("least", "usual", "most")]
        for folder, size in zip(folders, sizes, strict=True):
            prepare(given.data, folder, size)
        header = [f"{way}, {size:,}" for way in ("Command", "Python") for size in sizes]
        rows = every_job(folders, given.cpu)
        table(f"Each job by number of documents, in {unit}", ["Job", *header, "Peak MB"], rows)
        with chdir(folders[1]):
            table("Start-up", ["Whole process", unit], start_up(given.cpu))
            table(f"One call from Python, {sizes[1]:,} documents", ["Call", "Median ms"], single_calls())
            header = ["Command", f"Nothing compiled, {unit}", f"Again, {unit}"]
            table(f"First use, {sizes[1]:,} documents", header, first_uses(given.cpu))


if __name__ == "__main__":
    main()
