"""Telling which format a taxonomy is in."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from taxotopic._runtime.storage import model_folder, read_manifest
from taxotopic.errors import InputError, log
from taxotopic.io.columns import Columns, MissingColumnError, Sample
from taxotopic.io.files import File, naming, opened, quoted
from taxotopic.io.paths import expanded, is_folder
from taxotopic.io.records import parse_json
from taxotopic.io.small import cleaned, read_whole
from taxotopic.io.sources import format_of, is_table, read_memory
from taxotopic.taxonomies.building import MOST_FILE_BYTES, MOST_LINES, MOST_TOPICS, Entry, check_size
from taxotopic.taxonomies.readers.concepts import check_labelled, concept_entries
from taxotopic.taxonomies.readers.headerless import ids_and_titles, only_column
from taxotopic.taxonomies.readers.headers import ABOUT, COLUMNS, TITLES
from taxotopic.taxonomies.readers.iptc import read_iptc_json, read_newsml
from taxotopic.taxonomies.readers.nested import (
    fields_of,
    list_of_topics,
    parse_yaml,
    read_nested,
    unique_keys,
    with_label_columns,
)
from taxotopic.taxonomies.readers.outline import read_outline
from taxotopic.taxonomies.readers.tabular import read_rows

_MOST_OBJECTS_A_TOPIC = 50  # In JSON-LD, each label is an object.


def saved_taxonomy(source: Any) -> dict[str, list[Any]] | None:
    """The taxonomy of the model in the folder `source`; None if `source` is no folder."""
    if isinstance(source, str | os.PathLike) and is_folder(source):
        return read_manifest(model_folder(expanded(source)), "model")[0]["taxonomy"]
    return None


@contextmanager
def open_entries(source: Any, language: str | None, encoding: str | None) -> Iterator[Iterable[Entry]]:
    """The topics that `source` states. A fault within the block is reported under its name."""
    if isinstance(source, str) and "\n" in source:
        source = source.splitlines()
    if not isinstance(source, str | os.PathLike):
        with naming("The taxonomy"):
            yield _from_memory(source, language)
        return
    with opened(source, encoding) as file:
        yield _from_file(file, language)


def _from_memory(source: Any, language: str | None) -> Iterable[Entry]:
    source = list_of_topics(source)
    if not is_table(source):
        if not isinstance(source, Iterable) or isinstance(source, str | bytes):
            raise InputError(
                f"{quoted(source or '')} is no list or tree of topics. Give titles in a list or a dict."
            )
        source = list(source)
        if all(isinstance(item, str) for item in source):
            return read_outline(source)
    if isinstance(source, Mapping | list) and not _is_flat_table(source):
        return read_nested(source)
    if isinstance(source, list):
        source = list(map(with_label_columns, source))
    return _from_table(lambda columns: cleaned(read_memory(source, columns)), language)


def _from_table(read: Callable[[Columns], pl.DataFrame], language: str | None) -> Iterable[Entry]:
    """If the table comes out flat, name the columns that were not read, since one may hold its levels."""
    samples: list[Sample] = []
    frame = read(replace(COLUMNS, on_sample=samples.append))
    header, taken = samples[0].header, samples[0].places.values()
    unread = [name for place, name in enumerate(header) if name.strip() and place not in taken]
    entries = list(read_rows(frame, language))
    if unread and "parent" not in frame and all(entry.parent is None for entry in entries):
        log.warning(
            f"The taxonomy is flat, and these columns are not read: {', '.join(map(quoted, unread[:8]))}. "
            "If one holds broader topics, name it Level 1."
        )
    return entries


def _is_flat_table(content: Mapping[Any, Any] | list[Any]) -> bool:
    """Whether this is a dict of columns or a list of rows, and not a tree."""
    if isinstance(content, Mapping):
        fields = fields_of(content)
        titled = any(isinstance(fields.get(name), list | tuple | dict) for name in TITLES)
        return titled and ("id" in fields or "parent" in fields or "title" in content)
    if not all(isinstance(row, Mapping) for row in content):
        return False
    if content and not set.intersection(*(set(fields_of(row)) for row in content)):
        return False  # Rows share a column; here the keys are titles.
    cells = [cell for row in content for cell in row.values()]
    inner = (item for cell in cells if isinstance(cell, list | tuple) for item in cell)
    names = list({str(name).strip().casefold() for row in content for name in row})
    stated = COLUMNS.pick(names).keys() - {"title", "id", *ABOUT}
    has_records = any(isinstance(item, Mapping) for item in [*cells, *inner])
    return bool(stated) and "children" not in names and ("parent" in stated or not has_records)


def _from_file(file: File, language: str | None) -> Iterable[Entry]:
    kind, read = format_of(file), partial(read_whole, file, most_rows=MOST_TOPICS)
    if kind in ("parquet", "workbook") or file.suffix in (".jsonl", ".ndjson"):
        return _from_table(read, language)
    if file.suffix in (".xml", ".rdf", ".owl", ".skos") or re.match(rb"\W*<(\?xml|rdf:)", file.start()):
        return _from_xml(file, language)
    text = file.text(MOST_FILE_BYTES)
    if file.suffix in (".ttl", ".nt", ".n3") or re.search(
        r"^(@prefix|PREFIX) +\S*: *<", text[:5000], re.MULTILINE
    ):
        return _from_skos(text, "turtle", language)
    is_yaml = file.suffix in (".yaml", ".yml")
    if (kind == "json" and not is_yaml) or file.suffix == ".jsonld":
        return _from_json(text, language)
    if max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise InputError(
            f"it has more than {MOST_LINES:,} lines, and the limit is {MOST_TOPICS:,} topics. "
            "Check that this is the taxonomy and not the documents."
        )
    if is_yaml:
        return _from_memory(parse_yaml(text), language)
    lines = file.lines(MOST_FILE_BYTES)
    if (frame := ids_and_titles(lines, numbers=kind == "delimited")) is not None:
        log.info("%s has no header, so its columns are read as ids and titles.", file.name)
        return read_rows(frame, language)
    if kind == "delimited":
        titles = only_column(lines)
        if titles and COLUMNS.pick(titles[:1]) and any(re.match(r" {2,}\S", title) for title in titles):
            return read_outline(["", *titles[1:]])
        try:
            return _from_table(read, language)
        except MissingColumnError:
            if titles is None:
                raise
            log.info("%s has no header, so each line is read as a topic.", file.name)
            return read_outline(titles)
    first = next(filter(str.strip, lines), "")[:10_000]
    if any(len(COLUMNS.pick(first.replace('"', "").split(mark))) > 1 for mark in "\t,;"):
        return _from_table(read, language)
    return read_outline(lines, markdown=file.suffix in (".md", ".markdown"))


def _from_json(text: str, language: str | None) -> Iterable[Entry]:
    check_size(text.count("{") // _MOST_OBJECTS_A_TOPIC)  # So many would not fit in memory.
    content = parse_json(text)
    if isinstance(content, dict) and "conceptSet" in content:
        return concept_entries(read_iptc_json(content), language)
    first = content[0] if isinstance(content, list) and content else content
    if isinstance(first, dict) and first.keys() & {"@context", "@graph", "@id"}:
        return _from_skos(content, "json-ld", language)
    del content, first  # Or a large file would be in memory twice.
    return _from_memory(parse_json(text, object_pairs_hook=unique_keys, parse_float=str), language)


def _from_xml(file: File, language: str | None) -> Iterable[Entry]:
    from xml.etree import ElementTree

    # XML names its own encoding. This parser loads no outside entity, and its output holds none.
    content = file.text(MOST_FILE_BYTES) if file.encoding else file.content(MOST_FILE_BYTES)
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"it is not XML that can be read ({error}). Mend it, or export it again.") from None
    if root.tag.endswith("}knowledgeItem"):
        return concept_entries(read_newsml(root), language)
    if not root.tag.endswith("}RDF"):
        raise InputError(
            "this XML is neither SKOS nor NewsML-G2. Other formats that work are an outline, CSV, xlsx, "
            "YAML, JSON and Turtle."
        )
    check_labelled(len(root.findall(".//*[{*}prefLabel]")))
    try:
        return _from_skos(ElementTree.tostring(root, "unicode"), "xml", language)
    except RecursionError:
        raise InputError("its XML is nested too deeply. Export it again.") from None


def _from_skos(content: Any, syntax: str, language: str | None) -> Iterable[Entry]:
    from taxotopic.taxonomies.readers.skos import read_skos

    return concept_entries(read_skos(content, syntax), language)
