"""Micro-F1 of `--multi`: python benchmarks/multi.py DATA

Each corpus is a folder of DATA with `taxonomy.csv`, and `docs.parquet` with `id text labels`.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import taxotopic as tt

SIZES = {"fabsa": 3000, "mams": 3000, "nlupp_hotels": 3000, "reuters21578": 1500, "kddcup2005": 1500}
CASES = {
    "One tag a text": {"multi": False},
    "--multi": {},
    "5 examples": {"taught": 5},
    "20 examples": {"taught": 20},
    "200 examples": {"taught": 200},
    "--fast": {"fast": True},
    "--fast, 200 examples": {"fast": True, "taught": 200},
    "--encoder none": {"encoder": "none"},
    "--encoder none, 200 examples": {"encoder": "none", "taught": 200},
}


def micro_f1(folder, size, taught=0, multi=True, **options):
    """Over the documents that were not examples. A tag is right only if it is the very topic."""
    rows = pl.read_parquet(folder / "docs.parquet")
    rows = rows[np.random.default_rng(0).permutation(len(rows))[:size]]
    docs = rows.select(id=pl.int_range(pl.len()).cast(pl.String), text="text")
    labels = rows.head(taught).select("text", topic=pl.col("labels").list.join(";").replace("", "none"))
    options |= {"multi": multi, "examples": labels if taught else None, "language": "en", "quiet": True}
    tags = tt.fit(folder / "taxonomy.csv", docs, **options).classify(docs[taught:], quiet=True)
    said = set(tags.drop_nulls("topic").select("id", "topic").iter_rows())
    gold = {(str(row), topic) for row in range(taught, len(rows)) for topic in rows["labels"][row]}
    return 2 * len(said & gold) / (len(said) + len(gold))


if __name__ == "__main__":
    print("", *SIZES, sep=" | ")
    for case, options in CASES.items():
        figures = (micro_f1(Path(sys.argv[1], name), size, **options) for name, size in SIZES.items())
        print(case, *(f"{figure:.3f}" for figure in figures), sep=" | ", flush=True)
