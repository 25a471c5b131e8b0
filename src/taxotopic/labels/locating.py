"""Finding the documents that labels speak of."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice

import polars as pl

from taxotopic.corpus import Shard, numbered_shards
from taxotopic.errors import InputError, log
from taxotopic.io.files import quoted
from taxotopic.labels.reading import Labels
from taxotopic.taxonomies.names import plain_number

_IDS_COMPARED = 200_000  # For a hint. More would keep the user waiting for an error.
_OPENING = 100  # Characters.

_Document = tuple[int, str]  # Its position and its text.
_Meant = dict[tuple[str, str], _Document | None]  # By the id and the text of a label.


def text_key(text: str) -> int:
    """A 64-bit hash, never zero. Case, spacing and punctuation do not make another text."""
    words = _words(text) or text.strip()
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest()) or 1


def by_id(labels: Labels, shards: Iterable[Shard]) -> Labels:
    """Rows whose id is among the documents get that one's position as `document`, and its text.

    The others must have a text of their own. `shards` may be read several times.
    """
    given = labels.rows["id"].drop_nulls().unique().to_list()
    wanted = pl.Series([*given, *map(plain_number, given)], dtype=pl.String).implode()
    found: dict[str, _Document] = {}
    for first, shard in numbered_shards(shards if given else ()):
        ids = shard.rows["id"]
        found |= {ids[row]: (first + row, shard.texts[row]) for row in ids.is_in(wanted).arg_true()}
    rows = labels.rows.select("row", "id", "text").rows()
    meant = {(name, own): found.get(name) or found.get(plain_number(name)) for _, name, own in rows if name}
    differing = {
        row: name
        for row, name, own in rows
        if own and (named := meant.get((name, own))) and not _has(named, own)
    }
    # Without a column of ids they are row numbers, which sorting the file gives to other documents.
    are_numbers = all(name == str(place + 1) for name, (place, _) in found.items())
    if differing and are_numbers and (moved := _moved(meant, shards)):
        log.info(f"{labels.place}: its ids are row numbers, and rows have moved since. Its texts decide.")
        meant |= moved
    elif differing:
        row, name = next(iter(differing.items()))
        log.warning(
            f"{labels.place}: in {len(differing):,} rows, such as {labels.row_name(row)}, the text is not "
            f"that of the document with the id ({quoted(name)}). The label goes to that document. "
            "To go by the texts, remove the ids."
        )
    documents, texts = [], []
    for row, name, own in rows:
        document, text = meant.get((name, own)) or (None, own)
        if text is None:
            raise InputError(f"{labels.place}, {labels.row_name(row)}: {_unknown(name, shards)}")
        documents.append(document)
        texts.append(text)
    columns = pl.Series("document", documents, pl.Int64), pl.Series("text", texts, pl.String)
    return replace(labels, rows=labels.rows.with_columns(columns))


def _has(document: _Document, text: str) -> bool:
    """A sheet may hold only a part of a text."""
    return text == document[1] or _words(text) in _words(document[1])


def _moved(meant: _Meant, shards: Iterable[Shard]) -> _Meant:
    """For each id whose document has another text, the one with that text or None. Empty if none has."""
    waiting = defaultdict(list)
    for (name, own), document in meant.items():
        if own and not (document and _opening(document[1]) == _opening(own) and _has(document, own)):
            waiting[_opening(own)].append((name, own))
    moved: _Meant = {pair: None for pairs in waiting.values() for pair in pairs}
    for first, shard in numbered_shards(shards):
        for row in range(len(shard)):
            document = first + row, shard.texts[row]
            pairs = waiting.get(_opening(document[1]), [])
            if pair := next((pair for pair in pairs if _has(document, pair[1])), None):
                moved[pair] = document
                pairs.remove(pair)  # Rows with the same text are different copies of it.
    return moved if any(moved.values()) else {}


def located(labels: Labels, shards: Iterable[Shard]) -> Labels:
    """Every row with its `document`, found by id or else by text.

    A text that has the same label in n rows stands for up to n of its copies, as a random sample draws them.
    """
    rows = by_id(labels, shards).rows
    lost = rows.filter(pl.col("document").is_null())
    keys = list(map(text_key, lost["text"]))
    repeats = Counter(zip(keys, lost["topic"], strict=True))
    wanted = {key: count for (key, _), count in reversed(repeats.most_common())}
    copies: dict[int, list[int]] = {key: [] for key in wanted}
    for first, shard in numbered_shards(shards if keys else ()):
        for row in range(len(shard)):
            if (key := text_key(shard.texts[row])) in wanted and len(copies[key]) < wanted[key]:
                copies[key].append(first + row)
    for row, key, text in zip(lost["row"], keys, lost["text"], strict=True):
        if not copies[key]:
            raise InputError(
                f"{labels.place}, {labels.row_name(row)}: no document has the text {quoted(text)}. "
                "Give the documents that the labels were drawn from, or remove the row."
            )
    documents = pl.Series([copies[key] for key in keys], dtype=pl.List(pl.Int64))
    placed = lost.with_columns(document=documents).explode("document")
    return replace(labels, rows=pl.concat([rows.drop_nulls("document"), placed]).sort("row"))


def with_ids(labels: Labels, shards: Iterable[Shard]) -> Labels:
    """Every row with the id that its document has in `shards`."""
    labels = located(labels, shards)
    ids = pl.concat([shard.rows["id"] for shard in shards]).gather(labels.rows["document"])
    return replace(labels, rows=labels.rows.with_columns(ids))


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _opening(text: str) -> str:
    return _words(text[: 10 * _OPENING])[:_OPENING]


def _unknown(name: str | None, shards: Iterable[Shard]) -> str:
    if name is None:
        return "it has a topic, but neither an id nor a text. Fill one in, or remove the row."
    ids = list(islice((each for shard in shards for each in shard.rows["id"]), _IDS_COMPARED))
    if not ids:
        return "it has only an id, and there are no documents. Give the documents, or add a column of text."
    close = " or ".join(map(quoted, get_close_matches(name[:200], ids)))
    hint = f"Did you mean {close}?" if close else f"Their ids look like {quoted(ids[0])}; check --id."
    return f"no document has the id {quoted(name)}. {hint}"
