"""Polars' threads do not survive a fork, and a child that hands them work waits for ever."""

import os
import sys
from functools import cache
from threading import Thread

from taxotopic.errors import TaxotopicError

_FIRST_PROCESS = os.getpid()
_PATIENCE_SECONDS = 2


def check_not_forked() -> None:
    """Call this before work that needs those threads. A child is let through if it can start its own."""
    process, multiprocessing = os.getpid(), sys.modules.get("multiprocessing")
    is_child = process != _FIRST_PROCESS or (multiprocessing and multiprocessing.parent_process())
    if is_child and _trial(process).is_alive():
        raise TaxotopicError(
            "This process was forked after its parent had used Polars, whose threads do not survive a fork. "
            'Start it with spawn instead, as in multiprocessing.get_context("spawn").Pool().'
        )


@cache
def _trial(process: int) -> Thread:
    """A tiny job for Polars, once in each process. It has no other way to say whether its threads run."""
    import polars as pl

    thread = Thread(target=lambda: pl.concat([pl.read_csv(b"a\n1\n")] * 2), daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)
    return thread
