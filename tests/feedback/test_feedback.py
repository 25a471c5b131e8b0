from collections import Counter

import numpy as np
import polars as pl
import pytest
from distributed import LocalCluster

import taxotopic as tt
from taxotopic.corpus import collection
from taxotopic.retrieval import bm25
from taxotopic.retrieval.feedback import results
from taxotopic.retrieval.feedback.settings import TopicSettings

TOPICS, EACH = 6, 100
QUERIES = [f"name{topic}" for topic in range(TOPICS)]


@pytest.fixture(scope="module")
def planted():
    """Each topic has 150 words of its own, among common ones. One document in ten names its topic."""
    random, texts = np.random.default_rng(0), []
    for number in range(TOPICS * EACH):
        topic = number % TOPICS
        words = [f"t{topic}w{word}" for word in random.integers(150, size=8)]
        words += [f"common{word}" for word in random.zipf(1.3, 20) % 200]
        texts.append(" ".join(words + [f"name{topic}"] * (number // TOPICS % 10 == 0)))
    texts[77] += " Quixotry"
    return pl.DataFrame({"id": [str(number) for number in range(len(texts))], "text": texts})


@pytest.fixture(scope="module")
def corpus(planted):
    return tt.Corpus.read(planted)


def recall(hits):
    return (hits["id"].cast(int) % TOPICS == hits["query"].str.tail(1).cast(int)).sum() / (TOPICS * EACH)


def test_feedback_finds_the_documents_that_lack_the_query_word(corpus):
    found = {
        kind: recall(corpus.search(QUERIES, top=EACH, feedback=kind)) for kind in ("none", "rm3", "topic")
    }
    assert found["none"] == 0.1
    assert found["none"] < found["rm3"] < found["topic"]
    assert found["topic"] > 0.85


def test_the_published_topic_model_leaves_common_words_to_the_root(corpus):
    def common_share(feedback):
        words = corpus.search(QUERIES, method="thesis", feedback=feedback, show="words").filter("added")
        return words.filter(pl.col("word").str.starts_with("common"))["weight"].sum() / words["weight"].sum()

    assert common_share("topic") < 0.7 * common_share("rm3")


def test_rm3_follows_its_formula(corpus, planted):
    documents = [Counter(text.split()) for text in planted["text"]]
    frequencies = Counter(word for document in documents for word in document)
    model = Counter()
    for _, row, _, score in corpus.search("name0", feedback="none").iter_rows():
        rare = [pair for pair in documents[int(row)].items() if frequencies[pair[0]] <= 0.1 * len(documents)]
        kept = sorted(rare, key=lambda pair: (-pair[1], pair[0]))[:10]
        model.update({word: score * count / sum(dict(kept).values()) for word, count in kept})
    best = model.most_common(10)
    expected = Counter({word: 0.5 * weight / sum(dict(best).values()) for word, weight in best})
    expected["name0"] += 0.5
    found = corpus.search("name0", feedback="rm3", show="words")
    assert found["weight"].to_list() == pytest.approx(sorted(expected.values(), reverse=True), rel=1e-5)
    for word, weight in found.filter("added").select("word", "weight").iter_rows():
        assert weight == pytest.approx(0.5 * model[word] / sum(dict(best).values()), rel=1e-5)


def test_documents_that_match_nothing_lend_no_words():
    corpus = tt.Corpus.read(["comet tail ice", "bread butter", "bread jam", "ice rink"])
    for options in ({}, {"feedback": "rm3"}, {"method": "thesis"}, {"method": "thesis", "feedback": "rm3"}):
        assert set(corpus.search("comet", show="words", **options)["word"]) <= {"comet", "tail", "ice"}
    assert corpus.search("comet")["id"].to_list() == ["1", "4"]


def test_feedback_adds_russian_words_to_a_russian_query():
    texts = [
        "Хоккей: вратарь поймал шайбу",
        "В хоккее вратари ловят шайбы",
        "Вратарь отбил шайбу",
        "Цены растут",
    ]
    corpus = tt.Corpus.read(texts + [f"Новость {number}" for number in range(40)], language="ru")
    for feedback in ("topic", "rm3"):
        added = corpus.search("хоккей", feedback=feedback, show="words").filter("added")["word"]
        assert {word[:4].lower() for word in added[:2]} == {"врат", "шайб"}
        assert corpus.search("хоккей", feedback=feedback)["id"][2] == "3"


@pytest.mark.parametrize("feedback", ["topic", "rm3", "none"])
def test_a_result_depends_on_neither_batch_nor_threads_nor_top(planted, monkeypatch, feedback):
    queries = ["t1w3 common1 t2w5", "common2 t2w5 t1w3", "unheard", *QUERIES]
    together = tt.search(planted, queries, top=50, feedback=feedback, threads=1)
    alone = pl.concat(tt.search(planted, query, top=5000, feedback=feedback)[:50] for query in queries)
    assert together.equals(alone)
    monkeypatch.setitem(results._BLOCK_IN_MEMORY, feedback, 2)
    assert together.equals(
        tt.search(planted, queries[::-1], top=50, feedback=feedback, threads=3).sort(
            pl.col("query").replace_strict(queries, range(len(queries))), "rank"
        )
    )


def test_streamed_shards_and_a_cluster_give_the_same_result(planted, corpus, monkeypatch, tmp_path):
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 170)
    tt.index(planted, tmp_path / "corpus")
    queries, options = [*QUERIES, "quixotry", ""], {"top": 20, "snippets": True}
    expected = corpus.search(queries, **options)
    assert expected.filter(query="quixotry")["id"][0] == "77", "a rare name is found, and comes first"
    assert tt.search(tmp_path / "corpus", queries, **options).equals(expected)
    monkeypatch.setattr(bm25, "RESIDENT_SHARDS", 1)
    streamed = tt.Corpus.read(tmp_path / "corpus")
    assert streamed.search(queries, threads=2, **options).equals(expected)
    assert not any({"postings", "terms"} & vars(shard).keys() for shard in streamed.collection.shards)
    with LocalCluster(
        n_workers=2, processes=False, host="127.0.0.1", protocol="tcp", dashboard_address=None
    ) as cluster:
        assert streamed.search(queries, cluster=cluster.scheduler_address, **options).equals(expected)


@pytest.mark.parametrize("pool", [5, 3000])
def test_documents_with_a_rare_name_come_before_their_lookalikes(pool):
    texts = [
        "Quixotry harbour ferry crossing",
        *["harbour ferry crossing"] * 40,
        "Quixotry " + "minutes " * 900,
    ]
    corpus = tt.Corpus.read(texts + [f"filler{number} notes" for number in range(400)])
    corpus._searcher.settings = TopicSettings(pool=pool)
    assert corpus.search("quixotry", top=3)["id"].to_list() == ["1", "42", "2"]
    assert corpus.search("quixotry", top=3).equals(corpus.search("quixotry", top=100)[:3])


@pytest.mark.parametrize("texts", [["same words here and there"] * 100, ["one"], ["to be", "word"] * 50])
def test_a_corpus_without_variety_can_be_searched(texts):
    hits = tt.search(texts, texts[0], top=3)
    assert hits["id"][0] == "1"
    assert hits["score"].is_finite().all()
