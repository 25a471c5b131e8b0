"""`serve`: a model behind HTTP, and with documents, the page that checks and teaches it."""

import os
import re
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Unpack

from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.storage import PathLike
from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import ModelSource, handle_of
from taxotopic.api.corpora import Documents, ReadingOptions, collect
from taxotopic.checking import progress
from taxotopic.checking.desk import Desk, claimed
from taxotopic.checking.recipe import Recipe
from taxotopic.checking.record import Record
from taxotopic.checking.shelf import Shelf
from taxotopic.checking.tagging import warmed
from taxotopic.errors import InputError, check_count, log
from taxotopic.io import Reading
from taxotopic.io.paths import expanded
from taxotopic.labels.reading import TEACHING
from taxotopic.models.saving import Handle
from taxotopic.server.app import application
from taxotopic.server.listening import answering, bound


def serve(
    model: ModelSource,
    docs: Documents | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    work: PathLike | None = None,
    examples: Any = None,
    reference: Any = None,
    encoder: PathLike | None = None,
    fast: bool = False,
    cache: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> None:
    """Answer `POST /classify` and Annif's REST API until interrupted. With `docs`, serve the review page.

    Any `host` but this machine's own needs TAXOTOPIC_TOKEN. Port 0 takes a free one.
    `work` gets the answers, the edited taxonomy and refitted models, and is by default MODEL-review.
    The refit that was kept there last serves in place of `model`.
    `examples`, `reference` and `encoder` are those of the model's fit, where a refit needs them again.
    `seed` draws the sample for measuring.
    """
    check_not_forked()
    check_count("seed", seed, least=0)
    if docs is None and any(option is not None for option in (examples, reference, encoder)):
        raise InputError("--examples, --reference and --encoder are for the page's refits. Give DOCS too.")
    token = os.environ.get("TAXOTOPIC_TOKEN") or None
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        held = stack.enter_context(bound(host, port, token))
        handle = handle_of(model, fast, cache)
        workers = stack.enter_context(Workers(threads, quiet=quiet))
        place = Path(model).resolve() if isinstance(model, str | Path) else None
        name = re.sub(r"[^\w.-]+", "-", place.name) if place else "model"
        if docs is None:
            fitted = warmed(handle if work is None else _kept(expanded(work), handle))
            app = application(name, lambda: fitted, None)
        else:
            if work is None and place is None:
                raise InputError("The answers need a folder. Give it as `work`.")
            folder = expanded(work or f"{place}-review").absolute()
            corpus = collect(docs, handle.saved.analyser.language, reading, workers)
            stack.enter_context(claimed(folder))
            shelf = Shelf.of(corpus, seed)
            recipe = Recipe.of(handle.saved, shelf, examples, reference, encoder, Reading(**reading))
            desk = Desk(folder, handle, shelf, recipe, None if cache is None else Path(cache), threads, quiet)
            stack.callback(desk.versions.cancel)
            _prepare(desk)
            app = application(name, lambda: desk.versions.current.fitted, desk)
        _until_interrupted(name, *stack.enter_context(answering(app, held, token)))


def _until_interrupted(name: str, address: str, running: Future[None]) -> None:
    log.info(f"Serving {name} at {address}/ until Ctrl+C.")
    while not running.done():
        wait([running], 1)  # On Windows, Ctrl+C cannot end a wait with no limit.
    running.result()


def _kept(folder: Path, given: Handle) -> Handle:
    record = Record(folder, given)
    if number := record.kept[-1]:
        return handle_of(record.folder_of(number), given.fast)
    log.warning(f"{folder} has no refit of this model that was kept, so the model itself serves.")
    return given


def _prepare(desk: Desk) -> None:
    """Do once what the page will ask for, so that its first answer is as quick as the rest."""
    desk.queue(TEACHING)
    progress.figures(desk)
    desk.draft.lookups.finder.find(desk.draft.lookups.names[0], 1)
    if desk.recipe.obstacle:
        log.warning(desk.recipe.obstacle)
    log.info(f"Answers are saved in {desk.folder}.")
