"""`enrich`, `match` and `authors`: what topics and meaning do for short texts.

Each returns its table. With `output`, a file or "-" for standard output, the rows are written
there as they are made, and the table that is returned has only the columns.
"""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Unpack

import polars as pl

from taxotopic._runtime.storage import PathLike
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import Documents, ReadingOptions, collect, stream
from taxotopic.api.delivery import check_destination, deliver
from taxotopic.api.lda import LDA, text_model
from taxotopic.corpus import merge
from taxotopic.errors import InputError, check_count, log
from taxotopic.shorttext.enrichment import Enricher
from taxotopic.shorttext.matching import AdVectors
from taxotopic.shorttext.people import find_people
from taxotopic.shorttext.records import read_records
from taxotopic.text import Analyser
from taxotopic.text.detection import main_language
from taxotopic.text.encoder import choose_cache, choose_encoder
from taxotopic.topicmodels.lda.model import TopicModel

GREATEST_SCALE = 1000
_ENRICHED = pl.Schema({"id": pl.String, "text": pl.String})
_MATCHES = pl.Schema(
    {"id": pl.String, "match": pl.String, "rank": pl.Int64, "score": pl.Float64}
    | {"words": pl.String, "topics": pl.String}
)


def enrich(
    lda: LDA | PathLike,
    docs: Documents,
    *,
    cutoff: float = 0.01,
    scale: float = 40,
    output: PathLike | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`id text`: each document's analysed words, then its topics as pseudo-words such as `topic:7`.

    A topic whose share is at least `cutoff` is repeated `scale` × that share times, rounded up.
    """
    if not isinstance(cutoff, Real) or not 0 <= cutoff <= 1:
        raise InputError(f"cutoff is {cutoff!r}; give a share from 0 to 1, such as 0.01.")
    if not isinstance(scale, Real) or not 0 <= scale <= GREATEST_SCALE:
        raise InputError(f"scale is {scale!r}; give a number from 0 to {GREATEST_SCALE:,}, such as 40.")
    check_destination(output)
    model = text_model(lda)
    with Workers(threads, cluster, quiet) as workers:
        shards = stream(docs, model.require_lexicon().analyser, reading)
        batches = workers.map_shards(Enricher(model, cutoff, scale), shards)
        return deliver(workers.progress(batches, "Enriching", size=len), output, _ENRICHED)


class Ads:
    """Ads, indexed once by their words, their topics under `lda` and their meaning, to match any pages.

    With `fast` the encoder reads no page, however few the ads are.
    """

    def __init__(
        self,
        ads: Documents,
        *,
        lda: LDA | PathLike | None = None,
        encoder: PathLike | None = None,
        fast: bool = False,
        cache: PathLike | None = None,
        language: str | None = None,
        threads: int | None = None,
        quiet: bool = False,
        **reading: Unpack[ReadingOptions],
    ) -> None:
        model = None if lda is None else text_model(lda)
        vectors = choose_cache(cache)
        with Workers(threads, quiet=quiet) as workers:
            shard = merge(collect(ads, _language(model, language), reading, workers))
            chosen = choose_encoder(encoder, shard.analyser.language, shard.texts.spread(), quiet=quiet)
            self._vectors = AdVectors(shard, model, chosen, fast, vectors, workers)

    def __len__(self) -> int:
        return len(self._vectors.ids)

    def __repr__(self) -> str:
        return f"Ads({len(self):,} ads)"

    def match(
        self,
        pages: Documents,
        *,
        top: int = 10,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
        **reading: Unpack[ReadingOptions],
    ) -> pl.DataFrame:
        """`id match rank score words topics`: the best ads for each page, and what they share with it."""
        check_count("top", top)
        check_destination(output)
        with Workers(threads, quiet=quiet) as workers:
            shards = workers.progress(stream(pages, self._vectors.analyser, reading), "Matching", size=len)
            batches = (batch for shard in shards for batch in self._vectors.match(shard, top, workers))
            return deliver(batches, output, _MATCHES)


def match(
    pages: Documents,
    ads: Documents,
    *,
    lda: LDA | PathLike | None = None,
    encoder: PathLike | None = None,
    fast: bool = False,
    cache: PathLike | None = None,
    top: int = 10,
    output: PathLike | None = None,
    ad_id: str | None = None,
    ad_text: str | Sequence[str] | None = None,
    language: str | None = None,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """Index `ads` as `Ads` does, and match them with `pages`. `id` and `text` name the pages' columns."""
    check_count("top", top)
    check_destination(output)
    columns = ReadingOptions(id=ad_id, text=ad_text, encoding=reading.get("encoding"))
    index = Ads(
        ads,
        lda=lda,
        encoder=encoder,
        fast=fast,
        cache=cache,
        language=language,
        threads=threads,
        quiet=quiet,
        **columns,
    )
    return index.match(pages, top=top, output=output, threads=threads, quiet=quiet, **reading)


def authors(
    records: Any,
    *,
    lda: LDA | PathLike | None = None,
    output: PathLike | None = None,
    language: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """`id author`: which records of a table or a BibTeX file are by the same person."""
    check_destination(output)
    model = None if lda is None else text_model(lda)
    language = _language(model, language)
    table = read_records(records, encoding)
    analyser = Analyser.of(language or main_language(table["title"]))
    with Workers(threads, quiet=quiet) as workers:
        people = pl.DataFrame({"id": table["id"], "author": find_people(table, analyser, model, workers)})
    log.info(f"Found {people['author'].n_unique():,} people in {len(people):,} records.")
    return deliver(iter([people]), output)


def _language(model: TopicModel | None, language: str | None) -> str | None:
    if model is None:
        return language
    own = model.require_lexicon().analyser
    if language is not None and Analyser.of(language) != own:
        raise InputError(
            f"The LDA model was fitted on {own.language!r} texts, not {language!r}. "
            f"Leave out --language, or fit a model with --language {language}."
        )
    return own.language
