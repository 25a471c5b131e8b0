"""A real scheduler and two worker processes on loopback, in another working directory than the client's."""

import pickle
import runpy
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

import taxotopic as tt
from taxotopic._runtime import workers
from taxotopic.corpus import collection
from taxotopic.errors import ServiceError

distributed = pytest.importorskip("distributed")
EXAMPLES = Path(__file__).parents[1] / "examples"
TOPICS, NEWS = EXAMPLES / "topics.txt", EXAMPLES / "news.csv"


@contextmanager
def dask(folder, count):
    """Yields a client, and the processes with the scheduler's first."""
    shared = ["--scheduler-file", "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
    roles = [["scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"]]
    roles += [["worker", "--nthreads", "1", "--no-nanny"]] * count
    started = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *role, *shared], cwd=folder, stderr=subprocess.DEVNULL
        )
        for role in roles
    ]
    try:
        while not (folder / "scheduler.json").exists():
            assert started[0].poll() is None
            time.sleep(0.05)
        with distributed.Client(
            scheduler_file=str(folder / "scheduler.json"), set_as_default=False
        ) as client:
            client.wait_for_workers(count, timeout=60) if count else None
            yield client, started
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with dask(tmp_path_factory.mktemp("dask"), 2) as cluster:
        yield cluster


@pytest.fixture
def address(running):
    return running[0].scheduler.address


@pytest.fixture(autouse=True)
def many_shards_and_relative_paths(monkeypatch, tmp_path):
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 60)
    monkeypatch.setattr(collection, "SHARDS_IN_MEMORY", 2)
    monkeypatch.chdir(tmp_path)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_checking_gives_the_same_tables(address):
    first, second = tt.fit(TOPICS, NEWS), tt.fit(TOPICS, NEWS, examples=EXAMPLES / "checking/teach.csv")
    checked = EXAMPLES / "checking/sample.csv"
    for job in (
        partial(first.review, NEWS, size=20),
        partial(second.count, NEWS, checked=checked),
        partial(second.track, NEWS, checked=checked, every="month"),
        partial(tt.compare, first, second, NEWS),
    ):
        assert job(cluster=address).equals(job())


def test_run_writes_the_same_files(address):
    tt.run(TOPICS, NEWS, "local")
    tt.run(TOPICS, NEWS, "remote", cluster=address)
    assert files("remote") == files("local")
    assert sorted(path.name for path in Path().iterdir()) == ["local", "remote"]


def test_workers_encode_with_the_models_own_copy_of_the_encoder(address):
    tiny = runpy.run_path(str(Path(__file__).parent / "encoder/tiny.py"))
    meanings = [["Deluge", "river", "rain", "flood"], ["Medicine", "vaccine", "hospital", "patients"]]
    encoder = tiny["write_tiny_encoder"]("encoder", meanings)
    model = tt.fit(["Deluge", "Medicine"], NEWS, encoder=encoder, output="model")
    shutil.rmtree(encoder)
    for fast in (False, True):
        expected = model.classify(NEWS, fast=fast)
        assert expected["title"].drop_nulls().n_unique() == 2
        for given in ("model", pickle.loads(pickle.dumps(model))):
            assert tt.classify(given, NEWS, fast=fast, cluster=address).equals(expected)


def test_each_command_gives_the_local_result(address):
    tt.lda(NEWS, topics=4, iterations=10, output="lda")
    results = []
    for name, cluster in (("local", None), ("remote", address)):
        corpus, model = f"{name}/corpus", f"{name}/model"
        tt.index(NEWS, corpus, cluster=cluster)
        tt.fit(TOPICS, corpus, output=model, cluster=cluster)
        tables = [
            tt.classify(model, corpus, top=2, cluster=cluster),
            tt.classify(tt.fit(TOPICS, NEWS), NEWS, cluster=cluster),
            tt.track(model, corpus, cluster=cluster),
            tt.search(NEWS, "hospital patients", cluster=cluster),
            tt.enrich("lda", corpus, cluster=cluster),
        ]
        assert all(map(len, tables))
        results.append((files(name), [table.rows() for table in tables]))
    assert results[0] == results[1]


def test_a_fault_on_a_worker_reaches_the_user_as_it_is(address):
    tt.index(NEWS, "corpus")
    model = tt.fit(TOPICS, "corpus")
    next(Path("corpus").glob("part-*/tokens.npy")).write_bytes(b"")
    with pytest.raises(tt.InputError, match="is damaged"):
        model.classify("corpus", cluster=address)


def test_a_killed_worker_changes_nothing(running, address, monkeypatch):
    _, (_, victim, _) = running
    tt.index(NEWS, "local")
    cut = collection.cut_shards

    def cut_and_kill(*arguments):
        for number, shard in enumerate(cut(*arguments)):
            if number == 3:  # By now the worker has tasks, or results that no one has fetched.
                victim.kill()
            yield shard

    monkeypatch.setattr("taxotopic.api.corpora.cut_shards", cut_and_kill)
    tt.index(NEWS, "remote", cluster=address)
    assert victim.wait(30)
    assert files("remote") == files("local")


def test_a_scheduler_without_workers_or_lost_midway_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "WORKER_SECONDS", 0.1)
    with dask(tmp_path, 0) as (client, (scheduler,)):
        with pytest.raises(ServiceError, match="has no workers"):
            tt.index(NEWS, "corpus", cluster=client.scheduler.address)

        def items():
            yield -1
            scheduler.kill()

        monkeypatch.setattr(distributed.Client, "wait_for_workers", lambda *_, **__: None)
        with (
            pytest.raises(ServiceError, match="lost this job"),
            workers.Workers(cluster=client.scheduler.address) as connected,
        ):
            list(connected.map_shards(abs, items()))


def test_an_unreachable_scheduler_is_one_message():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Ours, and not listening.
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        hasty = "from taxotopic import cli; from taxotopic._runtime import workers\n"
        hasty += "workers.CONNECT_SECONDS = 0.3; cli.main()"
        command = [sys.executable, "-c", hasty, "index", NEWS, "-o", "corpus", "--cluster", address]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert done.stderr.startswith(f"Error: No Dask scheduler answers at {address}.")
    assert done.stderr.count("\n") == 1
    assert not list(Path().iterdir())
