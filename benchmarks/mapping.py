"""Accuracy, scores and speed of `map`: python benchmarks/mapping.py DATA [pairs|missing|documents]

DATA has the publishers' files in `taxonomies/`; `map_iab1_iab2/` and `map_shopify_google/`, each with
`source.csv`, `target.csv` and `gold.csv` (`source target`); and corpora, each with `taxonomy.csv`
and `docs.parquet`.
"""

import logging
import re
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import taxotopic as tt
from taxotopic._runtime.workers import Workers
from taxotopic.text.encoder import choose_encoder

# Model-written titles for the same topics, as another editor might name them.
REWORDED = {
    "20ng": """computer graphics: Image rendering; IBM PC hardware: Motherboards and disk controllers;
        Microsoft Windows operating system: DOS and Win 3.1; Mac hardware: Apple; X Windows: Motif and xterm;
        autos: Cars; motorcycles: Bikers; baseball: Pitching and batting; hockey: NHL; space: NASA;
        cryptography: Clipper chip; electronics: Circuits; medicine: Doctors and patients; guns: Firearms;
        for sale: Classified offers; Middle East: Israel and Arabs; atheism: Unbelief; Christian: Church""",
    "cap_bills": """Macroeconomics: Income tax and the budget; Health: Medicare; Energy: Oil and gas;
        Agriculture: Crops and farmers; Education: Student loans;
        Environment: Pollution and wildlife; Defense: Armed forces;
        Transportation: Highways and airports; Law, Crime, and Family Issues: Courts and prisons;
        Labor, Employment, and Immigration: Pensions and wages; Social Welfare: Food stamps and old age;
        Community Development and Housing Issues: Mortgages; Foreign Trade: Duty suspensions;
        Government Operations: Postal service and elections; Other (private bills): Relief of individuals;
        Public Lands and Water Management: National parks and Indian tribes""",
}


def published(folder):
    """A source, a target, and each source topic's right matches."""
    gold = pl.read_csv(folder / "gold.csv", infer_schema=False).iter_rows()
    return tt.taxonomy(folder / "source.csv"), tt.taxonomy(folder / "target.csv"), {a: {b} for a, b in gold}


def backwards(source, target, gold):
    """Any of the highest topics that map to a topic is right for it."""
    highest = defaultdict(set)
    for topic, parent in zip(source.ids, source.parents, strict=True):
        if topic in gold and (parent < 0 or gold.get(source.ids[parent]) != gold[topic]):
            highest[min(gold[topic])].add(topic)
    return target, source, highest


def releases(old, new):
    """A topic keeps its code from one release to the next."""
    code_of = {topic: re.split("[:/]", topic)[-1] for topic in old.ids + new.ids}
    kept = {code_of[topic]: {topic} for topic in new.ids}
    return old, new, {topic: kept[code_of[topic]] for topic in old.ids if code_of[topic] in kept}


def flat(tree):
    return tt.taxonomy(tree.to_frame().drop("parent"))


def judged(source, target, gold, docs=None, **options):
    table = tt.map(source, target, docs, quiet=True, **options).filter(pl.col("topic").is_in(list(gold)))
    pairs = table.select("topic", "match").iter_rows()
    return table.with_columns(right=pl.Series([match in gold[topic] for topic, match in pairs]))


def nearest_title(source, target, gold):
    encoder = choose_encoder(None, "en", [])
    with Workers(quiet=True) as workers:
        ours, theirs = (encoder.embed_short(tree.titles, workers) for tree in (source, target))
    best = dict(zip(source.ids, (ours @ theirs.T).argmax(axis=1), strict=True))
    return np.mean([target.ids[best[topic]] in right for topic, right in gold.items()])


def pairs(data):
    iab, shop = published(data / "map_iab1_iab2"), published(data / "map_shopify_google")
    iab3, old, new = (
        tt.taxonomy(data / "taxonomies" / name)
        for name in ("iab-content-taxonomy-3.1.tsv", "iptc-cptall-en-GB.rdf", "iptc-cptall-en-GB.json")
    )
    cases = {
        "IAB 1 to 2": iab,
        "IAB 1 as a flat list, to 2": (flat(iab[0]), *iab[1:]),
        "Shopify to Google": shop,
        "IAB 2 to 1": backwards(*iab),
        "IAB 1 to 3.1": (iab[0], iab3, {a: b for a, b in iab[2].items() if b <= set(iab3.ids)}),
        "IAB 2 to 3.1": releases(iab[1], iab3),
        "IPTC, old to 2025": releases(old, new),
        "Google to Shopify": backwards(*shop),
    }
    print("Pair | Topics | Nearest title | map | No encoder | AUC | Under 0.7 | Their errors | CPU s")
    for name, case in cases.items():
        start = time.process_time()
        table = judged(*case)
        seconds, low = time.process_time() - start, table["score"] < 0.7
        figures = (
            *(nearest_title(*case), table["right"].mean(), judged(*case, encoder="none")["right"].mean()),
            *(roc_auc_score(table["right"], table["score"]), low.mean(), low.filter(~table["right"]).mean()),
        )
        print(name, len(table), *(f"{each:.3f}" for each in figures), f"{seconds:.0f}", sep=" | ", flush=True)


def missing(data):
    """Cut some top-level branches from the target. Their counterparts should get no match."""
    print("Cut from the target | Orphans | With no match | Accuracy on the others")
    for name, cut in (
        ("map_shopify_google", ["Animals & Pet Supplies", "Vehicles & Parts"]),
        ("map_shopify_google", ["Food, Beverages & Tobacco", "Hardware"]),
        ("map_iab1_iab2", ["Sports", "Automotive", "Religion & Spirituality", "Pets", "Food & Drink"]),
    ):
        source, target, gold = published(data / name)
        kept = target.to_frame().filter(pl.Series([path.split(" > ")[0] not in cut for path in target.paths]))
        ids = set(kept["id"])
        table = judged(source, kept, {topic: right & ids or {None} for topic, right in gold.items()})
        is_orphan = pl.Series([not gold[topic] & ids for topic in table["topic"]])
        shares = (f"{table['right'].filter(rows).mean():.3f}" for rows in (is_orphan, ~is_orphan))
        print("; ".join(cut), is_orphan.sum(), *shares, sep=" | ", flush=True)


def documents(data):
    print("Corpus | Topics | Titles alone | With 3,000 documents | No encoder | No encoder, with documents")
    for name, titles in REWORDED.items():
        target = tt.taxonomy(data / name / "taxonomy.csv")
        pairs = (pair.strip().split(": ") for pair in titles.split(";"))
        gold = {new: {target.ids[target.find(old)]} for old, new in pairs}
        docs = pl.read_parquet(data / name / "docs.parquet", columns=["text"]).sample(3000, seed=1)
        tables = (
            judged(list(gold), target, gold, given, encoder=e)
            for e in (None, "none")
            for given in (None, docs)
        )
        print(name, len(gold), *(f"{table['right'].mean():.3f}" for table in tables), sep=" | ", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for job in (pairs, missing, documents):
        if job.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            job(Path(sys.argv[1]))
