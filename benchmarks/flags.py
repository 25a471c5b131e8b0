"""Whether the topics that `topics` warns of have worse tags than the others.

    python benchmarks/flags.py DATA_FOLDER [--corpora NAME...] [--documents N] [--no-encoder] [--multi]

DATA_FOLDER is as for accuracy.py. A topic's precision is the share of its labelled documents, with those of
its subtopics, whose labels are in its subtree. The table has the mean over the topics that have any.
"""

import argparse
from pathlib import Path

import polars as pl
from archives import table
from labelled import LANGUAGES, blind, load

import taxotopic as tt

TUNED_ON = ("20ng", "amazon9k", "banking77", "cap_bills", "kddcup2005", "reuters21578")
LEFT_OUT = ("crisislex_t26", "fabsa", "iptc_headlines", "nlupp_hotels", "searchsnippets", "wiki_stories")


def precisions(folder, documents, **options):
    """`precision warning` for each topic that was given to a labelled document."""
    docs, taxonomy = load(folder)
    docs = docs.head(documents)
    model = tt.fit(taxonomy, blind(docs), language=LANGUAGES.get(folder.name), quiet=True, **options)
    labelled = docs.filter(pl.col("labels").list.len() > 0)
    found = model.classify(blind(labelled), quiet=True)
    gold = labelled.select("id", topic="labels").explode("topic")
    scored = tt.evaluate("labels", found, gold, taxonomy=taxonomy).topics.filter(pl.col("found") > 0)
    return scored.join(model.topics(), "topic").select("precision", "warning")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=[*TUNED_ON, *LEFT_OUT])
    parser.add_argument("--documents", type=int, default=6000)
    parser.add_argument("--no-encoder", action="store_true")
    parser.add_argument("--multi", action="store_true")
    given = parser.parse_args()
    rows = []
    for name in given.corpora:
        encoder = "none" if given.no_encoder else None
        topics = precisions(given.data / name, given.documents, encoder=encoder, multi=given.multi)
        row = [name, "yes" if name in TUNED_ON else "no"]
        for some in (topics.drop_nulls("warning"), topics.filter(pl.col("warning").is_null())):
            row += [str(len(some)), f"{some['precision'].mean():.2f}" if len(some) else ""]
        rows.append(row)
    table(
        "Warnings", ["Corpus", "Tuned on", "Flagged topics", "Precision", "Other topics", "Precision"], rows
    )


if __name__ == "__main__":
    main()
