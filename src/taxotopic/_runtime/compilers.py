"""Processes that compile kernels into Numba's cache, before the command that started them needs those.

Numba compiles one function at a time in each process. Nothing waits for these helpers: the command
compiles whatever it does not find in the cache.
"""

import atexit
import subprocess
import sys
from contextlib import suppress

MOST_HELPERS = 3  # By then, the analyser's kernels are all that the command is left with.

# Only the command holds the other end of a helper's standard input, so that closes however the command
# ends, even by a signal that leaves it no time to tidy up.
_PROGRAM = """
import os, sys, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
from taxotopic._runtime.kernels import compile_named
compile_named(sys.argv[1:])
"""

_allowed = 0


def allow(spare_cores: int) -> None:
    """Only the command calls this. In another program, `sys.executable` may not be Python."""
    global _allowed
    _allowed = min(spare_cores, MOST_HELPERS)


def start(kernels: list[str]) -> None:
    """Share out the `kernels`, each named as `module:function`, in order."""
    for number in range(min(_allowed, len(kernels))):
        command = [sys.executable, "-P", "-c", _PROGRAM, *kernels[number::_allowed]]
        with suppress(OSError):
            nowhere = subprocess.DEVNULL
            helper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere)
            atexit.register(_end, helper)


def _end(helper: subprocess.Popen[bytes]) -> None:
    helper.kill()  # Numba replaces each file of its cache in one step.
    helper.communicate()
