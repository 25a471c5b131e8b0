"""Indexing: the `index` command beside tantivy, and the analyser on one text.

    python benchmarks/indexing.py DATA_FOLDER [--megabytes 300] [--only Mixed] [--scratch FOLDER]

DATA_FOLDER has a folder with docs.parquet for each corpus that archives.py names. Each time is of a
whole process, the best of three for `index`. tantivy gets one thread, its English stemmer, and
stores the id and the text, as `index` does.
"""

import argparse
import shutil
import sys
import tempfile
import timeit
from pathlib import Path

import polars as pl
from archives import CHINESE, LONG, SHORT, TAXOTOPIC, archive, cost, table

from taxotopic.text import Analyser

TANTIVY = """
import os, sys
os.environ["POLARS_MAX_THREADS"] = "1"
import polars as pl, tantivy
source, folder = sys.argv[1:]
os.mkdir(folder)
schema = tantivy.SchemaBuilder()
schema.add_text_field("id", stored=True, tokenizer_name="raw")
schema.add_text_field("text", stored=True, tokenizer_name="en_stem")
writer = tantivy.Index(schema.build(), folder).writer(heap_size=500_000_000, num_threads=1)
read = pl.read_csv if source.endswith(".csv") else pl.read_parquet
for name, text in read(source, columns=["id", "text"]).iter_rows():
    document = tantivy.Document()
    document.add_text("id", name)
    document.add_text("text", text)
    writer.add_document(document)
writer.commit()
writer.wait_merging_threads()
"""
CASES = (
    ("Mixed, Parquet", LONG + SHORT, "mixed.parquet", "en", 1),
    ("Mixed, CSV", LONG + SHORT, "mixed.csv", "en", 1),
    ("Long, Parquet", LONG, "long.parquet", "en", 1),
    ("Long, CSV", LONG, "long.csv", "en", 1),
    ("Short, Parquet", SHORT, "short.parquet", "en", 1),
    ("Short, CSV", SHORT, "short.csv", "en", 1),
    ("Chinese, Parquet", CHINESE, "chinese.parquet", "zh", 1),
    ("Long, CSV, three times as much", LONG, "long.csv", "en", 3),
)


def measure(source, language, output, with_rival):
    def afresh(*command):
        shutil.rmtree(output, ignore_errors=True)
        return cost(*command, output)

    command = (*TAXOTOPIC, "index", source, "--language", language, "--quiet", "--threads")
    # By turns, so that a slow spell of the machine falls on both.
    one, two = map(min, zip(*([afresh(*command, n, "-o") for n in (1, 2)] for _ in range(3)), strict=True))
    cells = [f"{one.cpu_seconds:.2f}", "", "", f"{one.seconds:.2f}", f"{two.seconds:.2f}"]
    if with_rival:
        rival = afresh(sys.executable, "-c", TANTIVY, source).cpu_seconds
        cells[1:3] = f"{rival:.2f}", f"{rival / one.cpu_seconds:.1f}×"
    shutil.rmtree(output)
    return [*cells, f"{one.seconds / two.seconds:.2f}×", f"{two.peak_bytes / 1e6:,.0f}"]


def one_text(data, name):
    analyser, texts = Analyser(), pl.read_parquet(data / name / "docs.parquet")["text"].head(1000).to_list()
    seconds = min(timeit.repeat(lambda: [analyser.analyse([text]) for text in texts], number=1, repeat=4))
    return [name, f"{sum(map(len, texts)) / len(texts):,.0f}", f"{seconds / len(texts) * 1e6:.0f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--megabytes", type=int, default=300)
    parser.add_argument("--scratch", type=Path, default=Path(tempfile.gettempdir()) / "taxotopic-archives")
    parser.add_argument("--only", default="", help="Run the cases whose names start so.")
    given = parser.parse_args()

    def rows():
        for label, names, name, language, times in CASES:
            if not label.startswith(given.only):
                continue
            source = given.scratch / f"{times * given.megabytes}mb-{name}"
            archive(given.data, names, source, megabytes=times * given.megabytes)
            with_rival = language == "en" and times == 1  # tantivy has no tokeniser for Chinese.
            yield [label, *measure(source, language, given.scratch / "index", with_rival)]

    header = [
        "Documents",
        "CPU s",
        "tantivy CPU s",
        "Ratio",
        "1 thread, s",
        "2 threads, s",
        "Gain",
        "Peak MB",
    ]
    table(f"Indexing {given.megabytes} MB of text", header, rows())
    samples = (one_text(given.data, name) for name in (SHORT[0], SHORT[1], LONG[0]))
    table("Analysing one text from Python", ["Corpus", "Characters", "Microseconds"], samples)


if __name__ == "__main__":
    main()
