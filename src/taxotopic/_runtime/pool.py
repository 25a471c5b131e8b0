"""Threads whose tasks may start tasks of their own."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Condition, local
from typing import Any, TypeVar

Result = TypeVar("Result")

_WAKING_SECONDS = 0.1


class Pool(ThreadPoolExecutor):
    """A task that waits for its inner tasks runs any of those that are queued, so no thread stands idle.

    Only the task that started another may wait for it. Every wait is then for something that began later,
    which rules out a deadlock.
    """

    def __init__(self, threads: int, prepare_thread: Callable[[], None]) -> None:
        self._inner: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self._changed, self._this_thread = Condition(), local()

        def join() -> None:
            self._this_thread.is_member = True
            prepare_thread()

        super().__init__(threads, initializer=join)

    def start(self, task: Callable[[], Result]) -> Future[Result]:
        if not hasattr(self._this_thread, "is_member"):
            return self.submit(task)
        future: Future[Result] = Future()
        with self._changed:
            self._inner.append((future, task))
            self._changed.notify_all()
        self.submit(self._run_inner, deque.popleft)
        return future

    def result(self, future: Future[Result]) -> Result:
        while not future.done():
            if hasattr(self._this_thread, "is_member"):
                self._run_inner(deque.pop)  # The newest is the likeliest to be the caller's own.
                with self._changed:
                    self._changed.wait_for(lambda: future.done() or self._inner)
            else:  # Under Polars' signal handler, Ctrl+C cannot end a wait with no limit.
                wait([future], _WAKING_SECONDS)
        return future.result()

    def _run_inner(self, take: Callable[[deque[Any]], Any]) -> None:
        with self._changed:
            if not self._inner:
                return
            future, task = take(self._inner)
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)
        with self._changed:
            self._changed.notify_all()
