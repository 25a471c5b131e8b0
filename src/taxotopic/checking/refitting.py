"""A refit, in a process of its own: in a thread, its Python would hold up every request."""

import logging
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import NamedTuple

import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.api.fitting import fit
from taxotopic.checking.recipe import Recipe
from taxotopic.checking.shelf import Shelf
from taxotopic.checking.survey import Survey
from taxotopic.errors import TaxotopicError, log
from taxotopic.taxonomies import Taxonomy
from taxotopic.text.encoder import Encoder
from taxotopic.text.encoder.exporting import write_folder

# The process's standard input closes however the service ends, and that ends it too, even amid its imports.
_PROGRAM = """
import os, sys, threading
hasattr(os, "nice") and os.nice(10)
size, *sys.path = sys.argv[1:]
job = sys.stdin.buffer.read(int(size))
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
from taxotopic.checking.refitting import work
work(job)
"""


class Outcome(NamedTuple):
    survey: Survey
    warnings: list[str]


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    taxonomy: Taxonomy
    examples: pl.DataFrame | None
    shelf: Shelf
    output: Path
    fast: bool
    cache: Path | None
    threads: int | None

    def run(self) -> Outcome:
        log.addHandler(heard := BufferingHandler(sys.maxsize))
        log.setLevel(logging.WARNING)
        encoder: str | Path | Encoder = self.recipe.encoder
        if isinstance(encoder, Encoder):  # Not a temporary folder, which every cancelled refit would leave.
            write_folder(folder := self.output.with_name(".encoder"), encoder)
            encoder = folder
        model = fit(
            self.taxonomy,
            self.shelf.corpus,
            output=self.output,
            examples=self.examples,
            encoder=encoder,
            cache=self.cache,
            threads=self.threads,
            quiet=True,
            **self.recipe.options,
        )
        warnings = [record.getMessage() for record in heard.buffer]
        handle = replace(model.handle, fast=self.fast)
        with Workers(self.threads, quiet=True) as workers:
            return Outcome(Survey.of(handle, self.shelf, workers), warnings)


class Refit:
    def __init__(self, job: Job) -> None:
        self._packed = pickle.dumps(job)
        command = [sys.executable, "-P", "-c", _PROGRAM, str(len(self._packed)), *sys.path]
        pipe, environment = subprocess.PIPE, {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        # In a group of its own, it hears no Ctrl+C, to which it would answer with a traceback.
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, process_group=0)

    def outcome(self) -> Outcome:
        """Hand over the job, and wait for it."""
        process, result = self._process, None
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError), process:
            try:
                process.stdin.write(self._packed)
                process.stdin.flush()
                result = pickle.load(process.stdout)
            finally:
                process.kill()
        if isinstance(result, Outcome):
            return result
        raise TaxotopicError(
            result or "Its process ended early. Memory may have run out, or the terminal shows the cause."
        )

    def stop(self) -> None:
        self._process.kill()


def work(job: bytes) -> None:
    """What the process does."""
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that a library prints may get into the answer.
    try:
        result: Outcome | str = pickle.loads(job).run()
    except (TaxotopicError, OSError) as error:
        result = str(error)
    with answer:
        pickle.dump(result, answer)
