"""The rule for forked processes: one may hand Polars work only if Polars' worker threads run in it.

A fork copies Polars' record of its threads but not the threads, so such work would wait for ever.
"""

import os
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from taxotopic.errors import TaxotopicError

_FIRST_PROCESS = os.getpid()


def check_not_forked() -> None:
    """Call this where a file, a table or a stored corpus is read or written, and before learning."""
    if _is_forked() and not _has_polars_threads(os.getpid()):
        raise TaxotopicError(
            "This process was forked after its parent had used Polars, whose threads do not survive a fork. "
            'Start it with spawn instead, as in multiprocessing.get_context("spawn").Pool().'
        )


def _is_forked() -> bool:
    """A child may be the first to import this package, and then only multiprocessing knows of the fork."""
    pools = sys.modules.get("multiprocessing")
    return os.getpid() != _FIRST_PROCESS or bool(
        pools and pools.parent_process() and pools.get_start_method() == "fork"
    )


@cache
def _has_polars_threads(process: int) -> bool:
    """Asking for the size of Polars' pool starts it, unless this process or its parent has done so."""
    import polars as pl

    before = _threads(process)
    pl.thread_pool_size()
    return any(
        thread not in before or re.fullmatch(r"polars-\d+\n", name)
        for thread, name in _threads(process).items()
    )


def _threads(process: int) -> dict[Path, str]:
    """Each thread's name. Only Linux lists them, so elsewhere no forked process passes."""
    names = {}
    for path in Path(f"/proc/{process}/task").glob("*/comm"):
        with suppress(OSError):  # It has just ended.
            names[path] = path.read_text()
    return names
