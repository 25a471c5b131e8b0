"""Taking out what says nothing about a text's subject: HTML, and notices that many texts share."""

import html
import re

import numpy as np
import polars as pl

from taxotopic._runtime.kernels import kernel
from taxotopic.corpus import Shard
from taxotopic.corpus.sampling import rewritten
from taxotopic.text import Texts

_SIGN_OF_MARKUP = re.compile(
    r"</[a-z][a-z0-9]*>|<br ?/?>|<p>|<[a-z][a-z0-9]*[ \t\r\n][^<>=]{1,40}=\s*[\"']", re.IGNORECASE
)
_HIDDEN_START = re.compile(r"<(style|script)\b|<!--", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z][a-z0-9:]*(?:[\s/][^<>]*)?>|<![^<>]*>", re.IGNORECASE)
_OVERLONG_REFERENCE = re.compile(r"&#[0-9]{20,};?")  # `int` refuses thousands of digits.
# A sentence is a notice if this many different texts have it, and it adds this many bytes to the mean text.
_LEAST_TEXTS, _LEAST_MEAN_BYTES = 10, 10
_LEAST_BYTES = 20  # Of a sentence, and of what must be left of a text.
_TEXTS_SEEN = 2000
_STRETCH = 1 << 18  # Bytes.
_SPACE, _NEWLINE, _STOP, _EXCLAMATION, _QUESTION, _OPEN, _SLASH, _CLOSE = b" \n.!?</>"


def find_notices(shard: Shard) -> np.ndarray:
    """The sorted hashes of the sentences that many of the shard's texts share."""
    rows = range(0, len(shard), max(len(shard) // _TEXTS_SEEN, 1))
    texts = Texts.pack(dict.fromkeys(without_markup(shard.texts[row]) for row in rows))
    hashes, rows_found, sizes, _ = _sentences(texts)
    pairs = np.unique(np.column_stack([hashes, rows_found, sizes]), axis=0)
    distinct, first, counts = np.unique(pairs[:, 0], return_index=True, return_counts=True)
    return distinct[(counts >= _LEAST_TEXTS) & (counts * pairs[first, 2] >= _LEAST_MEAN_BYTES * len(texts))]


def cleaned(shard: Shard, notices: np.ndarray) -> Shard:
    """The same documents without markup and `notices`. If they have neither, it is the same shard."""
    texts = shard.texts
    changed = {row: without_markup(texts[row]) for row in _rows_with_tags(texts).tolist()}
    if changed := {row: text for row, text in changed.items() if text != texts[row]}:
        shard = rewritten(shard, np.array(list(changed)), shard.analyser.pack(changed.values()))
    if len(notices) and (texts := _without_notices(shard.texts, notices)) is not shard.texts:
        return Shard(pl.DataFrame([texts.to_series()]), shard.analyser)
    return shard


def without_markup(text: str) -> str:
    if not _SIGN_OF_MARKUP.search(text):
        return text
    shown, place = [], 0
    while start := _HIDDEN_START.search(text, place):
        shown.append(text[place : start.start()])
        end = re.compile(f"</{start[1]}>" if start[1] else "-->", re.IGNORECASE).search(text, start.end())
        if end is None:
            place = start.start()
            break
        place = end.end()
    return html.unescape(_OVERLONG_REFERENCE.sub(" ", _TAG.sub(" ", " ".join([*shown, text[place:]]))))


def _rows_with_tags(texts: Texts) -> np.ndarray:
    """The rows that may have markup. Addresses in angle brackets are too common to try every "<"."""
    data = texts.data
    # A stretch at a time, since fresh memory for a flag on every byte would cost more than the search.
    opens = np.concatenate(
        [
            first + np.flatnonzero(data[first : first + _STRETCH] == _OPEN)
            for first in range(0, len(data), _STRETCH)
        ]
    )
    following = data[opens[:, None] + np.arange(1, 12)]
    is_tag = (
        (following[:, 0] == _SLASH)
        | (following[:, :4] == _CLOSE).any(axis=1)
        | (following <= _SPACE).any(axis=1)
    )
    return np.unique(np.searchsorted(texts.offsets, opens[is_tag], side="right") - 1)


def _without_notices(texts: Texts, notices: np.ndarray) -> Texts:
    hashes, rows, _, spans = _sentences(texts)
    found, sizes = np.isin(hashes, notices), spans[:, 1] - spans[:, 0]
    left = np.diff(texts.offsets) - np.bincount(rows[found], sizes[found], len(texts))
    found &= left[rows] >= _LEAST_BYTES
    if not found.any():
        return texts
    steps = np.zeros(len(texts.data), np.int8)
    steps[spans[found, 0]] += 1
    steps[spans[found, 1]] -= 1
    removed = np.bincount(rows[found], sizes[found], len(texts)).astype(np.int64)
    return Texts(texts.data[steps.cumsum(dtype=np.int8) == 0], texts.offsets - np.append(0, removed.cumsum()))


def _sentences(texts: Texts) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each long sentence's hash, row, number of bytes without spaces, and start and end."""
    found = np.empty((int(texts.offsets[-1]) // _LEAST_BYTES + 1, 5), np.int64)
    found = found[: _hash_sentences(texts.data, texts.offsets, found)]
    return found[:, 0], found[:, 1], found[:, 2], found[:, 3:]


@kernel
def _hash_sentences(data: np.ndarray, offsets: np.ndarray, found: np.ndarray) -> int:
    """A sentence ends at a stop before a space, or at a blank line. Its FNV-1a hash ignores spaces."""
    count = 0
    for row in range(len(offsets) - 1):
        start, size, hashed = offsets[row], 0, np.uint64(0xCBF29CE484222325)
        for place in range(offsets[row], offsets[row + 1]):
            byte, following = data[place], data[place + 1]
            if byte > _SPACE:
                size, hashed = size + 1, (hashed ^ np.uint64(byte)) * np.uint64(0x100000001B3)
            is_stop = byte in (_STOP, _EXCLAMATION, _QUESTION)
            ends = (is_stop and following <= _SPACE) or (byte == _NEWLINE and following < _SPACE)
            # The ideographic full stop is E3 80 82.
            ends = ends or (byte == 0x82 and size > 2 and data[place - 1] == 0x80 and data[place - 2] == 0xE3)
            if ends or place + 1 == offsets[row + 1]:
                if size >= _LEAST_BYTES:
                    found[count, 0], found[count, 1], found[count, 2] = np.int64(hashed), row, size
                    found[count, 3], found[count, 4] = start, place + 1
                    count += 1
                start, size, hashed = place + 1, 0, np.uint64(0xCBF29CE484222325)
    return count
