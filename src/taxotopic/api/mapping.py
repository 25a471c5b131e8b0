"""`map`: each topic's counterparts in another taxonomy."""

import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl
from scipy.sparse import csr_array

from taxotopic._runtime import storage
from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import Documents, ReadingOptions, open_documents
from taxotopic.api.delivery import check_destination, deliver_whole
from taxotopic.api.fitting import fit
from taxotopic.corpus import Collection, Shard
from taxotopic.corpus.sampling import draw_sample
from taxotopic.errors import InputError, check_count, log
from taxotopic.io import check_replaceable, replacing_result
from taxotopic.mapping.documents import Usage
from taxotopic.mapping.languages import encoder_for, language_of
from taxotopic.mapping.likeness import likeness_of
from taxotopic.mapping.matching import matching_rows
from taxotopic.mapping.merging import merging_rows
from taxotopic.mapping.names import names_of
from taxotopic.mapping.skos import turtle
from taxotopic.mapping.table import table_of
from taxotopic.models.verdicts import numbered_tags
from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy
from taxotopic.taxonomies.readers.languages import is_in
from taxotopic.text import Analyser
from taxotopic.text.encoder import choose_cache

_MOST_DOCUMENTS, _MOST_TOKENS = 20_000, 4_000_000
_TAGS_A_DOCUMENT = 3
_DOUBTFUL = 0.7


def map(
    source: Any,
    target: Any,
    docs: Documents | None = None,
    *,
    top: int = 1,
    output: storage.PathLike | None = None,
    encoder: storage.PathLike | None = None,
    cache: storage.PathLike | None = None,
    language: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`topic title rank match match_title relation score`: the `top` counterparts of each topic of `source`.

    `relation` is exact, close, broader (the match is the broader one) or narrower. A topic with no
    counterpart in `target` has one row with a null match. `score` estimates the chance that a row is right.
    With `docs`, topics that tag the same documents count as more alike. One taxonomy twice with `docs`
    gives the topics that could be merged. An `output` that ends in .ttl gets SKOS triples.
    """
    check_not_forked()
    check_count("top", top)
    check_count("seed", seed, least=0)
    skos_file = Path(output) if output is not None and Path(output).suffix.lower() == ".ttl" else None
    if skos_file:
        check_replaceable(skos_file)
    elif output is not None and Path(output).suffix.lower() in (".rdf", ".xml", ".nt", ".jsonld"):
        raise InputError(f"{output}: SKOS triples are written as Turtle. End the name in .ttl.")
    else:
        check_destination(output)
    opened = open_documents([] if docs is None else docs, language, reading)
    wanted = language or (None if docs is None else opened.analyser.language)
    taxonomies, languages = _read([source, target], wanted, language is not None, reading.get("encoding"))
    chosen = encoder_for(taxonomies, languages, encoder, quiet)
    analyser, trees = Analyser.of(languages[0]), [Tree(taxonomy) for taxonomy in taxonomies]
    is_one = (trees[0].ids, trees[0].paths) == (trees[1].ids, trees[1].paths)
    with Workers(threads, None, quiet) as workers:
        names = [names_of(tree, analyser) for tree in trees]
        likeness = likeness_of(trees, names, analyser, chosen, choose_cache(cache), workers)
        usage = None
        if docs is not None:
            bounds = {"most_documents": _MOST_DOCUMENTS, "most_tokens": _MOST_TOKENS}
            sample = draw_sample(opened.collect(workers), **bounds, seed=seed, workers=workers)
            options = {"encoder": encoder if chosen else "none", "seed": seed}
            ours = _members(trees[0], sample, options, workers)
            theirs = ours if is_one else _members(trees[1], sample, options, workers)
            usage = Usage.of(trees, [ours, theirs], sample)
        if is_one and usage:
            rows = merging_rows(trees[0], names[0], likeness, usage, top, workers)
        else:
            rows = matching_rows(trees, names, replace(likeness, usage=usage), top, workers)
    table = table_of(rows, *trees)
    _summarise(table, is_merging=is_one and docs is not None)
    if is_one and docs is None:
        log.warning("The two taxonomies are the same. To list topics that could be merged, give DOCS too.")
    if skos_file is None:
        return deliver_whole(table, output)
    with replacing_result(skos_file) as scratch:
        scratch.write_bytes(turtle(table, is_one_taxonomy=is_one).encode())
    return table


def _read(
    sources: list[Any], language: str | None, is_stated: bool, encoding: str | None
) -> tuple[list[Taxonomy], list[str]]:
    """The taxonomies and their languages. One that has titles in the other's language is read in that."""
    taxonomies = [Taxonomy.read(source, language=language, encoding=encoding) for source in sources]
    if is_stated:
        return taxonomies, [Analyser.of(language).language] * 2
    found = [language_of(taxonomy) for taxonomy in taxonomies]
    for side, other in ((1, 0), (0, 1)):
        code, tags = found[other], {tag for labels in taxonomies[side].labels for tag in labels}
        if code and code != found[side] and any(is_in(tag, code) for tag in tags):
            taxonomies[side] = Taxonomy.read(sources[side], language=code, encoding=encoding)
            found[side] = language_of(taxonomies[side])
    return taxonomies, [code or found[0] or found[1] or language or "en" for code in found]


def _members(tree: Tree, sample: Shard, options: dict[str, Any], workers: Workers) -> csr_array:
    """Topics × documents: the score of each document's best tags."""
    docs = Collection.hold([sample], sample.analyser, workers)
    running: dict[str, Any] = {"threads": workers.threads, "quiet": workers.quiet}
    log.addFilter(_is_warning)  # The notes would advise on a model that the user never gets.
    try:
        model = fit(tree.taxonomy, docs, fast=True, **options, **running)
        tags = model.classify(docs, top=_TAGS_A_DOCUMENT, **running)
    finally:
        log.removeFilter(_is_warning)
    tags = numbered_tags(tags, tree).filter(pl.col("topic") >= 0)
    places = tags["topic"].to_numpy(), tags["row"].to_numpy()
    return csr_array((tags["score"].to_numpy(), places), shape=(len(tree), len(sample)))


def _is_warning(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING


def _summarise(table: pl.DataFrame, is_merging: bool) -> None:
    best = table.filter(rank=1)
    unmatched = best["match"].null_count()
    if is_merging:
        log.info(f"{len(best) - unmatched:,} of {len(best):,} topics could be merged with another.")
        return
    counts, doubtful = Counter(best["relation"]), (best["score"] < _DOUBTFUL).sum()
    kinds = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("exact", "close", "broader", "narrower"))
    log.info(
        f"Mapped {len(best):,} topics: {kinds}, {unmatched:,} with no match."
        + (f" Check first the {doubtful:,} with a score under {_DOUBTFUL}." if doubtful else "")
    )
    if unmatched > 0.8 * len(best):
        log.warning("Few topics have a match. Check that the taxonomies share a subject and a language.")
