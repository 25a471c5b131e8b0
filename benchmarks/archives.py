"""Archives of any size for the benchmarks, built from real corpora, and timing.

The real documents are repeated in shuffled order. In each repeat some of the words that occur only
once are replaced by new ones, so that the vocabulary keeps growing by Heaps' law, with the exponent
that the real text has. The others take one of their earlier spellings.
"""

import os
import subprocess
import sys
import time
import timeit
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow.parquet import ParquetWriter

LONG = ("20ng", "reuters21578", "wikispeedia")
SHORT = ("reddit_worldnews", "agnews", "crisislex_t26", "searchsnippets")
CHINESE = ("thucnews",)
DAYS = 730
TAXOTOPIC = (sys.executable, "-m", "taxotopic")


def repeats(data, names):
    """Endless batches of texts, each as large as the real corpora together."""
    random = np.random.default_rng(0)
    texts = pl.concat([pl.read_parquet(data / name / "docs.parquet")["text"] for name in names]).drop_nulls()
    pieces = texts.filter(texts != "").sample(fraction=1, shuffle=True, seed=0).str.extract_all(r"\w+|\W+")
    sizes = pieces.list.len().to_numpy().astype(np.int64)
    coded = pieces.explode().to_arrow().cast(pa.large_string()).dictionary_encode()
    tokens, words = coded.indices.to_numpy(), pl.Series(coded.dictionary)
    exponent = np.log2(len(words) / len(np.unique(tokens[: len(tokens) // 2])))
    rare = np.flatnonzero((np.bincount(tokens) == 1) & words.str.contains(r"^\w").to_numpy())
    heads, tails = words[rare].str.head(-2), words[rare].str.tail(4)
    # Each rare word's spellings so far, as the word whose tail it took; -1 is its own.
    spellings, known = [np.full(len(rare), -1)], np.ones(len(rare), np.int64)
    starts, repeat, every = np.cumsum(sizes) - sizes, 0, np.arange(len(rare))
    while True:
        growth = len(words) * ((repeat + 1) ** exponent - repeat**exponent) if repeat else 0
        is_new = random.random(len(rare)) < growth / len(rare)
        table = np.stack([*spellings, random.integers(len(rare), size=len(rare))])
        table[known, every] = table[-1]
        chosen = table[np.where(is_new, known, random.integers(known)), every]
        known += is_new
        spellings, repeat = table[: known.max()], repeat + 1
        changed = chosen >= 0
        spelt = words.clone().scatter(rare[changed], heads.filter(changed) + tails[chosen[changed]])
        order = random.permutation(len(sizes))
        ends = np.cumsum(sizes[order])
        places = np.repeat(starts[order] - ends + sizes[order], sizes[order]) + np.arange(ends[-1])
        _, offsets, content = spelt.to_arrow().cast(pa.large_string()).take(tokens[places]).buffers()
        bounds = np.frombuffer(offsets, np.int64)[np.append(0, ends)]
        yield pl.Series("text", pa.LargeStringArray.from_buffers(len(sizes), pa.py_buffer(bounds), content))


def archive(data, names, path, *, documents=np.inf, megabytes=np.inf):
    """Write `id text date` to `path`, Parquet or CSV, unless it is there from an earlier run."""
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch, random, rows, size, writer = path.with_suffix(".part"), np.random.default_rng(0), 0, 0, None
    with scratch.open("wb") as file:
        for texts in repeats(data, names):
            enough = np.searchsorted(size + texts.str.len_bytes().cum_sum().to_numpy(), megabytes * 1e6) + 1
            texts = texts.head(int(min(documents - rows, enough)))
            batch = pl.select(
                id=pl.format("d{}", pl.int_range(rows, rows + len(texts))),
                text=texts,
                date=pl.Series(np.datetime64("2020-01-01") + random.integers(DAYS, size=len(texts))),
            )
            if path.suffix == ".csv":
                batch.write_csv(file, include_header=not rows)
            else:
                writer = writer or ParquetWriter(file, batch.to_arrow().schema)
                writer.write_table(batch.to_arrow())
            rows, size = rows + len(texts), size + texts.str.len_bytes().sum()
            if rows >= documents or size >= megabytes * 1e6:
                break
        if writer:
            writer.close()
    return scratch.rename(path)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int


# Linux hands a parent's peak memory down to its child, so a small process stands between them.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def cost(*command):
    """What a command takes as a whole process, start-up included."""
    os.sync()
    start = time.perf_counter()
    cpu, peak = subprocess.check_output([sys.executable, "-S", "-c", _METER, *map(str, command)]).split()
    return Cost(time.perf_counter() - start, float(cpu), int(peak))


def cpu_seconds(function, *arguments, **options):
    """The best of three calls, after one that compiles and fills caches."""
    call = partial(function, *arguments, **options)
    return min(timeit.repeat(call, timer=time.process_time, number=1, repeat=4)[1:])


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
