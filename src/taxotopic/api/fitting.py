"""`fit`: a taxonomy and documents in, a model out."""

import os
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._runtime import storage
from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import Documents, ReadingOptions, open_documents, stream
from taxotopic.api.models import Model
from taxotopic.corpus import Collection, Shard, cut_shards
from taxotopic.errors import InputError, check_choice, check_count, log
from taxotopic.io import read_table
from taxotopic.io.paths import split_references
from taxotopic.models.faults import NO_SUPPORT
from taxotopic.models.fitted import METHODS, Fitted
from taxotopic.models.fitting import fit_model
from taxotopic.models.saving import Handle, save
from taxotopic.sources import fetch_examples, is_service
from taxotopic.tagging.learning.passages import passages_of
from taxotopic.tagging.learning.sources import Labelled, Sources
from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy
from taxotopic.text import Analyser
from taxotopic.text.encoder import VectorCache, choose_cache, choose_encoder

MOST_EXAMPLES = 200_000


def fit(
    taxonomy: Any,
    docs: Documents | None = None,
    *,
    output: storage.PathLike | None = None,
    examples: Any = None,
    reference: Any = None,
    encoder: storage.PathLike | None = None,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    method: str = "default",
    language: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Model:
    """Learn each topic of a taxonomy from unlabelled documents, and save the model to `output` if given.

    `examples` is a table of `text` and `topic`, or such pairs. `reference` adds places to find
    examples: documents, `wikipedia:LANG`, `mediawiki:URL` or `searxng:URL`. `encoder` names a sentence
    encoder in place of the default, or is "none". With `fast` it reads only words and titles, never a document.
    `cache` is a folder that keeps its vectors. `method="thesis"` runs the published algorithm.
    """
    check_not_forked()
    check_choice("method", method, METHODS)
    check_count("seed", seed, least=0)
    references = split_references(reference, is_service)
    if docs is None and examples is None and not references:
        raise InputError("There is nothing to learn from. Give documents, or --reference, or --examples.")
    if encoder is not None and str(encoder).lower() != "none" and method == "thesis":
        raise InputError("The thesis's method uses no encoder. Leave out --encoder or --method.")
    if output is not None:
        storage.check_target(output, "model")
    opened = open_documents([] if docs is None else docs, language, reading)
    analyser, encoding = opened.analyser, reading.get("encoding")
    tree = Tree(Taxonomy.read(taxonomy, language=analyser.language, encoding=encoding))
    labelled = None if examples is None else _read_examples(examples, tree, analyser, encoding)
    # Kept in memory, the vectors spare a later `classify` of the same texts from encoding them again.
    vectors = choose_cache(cache) or VectorCache.in_memory()
    services = [source for source in references if isinstance(source, str) and is_service(source)]
    corpora = [source for source in references if not (isinstance(source, str) and is_service(source))]
    with Workers(threads, cluster, quiet) as workers:
        sources = Sources(
            documents=None if docs is None else opened.collect(workers),
            references=[_passages(source, analyser, encoding, workers) for source in corpora],
            found=[found for name in services if (found := _fetch(name, tree, analyser, workers))],
            examples=labelled,
        )
        if not (sources.documents or sources.references or sources.found or labelled):
            raise InputError(
                "The service found no page for any title. Check its language, or give documents."
            )
        name = "none" if method == "thesis" else encoder
        chosen = choose_encoder(name, analyser.language, sources.some_texts(), quiet=quiet)
        fitted = fit_model(
            tree,
            analyser,
            sources,
            method=method,
            encoder=chosen,
            fast=fast,
            cache=vectors,
            seed=seed,
            workers=workers,
        )
    part = None if output is None else save(fitted, output)
    _summarise(fitted, len(sources.documents or ()))
    return Model(Handle(fitted, part, cache=vectors if fitted.encoder else None))


def _passages(source: Any, analyser: Analyser, encoding: str | None, workers: Workers) -> Collection:
    passages = map(passages_of, stream(source, analyser, {"encoding": encoding}))
    collection = Collection.hold(cut_shards(passages, analyser), analyser, workers)
    collection.check_words()
    return collection


def _read_examples(examples: Any, tree: Tree, analyser: Analyser, encoding: str | None) -> Labelled | None:
    place = str(examples) if isinstance(examples, str | os.PathLike) else "examples"
    if isinstance(examples, list | tuple) and all(isinstance(pair, list | tuple) for pair in examples):
        if any(len(pair) != 2 for pair in examples):
            raise InputError("Each of the examples must be a pair: a text, then its topic.")
        examples = pl.DataFrame(examples, {"text": pl.String, "topic": pl.String}, orient="row")
    table = read_table(examples, required=("text", "topic"), encoding=encoding)
    if not 0 < len(table) <= MOST_EXAMPLES:
        raise InputError(f"{place} has {len(table):,} examples. Give from 1 to {MOST_EXAMPLES:,}.")
    known: dict[str, int] = {}
    for row, (text, topic) in enumerate(table.select("text", pl.col("topic").cast(pl.String)).iter_rows(), 1):
        try:
            if text is None or topic is None:
                raise InputError("Each example needs both a text and a topic.")
            if topic not in known:
                known[topic] = tree.number_of[tree.taxonomy.find(topic)]
        except InputError as error:
            raise InputError(f"{place}, example {row}: {error}") from None
    topics = [known[topic] for topic in table["topic"].cast(pl.String)]
    labelled = _labelled(table["text"], np.arange(len(table)), topics, np.ones(len(table)), tree, analyser)
    if not labelled.shard.is_content.any():
        raise InputError(f"{place} has no usable word. Check its column of text, and --language.")
    return labelled


def _fetch(service: str, tree: Tree, analyser: Analyser, workers: Workers) -> Labelled | None:
    queries = [
        (title, tree.titles[parent] if parent >= 0 else "")
        for title, parent in zip(tree.titles, tree.parents, strict=True)
    ]
    pages = fetch_examples(service, queries, workers, language=analyser.language)
    if pages.is_empty():
        return None
    hits = pages.with_row_index("row").explode("query", "rank")
    weights = hits["rank"].to_numpy() ** -0.5
    return _labelled(pages["text"], hits["row"].to_numpy(), hits["query"].to_list(), weights, tree, analyser)


def _labelled(
    texts: pl.Series,
    rows: np.ndarray,
    topics: Sequence[int],
    weights: np.ndarray,
    tree: Tree,
    analyser: Analyser,
) -> Labelled:
    shard = Shard(pl.DataFrame({"id": [""] * len(texts), "text": texts}), analyser)
    return Labelled(
        shard, csr_array((weights.astype(np.float32), (rows, topics)), shape=(len(texts), len(tree)))
    )


def _summarise(fitted: Fitted, documents: int) -> None:
    tree, warnings = fitted.tree, fitted.profile["warnings"]
    lacking = [title for title, warning in zip(tree.titles, warnings, strict=True) if warning == NO_SUPPORT]
    others = sum(warning is not None for warning in warnings) - len(lacking)
    summary = f"Learnt {len(tree):,} topics" + (f" from {documents:,} documents" if documents else "")
    named = f" ({', '.join(map(repr, lacking[:3]))}{', …' * (len(lacking) > 3)})" if lacking else ""
    more = f" `topics` shows warnings for {others:,} more." if others else ""
    if fitted.encoder_name:
        summary += f", with the encoder {fitted.encoder_name}"
    log.info(f"{summary}: {len(lacking):,} without support{named}.{more}")
    if len(lacking) == len(tree):
        log.warning(
            "No document matches any title, so none will be tagged. Check --language, or add --reference."
        )
