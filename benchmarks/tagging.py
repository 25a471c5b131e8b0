"""Tagging speed: `fit` and `classify` beside MiniLM, and `track` beside `classify`.

    python benchmarks/tagging.py DATA_FOLDER

Each command is timed as a whole process, with its kernels compiled, and the best of three counts.
MiniLM's time is that of its first 1,500 documents, scaled to them all.
"""

import argparse
import tempfile
import time
import timeit
from pathlib import Path

from archives import TAXOTOPIC, cost, table
from labelled import load, zero_shot

import taxotopic as tt

SAMPLE = 1500
IPTC = "taxonomies/iptc-cptall-en-GB.json"
MODES = {"Default": [], "`--fast`": ["--fast"], "`--encoder none`": ["--encoder", "none"]}


def best(*arguments, threads=1):
    return min(cost(*TAXOTOPIC, *arguments, "--quiet", "--threads", threads) for _ in range(3))


def in_python(folder, mode, threads):
    """Seconds for both in this process, which has no start-up after the first time."""
    docs, how = folder / "docs.parquet", {"threads": threads, "quiet": True}
    options = {"fast": "fast" in mode, "encoder": "none" if "none" in mode else None}

    def both():
        tt.fit(folder / "taxonomy.csv", docs, **options, **how).classify(docs, **how)

    return min(timeit.repeat(both, "gc.enable()", repeat=3, number=1))


def beside_minilm(folder, scratch):
    docs, taxonomy = load(folder)
    sample = docs["text"].head(SAMPLE).to_list()
    zero_shot(sample[:1], taxonomy)  # Downloading and loading are not timed.
    start = time.process_time()
    zero_shot(sample, taxonomy, threads=1)
    rival = (time.process_time() - start) * len(docs) / len(sample)
    for mode, options in MODES.items():
        fit = ("fit", folder / "taxonomy.csv", folder / "docs.parquet", "-o", scratch / "model", *options)
        classify = ("classify", scratch / "model", folder / "docs.parquet", "-o", scratch / "labels.csv")
        one, two = ([best(*command, threads=threads) for command in (fit, classify)] for threads in (1, 2))
        times = [f"{done.cpu_seconds:.2f}" for done in one]
        ratio = rival / sum(done.cpu_seconds for done in one)
        walls = [f"{sum(done.seconds for done in runs):.2f}" for runs in (one, two)]
        walls += [f"{in_python(folder, mode, threads):.2f}" for threads in (1, 2)]
        yield [folder.name, f"{len(docs):,}", mode, *times, f"{rival:.0f}", f"{ratio:.0f}×", *walls]


def beside_classify(folder, taxonomy, every, scratch):
    docs, model = folder / "docs.parquet", scratch / "model"
    fit = cost(*TAXOTOPIC, "fit", taxonomy, docs, "-o", model, "--quiet", "--threads", 1).cpu_seconds
    classify = best("classify", model, docs, "-o", scratch / "labels.parquet").cpu_seconds
    track = best("track", model, docs, "--every", every, "-o", scratch / "trends.parquet").cpu_seconds
    name = "IPTC" if taxonomy.suffix == ".json" else "its own"
    return [
        folder.name,
        name,
        every,
        f"{fit:.2f}",
        f"{classify:.2f}",
        f"{track:.2f}",
        f"{track / classify:.1f}×",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        header = [
            "Corpus",
            "Documents",
            "Mode",
            "`fit`",
            "`classify`",
            "MiniLM",
            "Ratio",
            "Wall, 1 thread",
            "2 threads",
            "In Python, 1 thread",
            "2 threads",
        ]
        rows = [row for name in ("20ng", "agnews") for row in beside_minilm(data / name, scratch)]
        table("Fit and classify, in CPU seconds on one thread", header, rows)
        cases = (
            (data / "crisislex_t26", data / "crisislex_t26/taxonomy.csv", "day"),
            (data / "reuters21578", data / IPTC, "day"),
            (data / "reddit_worldnews", data / IPTC, "week"),
        )
        header = ["Corpus", "Taxonomy", "Period", "`fit`", "`classify`", "`track`", "Ratio"]
        table("Tracking, in CPU seconds on one thread", header, [beside_classify(*c, scratch) for c in cases])


if __name__ == "__main__":
    main()
