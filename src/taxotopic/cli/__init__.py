"""The `taxotopic` command: argument parsing and printing only."""

import atexit
import gc
import logging
import os
import signal
import sys

from taxotopic.cli.streams import Notes, flush_output, prepare_streams
from taxotopic.errors import TaxotopicError, log


def main() -> None:
    """Run one command. A fault in the user's input gives one message and exit status 2."""
    # Tasks bring their own threads; idle BLAS threads would only spin at start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing Numba makes many lasting objects. Searching them for cycles, now and at exit, takes a while.
    gc.set_threshold(2_000_000)
    atexit.register(gc.freeze)
    # A task makes many short calls between its kernels, and after each it would wait 5 ms for the GIL.
    sys.setswitchinterval(0.0002)
    from taxotopic.cli.app import app

    _tidy_up_on_signals()
    prepare_streams()
    log.addHandler(notes := Notes())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        try:
            app()
        finally:
            flush_output()
    except SystemExit:
        notes.release_held()
        raise
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        sys.exit(1)
    except (TaxotopicError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: Memory ran out. Split the input, or save it as CSV or JSON Lines.", file=sys.stderr)
        sys.exit(2)


def _tidy_up_on_signals() -> None:
    """End as after Ctrl-C, which removes drafts and temporary folders. A second signal ends all at once."""

    def end(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        sys.exit(128 + number)

    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:  # `nohup` has asked to ignore one.
            signal.signal(number, end)
