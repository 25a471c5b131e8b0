"""LDA beside tomotopy, gensim and scikit-learn: time and held-out perplexity.

    python benchmarks/lda.py DATA_FOLDER [--words N] [--topics K ...] [--corpora NAME ...] [--threads N ...]

Every library gets the same counts, α 0.1 and β 0.01, both fixed; the samplers make 200 sweeps.
Our time is all of `fit`, after compiling; tomotopy's leaves out adding the documents. One thread is
timed by CPU time and more by the clock. To end in about three minutes, each corpus is cut to a
number of words that depends on the number of topics: `--words 100000000` uses all of it.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import tomotopy
from scipy.sparse import csr_array, csr_matrix
from threadpoolctl import threadpool_limits

import taxotopic as tt
from taxotopic.corpus import Vocabulary, merge
from taxotopic.topicmodels.lda.quality import halves

SWEEPS, ALPHA, BETA = 200, 0.1, 0.01
VARIATIONAL_PASSES = 5
HELD_OUT_DOCUMENTS, HELD_OUT_LENGTH = 1_000, 200


def read_counts(path):
    texts = pl.read_parquet(path)["text"].shuffle(seed=0)
    shard = merge(tt.Corpus.read(texts.to_frame()).collection)
    vocabulary = Vocabulary.of(shard, least_documents=5, largest_share=0.5, most_terms=100_000)
    counts = vocabulary.counts(shard).astype(np.int32)
    return counts[np.diff(counts.indptr) > 0]


def split(counts, words):
    """Training documents of about `words` tokens, and others thinned so that no long one decides."""
    held_out, rest = counts[:HELD_OUT_DOCUMENTS], counts[HELD_OUT_DOCUMENTS:]
    train = rest[: np.searchsorted(rest.sum(axis=1).cumsum(), words) + 1]
    known = np.flatnonzero(train.sum(axis=0))
    train, held_out = train[:, known], held_out[:, known]
    rates = np.minimum(HELD_OUT_LENGTH / np.maximum(held_out.sum(axis=1), 1), 1)
    held_out.data = np.random.default_rng(0).binomial(held_out.data, rates.repeat(np.diff(held_out.indptr)))
    return train, held_out


def perplexity(weights, held_out):
    """One measure for every library: fit θ to half of each document by EM, and score the other half."""
    phi = (weights / weights.sum(axis=1, keepdims=True)).T.astype(np.float32, order="C")
    seen, hidden = halves(held_out)
    total = 0.0
    for row in range(seen.shape[0]):
        fitted, scored = (slice(*half.indptr[row : row + 2]) for half in (seen, hidden))
        rows, theta = phi[seen.indices[fitted]], np.ones(phi.shape[1], np.float32)
        times = seen.data[fitted].astype(np.float32)
        for _ in range(20):
            theta = ALPHA + theta * (times / (rows @ theta) @ rows)
        total += hidden.data[scored] @ np.log(phi[hidden.indices[scored]] @ theta / theta.sum())
    return np.exp(-total / hidden.sum())


def timed(job, threads):
    clock = time.process_time if threads == 1 else time.perf_counter
    start = clock()
    result = job()
    return clock() - start, result


def ours(counts, topics, threads):
    model = tt.LDA(topics, iterations=1, alpha=ALPHA, beta=BETA, optimize=False, threads=threads, quiet=True)
    model.fit(counts).set_params(iterations=SWEEPS)
    return timed(lambda: model.fit(counts), threads)[0], model.components_


def rival(counts, topics, threads):
    model = tomotopy.LDAModel(k=topics, alpha=ALPHA, eta=BETA, seed=0)
    model.optim_interval = 0
    tokens = counts.indices.repeat(counts.data).astype(str)
    for document in np.split(tokens, counts.sum(axis=1).cumsum()[:-1]):
        model.add_doc(document.tolist())
    seconds, _ = timed(lambda: model.train(SWEEPS, workers=threads), threads)
    weights = np.empty((topics, counts.shape[1]))
    weights[:, [int(word) for word in model.used_vocabs]] = [
        model.get_topic_word_dist(k) for k in range(topics)
    ]
    return seconds, weights


def gensim(counts, topics, threads):
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    corpus = list(Sparse2Corpus(csr_matrix(counts), documents_columns=False))
    options = {
        "alpha": ALPHA,
        "eta": BETA,
        "passes": VARIATIONAL_PASSES,
        "eval_every": None,
        "random_state": 0,
    }
    seconds, model = timed(lambda: LdaModel(corpus, topics, **options), threads)
    return seconds, model.get_topics()


def scikit_learn(counts, topics, threads):
    from sklearn.decomposition import LatentDirichletAllocation

    options = {"doc_topic_prior": ALPHA, "topic_word_prior": BETA, "max_iter": VARIATIONAL_PASSES}
    model = LatentDirichletAllocation(topics, random_state=0, **options)
    return timed(lambda: model.fit(csr_array(counts)), threads)[0], model.components_


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names):
    row(*names)
    row(*["---"] * len(names))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--words", type=int)
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 100, 1000])
    parser.add_argument("--corpora", nargs="+", default=["20ng", "wikispeedia", "reddit_worldnews"])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    given = parser.parse_args()
    corpora = {name: read_counts(given.data / name / "docs.parquet") for name in given.corpora}

    print(f"tomotopy {tomotopy.__version__} ({tomotopy.isa})\n")
    header(
        "Corpus", "Words", "Topics", "Threads", "Ours, s", "tomotopy, s", "Speed", "Perplexity", "tomotopy's"
    )
    for name, counts in corpora.items():
        for topics in given.topics:
            train, held_out = split(counts, given.words or (400_000 if topics <= 100 else 100_000))
            for threads in given.threads:
                times, fits = zip(*(fit(train, topics, threads) for fit in (ours, rival)), strict=True)
                figures = [f"{seconds:.2f}" for seconds in times] + [f"{times[1] / times[0]:.1f}×"]
                figures += [f"{perplexity(weights, held_out):,.0f}" for weights in fits]
                row(name, f"{train.sum():,}", topics, threads, *figures)

    name = given.corpora[0]
    train, held_out = split(corpora[name], given.words or 400_000)
    print(
        f"\n{name}, {train.sum():,} words, one thread; variational methods make {VARIATIONAL_PASSES} passes\n"
    )
    header("Library", "Topics", "Seconds", "Perplexity")
    for topics in (topics for topics in given.topics if topics <= 100):
        for library, fit in {"taxotopic": ours, "gensim": gensim, "scikit-learn": scikit_learn}.items():
            seconds, weights = fit(train, topics, 1)
            row(library, topics, f"{seconds:.2f}", f"{perplexity(weights, held_out):,.0f}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The training result may differ")  # tomotopy, with two threads.
    with threadpool_limits(1, "blas"):
        main()
