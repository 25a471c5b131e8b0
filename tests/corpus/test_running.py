import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import taxotopic as tt
from taxotopic.workers import Workers


def test_help_imports_nothing_heavy(python):
    code = """
import atexit, sys
from taxotopic.cli import main
atexit.register(lambda: print(sorted({"numba", "polars", "scipy", "sklearn"} & set(sys.modules))))
main()
"""
    for arguments in (["--help"], ["index", "--help"]):
        done = python(code, *arguments)
        assert "Usage" in done.stdout
        assert done.stdout.endswith("[]\n")


def test_threads_may_share_a_model(made):
    model, texts = tt.fit(["Ferry", "Cider", "Violin"], made(200)), made(40, 200)["text"].to_list()
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda text: model.classify([text]).row(0)[1:], texts))
    assert found == [row[1:] for row in model.classify(texts).rows()]


FORKED = """
import multiprocessing
import taxotopic as tt

docs = ["The ferry left the harbour", "Cider is made from apples"] * 10
model = tt.fit(["Ferry", "Cider"], docs, threads=2)

def titles(texts):
    return model.classify(texts, threads=2)["title"].to_list()

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(titles, [docs[:1], docs * 100]).get(20) == [titles(docs[:1]), titles(docs * 100)])
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_classifies(python):
    done = python(FORKED)
    assert done.stdout == "True\n", done.stderr


def test_results_keep_their_order_and_few_items_are_taken_ahead():
    second_done, items = threading.Event(), iter(range(100))

    def task(number):
        if number == 0:
            assert second_done.wait(30)
        second_done.set()
        return number

    with Workers(2) as workers:
        results = workers.map(task, items)
        assert [next(results), next(results)] == [0, 1]
        assert next(items) < 6
