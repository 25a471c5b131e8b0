"""Standard output and standard error: their encoding, their failures, and the notes on the latter."""

import io
import logging
import os
import sys


class Notes(logging.Handler):
    """Prints the log. Unless a person is watching, a record marked `routine` waits for the next or for
    the command's end, so that a fault still gives one message."""

    def __init__(self) -> None:
        super().__init__()
        self._held: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self._held.append(self.format(record))
        if not getattr(record, "routine", False) or sys.stderr.isatty():
            self.release_held()

    def release_held(self) -> None:
        # Standard error is looked up anew each time: a progress bar replaces it, to print above itself.
        while self._held:
            print(self._held.pop(0), file=sys.stderr, flush=True)


def prepare_streams() -> None:
    """Pipes and files get UTF-8. A terminal keeps its encoding, and shows ? for what that lacks."""
    if sys.stdout is None:  # Closed by the shell. Writing to a descriptor for reading fails, as it should.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    elif isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # With PYTHONUNBUFFERED, Python drops in silence what a write leaves over. A buffer tries again.
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", 1, sys.stdout.encoding, closefd=False)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


def flush_output() -> None:
    """Fail now, and once. Python would try again as it exits, and print a second message."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
