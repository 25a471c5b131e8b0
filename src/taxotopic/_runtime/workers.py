"""Where a job's tasks run: on threads or on a Dask cluster, in order, behind a progress bar."""

import os
import pickle
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import cache, partial
from itertools import chain, islice
from operator import methodcaller
from threading import Lock, local
from typing import Any, Generic, Self, TypeVar

from taxotopic._runtime.pool import Pool
from taxotopic.errors import ServiceError, check_count, import_extra

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 3
WORKER_SECONDS = 10  # How long a scheduler may be without workers at the start.
# Each running task holds a shard, so the default stops here to keep memory bounded on large machines.
MOST_DEFAULT_THREADS = 8
_QUICK_SECONDS = 0.01
_WAITING_ITEMS = 2  # Tasks tend to end together, and each thread should find its next item ready.
_blas_lock = Lock()
_blas_limits: list[Any] = []
_this_thread = local()  # Has the `workers` that it serves.


class lazy(Generic[Result]):
    """As `functools.cached_property`, whose class-wide lock in Python 3.11 would serialise threads."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self.compute = compute

    def __get__(self, instance: Any, owner: type) -> Result:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


class Workers:
    """Runs tasks and yields their results in the order given, whatever the number of threads.

    Use it in a `with` block, which ends its threads and its connection.
    """

    def __init__(self, threads: int | None = None, cluster: str | None = None, quiet: bool = False) -> None:
        if threads is not None:
            check_count("threads", threads)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.threads = threads or min(cores or 1, MOST_DEFAULT_THREADS)
        self.cluster = cluster
        self.quiet = quiet
        self._resources = ExitStack()
        self._client: Any = None
        self._bar_shown = False
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        if self.cluster:
            self._client = self._resources.enter_context(_connected(self.cluster))
        self._resources.enter_context(_one_blas_thread())
        if self.threads > 1:  # A thread starts only when a task waits for one.
            self._pool = self._resources.enter_context(Pool(self.threads, self._make_current))
        self._resources.callback(setattr, _this_thread, "workers", getattr(_this_thread, "workers", None))
        self._make_current()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()
        self._pool = None

    @classmethod
    def current(cls) -> "Workers":
        """Those that run the calling task, so that it can share its work with any that are idle.

        They show no bar. Outside any job, as on a cluster's worker, they are the calling thread alone.
        """
        workers = copy(getattr(_this_thread, "workers", None) or cls(1))
        workers.quiet = True
        return workers

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Run `task` on this machine's threads, taking only a few items ahead of the results."""
        if (pool := self._pool) is None:
            return map(task, items)
        remaining, start = iter(items), time.perf_counter()
        first = list(islice(remaining, 1))
        # Starting a thread would take longer than classifying one text, but a large item should not wait.
        if time.perf_counter() - start < _QUICK_SECONDS:
            first += islice(remaining, 1)
            if len(first) < 2:
                return map(task, first)
        items = chain((first.pop(0) for _ in range(len(first))), remaining)
        started = (pool.start(partial(task, item)) for item in items)
        return _in_order(started, self.threads + _WAITING_ITEMS, pool.result)

    def map_blocks(self, task: Callable[[int, int], Result], count: int, size: int) -> list[Result]:
        """Run `task(first, last)` on `count` rows, `size` at a time. No rows are one empty block."""
        firsts = range(0, max(count, 1), size)
        return list(self.map(lambda first: task(first, min(first + size, count)), firsts))

    def meanwhile(self, task: Callable[[], Result]) -> Callable[[], Result]:
        """Start a task beside the caller's own work. Calling the result waits for it."""
        return cache(task) if self._pool is None else partial(self._pool.result, self._pool.start(task))

    def map_shards(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """As `map`, but on the cluster if there is one. The task and the items must pickle."""
        return self._map_remotely(task, items) if self._client else self.map(task, items)

    def progress(
        self,
        items: Iterable[Item],
        label: str,
        total: int | None = None,
        size: Callable[[Item], int] | None = None,
        status: Callable[[Item], str] | None = None,
    ) -> Iterator[Item]:
        """Pass `items` through, with a bar if standard error is a terminal.

        Each item advances the bar by its `size`, or by one, and may show a `status` beside it.
        """
        if self.quiet or self._bar_shown or not sys.stderr.isatty():
            yield from items
            return
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        task = bar.add_task(label, total=len(items) if isinstance(items, Sized) else total)
        self._bar_shown = True
        try:
            with bar:
                for item in items:
                    text = f"{label} ({status(item)})" if status else label
                    bar.update(task, advance=size(item) if size else 1, description=text)
                    yield item
        finally:
            self._bar_shown = False

    def _make_current(self) -> None:
        _this_thread.workers = self

    def _map_remotely(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        # As bytes, the task passes through the scheduler unopened: it need not load a model or a shard.
        packed = pickle.dumps(task)

        def submit(item: Item) -> Future[Result]:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")  # A shard is meant to be large.
                return self._client.submit(_run_packed, packed, pickle.dumps(item), pure=False)

        distributed = import_extra("distributed", "cluster")
        try:
            ahead = 2 * max(sum(self._client.nthreads().values()), 1)
            yield from _in_order(map(submit, items), ahead, methodcaller("result"))
        except (CancelledError, distributed.KilledWorker, distributed.comm.CommClosedError) as error:
            raise ServiceError(
                f"The cluster at {self.cluster} lost this job ({str(error).strip()}). Check that the "
                "scheduler runs and that its workers have enough memory, then run the command again."
            ) from error


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """BLAS adds up in another order on more threads, and its own would compete with ours.

    Its setting is the whole process's, so the last of several jobs at once is the one to restore it.
    """
    with _blas_lock:
        _blas_limits.append(_blas().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()


@cache
def _blas() -> Any:
    import numpy  # noqa: F401  It loads the library that is looked for.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _run_packed(task: bytes, item: bytes) -> Any:
    return pickle.loads(task)(pickle.loads(item))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServiceError(
            f"No Dask scheduler answers at {address}. Give the address that `dask scheduler` prints, "
            "such as tcp://HOST:8786, or leave out --cluster."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise ServiceError(
                f"The Dask scheduler at {address} has no workers. Start some with `dask worker {address}`."
            ) from error
        yield client


def _in_order(
    started: Iterable[Future[Result]], ahead: int, result: Callable[[Future[Result]], Result]
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    try:
        for future in started:
            running.append(future)
            if len(running) >= ahead:
                yield result(running.popleft())
        while running:
            yield result(running.popleft())
    except Exception:
        for future in running:  # None may still be writing when the caller tidies up.
            with suppress(Exception):
                result(future)
        raise
    finally:
        for future in running:
            future.cancel()
