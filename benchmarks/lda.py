"""LDA beside tomotopy, gensim and scikit-learn: time and held-out perplexity.

    python benchmarks/lda.py DATA_FOLDER [--corpora NAME ...] [--topics K ...] [--rivals NAME ...]
                                         [--sweeps N] [--copies N] [--threads N]

A corpus is DATA_FOLDER/NAME/docs.parquet, with a `text` column. All of it is learnt from, but for 1,000
documents that are held out. For one that is far larger than the CPU's cache, join several as `A+B`, and
repeat the training documents with `--copies`.

Every library gets the same counts, α 0.1 and β 0.01, both fixed. The samplers make the same number of
sweeps, and gensim and scikit-learn five passes. Our time is all of `fit`, after compiling; tomotopy's
leaves out adding the documents. One thread is timed by CPU time and more by the clock.
The defaults take about five minutes, nearly all of it tomotopy's.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import tomotopy
from scipy.sparse import csr_array, csr_matrix, vstack
from threadpoolctl import threadpool_limits

import taxotopic as tt
from taxotopic.corpus import Vocabulary, merge
from taxotopic.topicmodels.lda.quality import halves

ALPHA, BETA = 0.1, 0.01
VARIATIONAL_PASSES = 5
HELD_OUT_DOCUMENTS, HELD_OUT_LENGTH = 1_000, 200


def read_counts(paths):
    texts = pl.concat(pl.read_parquet(path)["text"] for path in paths).shuffle(seed=0)
    shard = merge(tt.Corpus.read(texts.to_frame()).collection)
    vocabulary = Vocabulary.of(shard, least_documents=5, largest_share=0.5, most_terms=100_000)
    counts = vocabulary.counts(shard).astype(np.int32)
    return counts[np.diff(counts.indptr) > 0]


def split(counts, copies):
    """Training documents, and others thinned so that no long one decides."""
    held_out, train = counts[:HELD_OUT_DOCUMENTS], vstack([counts[HELD_OUT_DOCUMENTS:]] * copies)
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


def ours(counts, topics, sweeps, threads):
    model = tt.LDA(topics, iterations=1, alpha=ALPHA, beta=BETA, optimize=False, threads=threads, quiet=True)
    model.fit(counts).set_params(iterations=sweeps)
    return timed(lambda: model.fit(counts), threads)[0], model.components_


def tomotopy_lda(counts, topics, sweeps, threads):
    model = tomotopy.LDAModel(k=topics, alpha=ALPHA, eta=BETA, seed=0)
    model.optim_interval = 0
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    tokens = names[counts.indices.repeat(counts.data)]
    for document in np.split(tokens, counts.sum(axis=1).cumsum()[:-1]):
        model.add_doc(document.tolist())
    seconds, _ = timed(lambda: model.train(sweeps, workers=threads), threads)
    weights = np.empty((topics, counts.shape[1]))
    weights[:, [int(word) for word in model.used_vocabs]] = [
        model.get_topic_word_dist(k) for k in range(topics)
    ]
    return seconds, weights


def gensim(counts, topics, sweeps, threads):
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


def scikit_learn(counts, topics, sweeps, threads):
    from sklearn.decomposition import LatentDirichletAllocation

    options = {"doc_topic_prior": ALPHA, "topic_word_prior": BETA, "max_iter": VARIATIONAL_PASSES}
    model = LatentDirichletAllocation(topics, random_state=0, **options)
    return timed(lambda: model.fit(csr_array(counts)), threads)[0], model.components_


RIVALS = {"tomotopy": tomotopy_lda, "gensim": gensim, "scikit-learn": scikit_learn}


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["reuters21578"])
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 100, 1000])
    parser.add_argument("--rivals", nargs="+", choices=RIVALS, default=["tomotopy"])
    parser.add_argument("--sweeps", type=int, default=200)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()

    print(f"tomotopy {tomotopy.__version__} ({tomotopy.isa})\n")
    row("Corpus", "Words", "Topics", "Rival", "Ours, s", "Rival, s", "Speed", "Perplexity", "Rival's")
    row(*["---"] * 9)
    for name in given.corpora:
        counts = read_counts(given.data / part / "docs.parquet" for part in name.split("+"))
        train, held_out = split(counts, given.copies)
        for topics in given.topics:
            job = train, topics, given.sweeps, given.threads
            our_seconds, our_weights = ours(*job)
            for rival in given.rivals:
                seconds, weights = RIVALS[rival](*job)
                times = f"{our_seconds:.1f}", f"{seconds:.1f}", f"{seconds / our_seconds:.1f}×"
                fits = (f"{perplexity(each, held_out):,.0f}" for each in (our_weights, weights))
                row(name, f"{train.sum():,}", topics, rival, *times, *fits)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The training result may differ")  # tomotopy, with two threads.
    with threadpool_limits(1, "blas"):
        main()
