import bm25s
import numpy as np
import pytest
from scipy.sparse import random_array

import taxotopic as tt
from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import collection
from taxotopic.retrieval import bm25
from taxotopic.retrieval.queries import Queries
from taxotopic.retrieval.selection import Hits, best_keys


def made_up_texts(count, longest, seed):
    random = np.random.default_rng(seed)
    return [
        " ".join(f"w{word}" for word in random.zipf(1.2, random.integers(1, longest)) % 900)
        for _ in range(count)
    ]


def rank(corpus, queries, top, threads=1):
    with Workers(threads) as workers:
        parsed = Queries.parse(queries, corpus.collection.analyser)
        return bm25.Index(corpus.collection).rank(parsed, top, workers)


@pytest.mark.parametrize("top", [1, 10, 700, 5000])
@pytest.mark.parametrize("shard_size", [100, 1100, 5000])
def test_scores_equal_those_of_bm25s(monkeypatch, shard_size, top):
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", shard_size)
    texts, queries = made_up_texts(3000, 40, seed=0), made_up_texts(30, 6, seed=1)
    rival = bm25s.BM25(k1=bm25.BM25.k1, b=bm25.BM25.b, method="lucene")
    rival.index([text.split() for text in texts], show_progress=False)
    hits = rank(tt.Corpus.read(texts), queries, top, threads=2)
    for number, query in enumerate(queries):
        expected, mine = rival.get_scores(query.split()), hits.queries == number
        np.testing.assert_allclose(hits.scores[mine], np.sort(expected[expected > 0])[::-1][:top], rtol=1e-5)
        np.testing.assert_allclose(hits.scores[mine], expected[hits.rows[mine]], rtol=1e-5)
        assert len(set(hits.rows[mine])) == mine.sum()


@pytest.mark.parametrize("shard_size", [70, 5000])
def test_ties_go_to_the_earlier_document(monkeypatch, shard_size):
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", shard_size)
    hits = rank(tt.Corpus.read(["pear", "plum"] * 1000), ["plum"], 50, threads=2)
    assert hits.rows.tolist() == list(range(1, 100, 2))


def test_a_word_in_every_document_scores_above_zero():
    hits = rank(tt.Corpus.read(["rain today", "rain again", "rain rain"]), ["rain"], 10)
    assert len(hits.rows) == 3
    assert (hits.scores > 0).all()


def test_stop_words_count_only_when_alone():
    corpus = tt.Corpus.read(["to be or not to be", "a question of taste", "the end"])
    hits = rank(corpus, ["to be", "the question", "the unheard", ""], 10)
    assert list(zip(hits.queries, hits.rows, strict=True)) == [(0, 0), (1, 1)]


@pytest.mark.parametrize("top", [1, 7, 300])
def test_among_many_equal_scores_the_earliest_are_found(top):
    weights = np.random.default_rng(0).integers(1, 6, 20_000)
    postings, query = Csr.typed([0, 20_000], np.arange(20_000), weights), Csr.typed([0, 1], [0], [1])
    hits = Hits.of(best_keys(postings, query, 20_000, top, first_row=5))
    assert (hits.rows - 5).tolist() == np.argsort(-weights, kind="stable")[:top].tolist()


@pytest.mark.parametrize("density", [0.001, 0.2])
def test_any_weighted_postings_give_the_best_dot_products(density):
    postings = random_array((50, 4000), density=density, format="csr", dtype=np.float32, rng=0)
    queries = random_array((20, 50), density=0.2, format="csr", dtype=np.float32, rng=1)
    parts = Csr.of(postings), Csr.of(queries)
    hits = Hits.of(best_keys(*parts, 4000, 7))
    for number, products in enumerate((queries @ postings).toarray()):
        best = np.argsort(-products)[:7]
        assert hits.rows[hits.queries == number].tolist() == best[products[best] > 0].tolist()
