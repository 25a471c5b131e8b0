"""`fit`: a taxonomy and documents in, a model out."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._runtime import storage
from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import Documents, ReadingOptions, open_documents, stream
from taxotopic.api.examples import examples_from
from taxotopic.api.models import Model
from taxotopic.corpus import Collection, Shard, cut_shards
from taxotopic.errors import InputError, check_choice, check_count, log
from taxotopic.io import Reading
from taxotopic.io.paths import split_references
from taxotopic.labels.reading import read_answers
from taxotopic.models.faults import NO_SUPPORT
from taxotopic.models.fitted import METHODS, Fitted, Origin
from taxotopic.models.fitting import fit_model
from taxotopic.models.saving import Handle, save
from taxotopic.sources import fetch_examples, is_service
from taxotopic.tagging.learning.passages import passages_of
from taxotopic.tagging.learning.sources import Labelled, Sources
from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy
from taxotopic.text import Analyser
from taxotopic.text.encoder import VectorCache, choose_cache, choose_encoder


def fit(
    taxonomy: Any,
    docs: Documents | None = None,
    *,
    output: storage.PathLike | None = None,
    multi: bool = False,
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

    With `multi` a document has any number of topics, each with its own yes or no.
    `examples` is a table of labels, a list of such files, or pairs of text and topic. `reference` adds
    places to find examples: documents, `wikipedia:LANG`, `mediawiki:URL` or `searxng:URL`. `encoder` names
    a sentence encoder in place of the default, or is "none". With `fast` it reads only words and titles,
    never a document. `cache` is a folder that keeps its vectors. `method="thesis"` runs the published
    algorithm.
    """
    check_not_forked()
    check_choice("method", method, METHODS)
    check_count("seed", seed, least=0)
    references = split_references(reference, is_service)
    if docs is None and examples is None and not references:
        raise InputError("There is nothing to learn from. Give documents, or --reference, or --examples.")
    if encoder is not None and str(encoder).lower() != "none" and method == "thesis":
        raise InputError("The thesis's method uses no encoder. Leave out --encoder or --method.")
    if multi and method == "thesis":
        raise InputError(
            "The thesis's method has no yes or no for each topic. Leave out --multi or --method."
        )
    if output is not None:
        storage.check_target(output, "model")
    opened = open_documents([] if docs is None else docs, language, reading)
    analyser, encoding = opened.analyser, reading.get("encoding")
    tree = Tree(Taxonomy.read(taxonomy, language=analyser.language, encoding=encoding))
    labels = (
        None if examples is None else read_answers(examples, "examples", Reading(**reading), tree.taxonomy)
    )
    # Kept in memory, the vectors spare a later `classify` of the same texts from encoding them again.
    vectors = choose_cache(cache) or VectorCache.in_memory()
    services = [source for source in references if isinstance(source, str) and is_service(source)]
    corpora = [source for source in references if not (isinstance(source, str) and is_service(source))]
    with Workers(threads, cluster, quiet) as workers:
        documents = None if docs is None else opened.collect(workers)
        labelled = None if labels is None else examples_from(labels, documents or (), tree, analyser)
        sources = Sources(
            documents=documents,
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
            multi=multi,
            cache=vectors,
            seed=seed,
            workers=workers,
        )
    fitted = replace(fitted, origin=Origin(bool(fast), int(seed), len(references)))
    part = None if output is None else save(fitted, output)
    _summarise(fitted, len(sources.documents or ()))
    return Model(Handle(fitted, part, cache=vectors if fitted.encoder else None))


def _passages(source: Any, analyser: Analyser, encoding: str | None, workers: Workers) -> Collection:
    passages = map(passages_of, stream(source, analyser, {"encoding": encoding}))
    collection = Collection.hold(cut_shards(passages, analyser), analyser, workers)
    collection.check_words()
    return collection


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
    shape = len(pages), len(tree)
    matrix = csr_array((weights.astype(np.float32), (hits["row"].to_numpy(), hits["query"].to_list())), shape)
    return Labelled(
        Shard(pages.select(id=pl.lit(""), text="text"), analyser), matrix, np.zeros(len(pages), bool)
    )


def _summarise(fitted: Fitted, documents: int) -> None:
    tree, warnings = fitted.tree, fitted.profile["warnings"]
    lacking = [title for title, warning in zip(tree.titles, warnings, strict=True) if warning == NO_SUPPORT]
    others = sum(warning is not None for warning in warnings) - len(lacking)
    summary = f"Learnt {len(tree):,} topics" + (f" from {documents:,} documents" if documents else "")
    named = f" ({', '.join(map(repr, lacking[:3]))}{', …' * (len(lacking) > 3)})" if lacking else ""
    more = f" `topics` shows a warning for {others:,}{' more' * bool(lacking)} of them." if others else ""
    if fitted.encoder_name:
        summary += f", with the encoder {fitted.encoder_name}"
    log.info(f"{summary}: {len(lacking):,} without support{named}.{more}")
    if len(lacking) == len(tree):
        log.warning(
            "No document matches any title, so none will be tagged. Check --language, or add --reference."
        )
