"""The `taxotopic` command: argument parsing and printing only."""

import atexit
import gc
import logging
import os
import sys

from taxotopic.errors import TaxotopicError, log


class _Notes(logging.Handler):
    """Looks up standard error anew for each note: a progress bar replaces it, to print above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def main() -> None:
    """Run one command. A fault in the user's input gives one message and exit status 2."""
    # Tasks bring their own threads; idle BLAS threads would only spin at start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing Numba makes many lasting objects. Searching them for cycles, now and at exit, takes a while.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A task makes many short calls between its kernels, and after each it would wait 5 ms for the GIL.
    sys.setswitchinterval(0.0002)
    from taxotopic.cli.app import app

    log.addHandler(_Notes())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except (TaxotopicError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
