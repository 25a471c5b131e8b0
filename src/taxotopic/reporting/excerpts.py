"""Typical documents as the page shows them: a headline and a passage, with the evidence marked."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import polars as pl

from taxotopic.models.wording import HEADLINE_LENGTH
from taxotopic.reporting.settings import DAY, PAGE
from taxotopic.text import Analyser

# A stretch of a text: its start, its end, and the term that it spells.
Match = tuple[int, int, str]

_SPACE = re.compile(r"\s+")
_SENTENCE_END = re.compile(r"[.!?][\"'”’]?\s+|[。！？]")
_LEAD = 90  # A passage starts at most this many characters before its first mark.


def excerpts_of(typical: pl.DataFrame, analyser: Analyser, passages: bool) -> Iterator[list[Any]]:
    """For each document: its id, its date, its headline and a passage, which may be empty.

    The last two are lists of strings, in which every second one is evidence.
    """
    evidence = analyser.terms(typical["evidence"].fill_null(""))
    rows = typical.select("id", pl.col("date").dt.strftime(DAY), pl.col("text").str.strip_chars()).iter_rows()
    for (name, date, text), terms in zip(rows, evidence, strict=True):
        title, _, body = text.partition("\n\n")
        title, body = _SPACE.sub(" ", title).strip(), _SPACE.sub(" ", body).strip()
        text, wanted = f"{title} {body}".strip(), set(terms) - analyser.stop_words or set(terms)
        matches = [match for match in analyser.locate(text) if match[2] in wanted]
        if not body or len(title) > HEADLINE_LENGTH:  # It has no headline, so the passage stands alone.
            length = PAGE.passage_length if passages else HEADLINE_LENGTH
            yield [name, date, [], _passage(text, matches, length)]
            continue
        shift = len(title) + 1
        below = [(start - shift, end - shift, term) for start, end, term in matches if start >= shift]
        passage = _passage(body, below, PAGE.passage_length) if passages else []
        yield [name, date, _marked(text, matches, 0, len(title)), passage]


def _passage(text: str, matches: list[Match], length: int) -> list[str]:
    """The stretch with the most kinds of evidence, from the start of a sentence if one is near."""

    def kinds(start: int) -> int:
        found = {term for begin, end, term in matches if start <= begin and end <= start + length}
        return len(found) + (start == 0 and len(found) > 0)  # An opening is the easiest part to follow.

    starts = [0, *(_opening(text, begin, min(_LEAD, length // 3)) for begin, _, _ in matches)]
    start = max(starts, key=kinds)
    end = min(start + length, len(text))
    if end < len(text) and (space := text.rfind(" ", end - 20, end + 1)) > 0:
        end = space
    pieces = _marked(text, matches, start, end)
    pieces[0] = "…" * (start > 0) + pieces[0]
    pieces[-1] += "…" * (end < len(text))
    return pieces


def _opening(text: str, mark: int, lead: int) -> int:
    earliest = max(mark - lead, 0)
    ends = [found.end() for found in _SENTENCE_END.finditer(text, earliest, mark)]
    return ends[-1] if ends else earliest and max(text.find(" ", earliest, mark) + 1, earliest)


def _marked(text: str, matches: list[Match], start: int, end: int) -> list[str]:
    cuts: list[int] = []
    for begin, stop, _ in matches:
        if begin < start or stop > end:
            continue
        if cuts and not text[cuts[-1] : begin].strip():  # Neighbours and overlapping pairs are one mark.
            cuts[-1] = stop
        else:
            cuts += [begin, stop]
    return [text[begin:stop] for begin, stop in pairwise([start, *cuts, end])]
