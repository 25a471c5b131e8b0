"""`authors` beside joining the records that share a co-author, on AMiner with fewer and fewer fields.

    python benchmarks/authors.py DATA_FOLDER [LDA]

Every file holds all its names, but only those left out of tuning are scored. The general model has 200
topics of wikispeedia: give the folder of one as LDA to skip fitting it.
"""

import logging
import sys
import zlib
from pathlib import Path

import numpy as np
import polars as pl
from archives import cpu_seconds, table
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

import taxotopic as tt


def initialled(name):
    """From "Jane A. Roe" to "J Roe"."""
    return name.str.replace(r"^(\S).* (\S+)$", "$1 $2")


def read_aminer(data):
    """Names with one family name are tuned on together or not at all, since initials may join them."""
    records = pl.read_parquet(data / "authors_aminer" / "records.parquet")
    records = records[np.random.default_rng(0).permutation(len(records))]
    is_tuned = [zlib.crc32(name.split()[-1].lower().encode()) % 2 == 0 for name in records["name"]]
    return records.with_columns(is_tuned=pl.Series(is_tuned))


def pool(count):
    """Numbers that gather the tuned names into `count` pools, and the others into as many."""
    return pl.col("name").rank("dense").over("is_tuned") % count + count * pl.col("is_tuned")


def thinned(records):
    """Each form of the records, as a list of files."""
    bare = records.drop("year", "affiliation").with_columns(
        initialled(pl.col("name")), pl.col("coauthors").list.eval(initialled(pl.element()))
    )
    pooled = bare.with_columns(name=pl.format("P Doe{}", pool(7)))
    people = pl.col("author_id").n_unique().over("name")
    crowded = bare.filter(people >= 14, pl.len().over("author_id") >= 3)
    crowded = crowded.with_columns(name=pl.format("P Doe{}", pool(3)))
    return {
        "All fields": [records],
        "All fields, a file for each name": records.partition_by("name"),
        "Bare citations": [bare],
        "Bare citations, a file for each name": bare.partition_by("name"),
        "Bare citations, names pooled into 14": [pooled],
        "The same, only people with 5 records or more": [pooled.filter(pl.len().over("author_id") >= 5)],
        "Bare citations of the commonest names, pooled, a file for each": crowded.partition_by("name"),
        "Names and titles only": [records.drop("coauthors", "venue", "year", "affiliation")],
        "All fields, all under one name": records.with_columns(name=pl.lit("Pat Doe")).partition_by(
            "is_tuned"
        ),
    }


def by_shared_coauthor(records):
    """Records of one name are one person if a chain of shared co-authors links them."""
    if "coauthors" not in records.columns:
        return pl.int_range(len(records), eager=True)
    links = records.with_row_index().explode("coauthors").drop_nulls("coauthors")
    columns = links.select(pl.struct("name", "coauthors").rank("dense")).to_series().to_numpy()
    shape = len(records), int(columns.max(initial=0)) + 1
    has = csr_array((np.ones(len(links)), (links["index"].to_numpy(), columns)), shape)
    return pl.Series(connected_components(has @ has.T)[1])


def pairwise_f1s(records):
    """For each name, of the column `author`."""

    def pairs(*keys):
        return (pl.len().over("name", *keys) - 1).cast(pl.Int64)

    counts = records.select(
        "name", both=pairs("author", "author_id"), each=pairs("author") + pairs("author_id")
    )
    totals = counts.group_by("name").sum()
    return (2 * totals["both"] / totals["each"]).fill_nan(1).to_list()


def held_out_f1(files, group):
    files = [file for file in files if not file["is_tuned"].all()]
    grouped = [file.with_columns(author=group(file)).filter(~pl.col("is_tuned")) for file in files]
    return np.mean([score for file in grouped for score in pairwise_f1s(file)])


def main(data, saved=None):
    records = read_aminer(data)
    general = tt.LDA.load(saved) if saved else tt.lda(data / "wikispeedia" / "docs.parquet", topics=200)
    own = tt.lda(records.select(text=pl.format("{} {}", "title", "venue")), topics=50)
    methods = [by_shared_coauthor]
    methods += [lambda file, lda=lda: tt.authors(file, lda=lda)["author"] for lda in (None, general, own)]
    rows = (
        [form, *(f"{held_out_f1(files, method):.3f}" for method in methods)]
        for form, files in thinned(records).items()
    )
    header = [
        "Records",
        "Shared co-author",
        "`authors`",
        "With general topics",
        "With the records' own topics",
    ]
    table("Pairwise F1, averaged over the names left out of tuning", header, rows)
    crowd = pl.concat([records] * 2).head(10_000).drop("id").with_columns(name=pl.lit("Pat Doe"))
    print(f"\n10,000 records of one name take {cpu_seconds(tt.authors, crowd, threads=1):.1f} CPU seconds.")


if __name__ == "__main__":
    logging.getLogger("taxotopic").setLevel(logging.ERROR)
    main(Path(sys.argv[1]), *sys.argv[2:])
