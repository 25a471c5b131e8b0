"""A made-up corpus in which the titles tell only part of what its author means."""

import numpy as np
import polars as pl
import pytest

import taxotopic as tt

WORDS = {
    "orchard": "apple pear plum cherry blossom pruning ladder cider graft harvest",
    "harbour": "boat quay anchor ferry crane tide buoy cargo pilot mooring",
    "theatre": "stage actor curtain script rehearsal costume audience balcony prompter scenery",
    # Texts on these two name the harbour as well.
    "pageant": "parade lantern mask juggler drummer banner confetti stilts puppet fanfare",
    "ledger": "invoice receipt audit payroll refund deposit voucher budget tariff rebate",
}


@pytest.fixture(scope="session")
def docs():
    generator, rows = np.random.default_rng(0), []
    for number in range(300):
        kind = list(WORDS)[number % len(WORDS)]
        title = "harbour" if kind in ("pageant", "ledger") else kind
        words = [*generator.choice(WORDS[kind].split(), 6, replace=False), title]
        rows.append((f"d{number}", " ".join(words), kind))
    return pl.DataFrame(rows, schema=["id", "text", "kind"], orient="row")


@pytest.fixture(scope="session")
def fit(docs):
    def fit(examples=None, documents=docs, topics=("orchard", "harbour", "theatre"), encoder="none"):
        taxonomy = pl.DataFrame({"id": topics, "title": topics})
        texts = documents.select("id", "text")
        return tt.fit(taxonomy, texts, examples=examples, language="en", encoder=encoder, threads=1)

    return fit
