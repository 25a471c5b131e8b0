import threading
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

import taxotopic as tt
from taxotopic._runtime.workers import Workers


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


def test_a_lone_task_shares_its_work_with_the_idle_threads():
    meeting = threading.Barrier(2, timeout=20)  # Only two threads at once get past it.
    with Workers(2) as workers:
        inner = workers.meanwhile(lambda: list(Workers.current().map(lambda _: meeting.wait(), range(2))))
        assert sorted(inner()) == [0, 1]
    assert Workers.current().threads == 1


def test_tasks_within_tasks_finish_when_every_thread_is_busy_and_pass_on_their_errors():
    def total(depth):
        if depth < 0:
            raise ValueError("too deep")
        return sum(Workers.current().map(total, [depth - 1] * 5)) if depth else 1

    with Workers(2) as workers:
        assert list(workers.map(total, [3, 2, 3, 1])) == [125, 25, 125, 5]
        with pytest.raises(ValueError, match="too deep"):
            list(workers.map(total, [2, 1.5, 2]))


def test_ctrl_c_ends_tasks_that_would_never_finish(python):
    program = """
import itertools, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
import polars
from taxotopic._runtime.workers import Workers
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    with Workers(2) as workers:
        workers.meanwhile(lambda: all(Workers.current().map(bool, itertools.repeat(1))))()
except KeyboardInterrupt:
    print("ended")
"""
    assert python(program).stdout == "ended\n"


def test_a_corpus_that_was_indexed_anew_is_not_called_damaged(tmp_path):
    old = tt.index(["river flood"], tmp_path / "corpus", language="en")
    new = tt.index(["cup final", "river bank"], tmp_path / "corpus", language="en")
    with pytest.raises(tt.InputError, match="was replaced"):
        old.search("river")
    assert new.search({"q7": "river"}, feedback="none").select("query", "id").rows() == [("q7", "2")]


def test_an_array_of_mixtures_never_lacks_a_row_of_its_table():
    lda = tt.lda(["river flood rain", "cup final goal"] * 5, topics=2, language="en")
    with pytest.raises(tt.InputError, match="neither an id nor a text"):
        lda.transform(pl.DataFrame({"id": [1, None, 3], "text": ["river", None, "goal"]}))
