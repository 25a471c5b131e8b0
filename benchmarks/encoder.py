"""The English encoder: its speed, and how close it stays to the network that is not quantised.

    python benchmarks/encoder.py DATA_FOLDER [--texts 300] [--ranges]

"Published" is the quantised file as it is downloaded, which has to run one text at a time.
With --ranges it measures the table in text/encoder/quantising.py, on other corpora than those compared.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from archives import table

from taxotopic._runtime.workers import Workers
from taxotopic.text.encoder import Encoder
from taxotopic.text.encoder.choosing import from_hub
from taxotopic.text.encoder.defaults import ENGLISH
from taxotopic.text.encoder.embedding import TOKENS
from taxotopic.text.encoder.hub import client
from taxotopic.text.encoder.network import runtime
from taxotopic.text.encoder.quantising import message, values

COMPARED = ("banking77", "searchsnippets", "crisislex_t26", "agnews", "20ng")
CALIBRATING = ("wikispeedia", "reddit_worldnews", "fabsa", "cap_bills")
# A range that holds every text's extremes rounds all other values more coarsely, which costs more.
PERCENTILE = 70


def sample(data, name, size):
    return pl.read_parquet(data / name / "docs.parquet")["text"].drop_nulls().sample(size, seed=1).to_list()


def graph(name):
    return np.fromfile(client().hf_hub_download(ENGLISH.name, name, revision=ENGLISH.revision), np.uint8)


def print_ranges(encoder, texts):
    model = graph(ENGLISH.graphs[0]).tobytes()
    nodes = [node for node in values(values(model, 7)[0], 1) if values(node, 4) == [b"DynamicQuantizeLinear"]]
    # A second graph in the file is merged with the first, so this adds each scale and zero as an output.
    outputs = [(12, message((1, name))) for node in nodes for name in values(node, 2)[1:]]
    session = runtime().InferenceSession(model + message((7, message(*outputs))))
    found = []
    for text in texts:
        ids = np.array([encoder.tokenizer.ids(text, TOKENS)])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        found.append(session.run(None, feed)[1:])
    scales, zeros = np.array(found, float).reshape(len(texts), -1, 2).T
    ends = [
        sign * np.percentile(scales * steps, PERCENTILE, 1) for sign, steps in ((-1, zeros), (1, 255 - zeros))
    ]
    for layer in np.column_stack(ends).round(2).reshape(-1, 4, 2).tolist():
        print("   ", *(f"{tuple(pair)}," for pair in layer))


def compare(ours, published, full, texts):
    seconds, cosines, exact = {published: [], ours: []}, {}, full.embed(texts[:100], Workers(1))
    for encoder in [published, ours] * 2:  # By turns, so that a slow spell of the machine falls on both.
        start = time.process_time()
        vectors = encoder.embed(texts, Workers(1, quiet=True))
        seconds[encoder].append(time.process_time() - start)
        cosines[encoder] = np.mean((vectors[: len(exact)] * exact).sum(axis=1))
    alone = np.concatenate([ours.embed([text], Workers(1)) for text in texts[:100]])
    assert np.array_equal(alone, vectors[: len(alone)]), "A vector depends on its batch."
    slow, fast = (min(each) / len(texts) * 1000 for each in seconds.values())
    cells = f"{ours.token_counts(texts).mean():.0f}", f"{slow:.2f}", f"{fast:.2f}", f"{slow / fast:.2f}×"
    return [*cells, f"{cosines[published]:.4f}", f"{cosines[ours]:.4f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--texts", type=int, default=300)
    parser.add_argument("--ranges", action="store_true")
    given = parser.parse_args()
    ours = from_hub(ENGLISH, quiet=True)
    if given.ranges:
        texts = [text for name in CALIBRATING for text in sample(given.data, name, 40)]
        return print_ranges(ours, texts + ours.whole_words()[::800])
    published, full = (
        Encoder.from_files(name, replace(ours.files, graph=graph(name)))
        for name in (ENGLISH.graphs[0], "onnx/model.onnx")
    )
    rows = (
        [name, *compare(ours, published, full, sample(given.data, name, given.texts))] for name in COMPARED
    )
    header = ["Corpus", "Tokens", "Published, ms", "Ours, ms", "Gain", "Published, cosine", "Ours, cosine"]
    return table("Encoding a text", header, rows)


if __name__ == "__main__":
    main()
