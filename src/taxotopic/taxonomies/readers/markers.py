"""The bullets and numbers of a list, and the levels that they show where indents do not."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

BULLET = re.compile(r"(?:[-*+•◦▪·–—]+\s+)*(?:[-*+•◦▪·–—]+\s+|[-–—]+(?=[^\W\d]))")
NUMBER = re.compile(r"(\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|[a-zA-Z][.)]|[IVX]+[.)])\s+")
_BARE_NUMBER = re.compile(r"(\d+)\s+")
_FIRST_NUMBERS = ("0", "1", "01", "a", "A", "I")


class Marker(NamedTuple):
    style: str = ""  # Empty for a line with no marker.
    level: int = 0  # Within its style: "--" and "1.2" are at level 2.


def split_markers(lines: Sequence[str]) -> tuple[list[Marker], list[str]]:
    """Each line's marker, and its text without that."""
    markers, texts = [], []
    for line in lines:
        marks = "".join(bullet[0].split()) if (bullet := BULLET.match(line)) else ""
        # Word processors give each level a bullet of its own. The other bullets are typed at random.
        markers.append(Marker(marks if marks in ("", "◦", "▪") else "-", len(marks)))
        texts.append(line[bullet.end() :] if bullet else line)
    previous: set[str] = set()
    for place, label in _list_numbers(texts, markers).items():
        markers[place], texts[place] = _number_marker(label, previous), texts[place].split(None, 1)[1]
        previous.add(label)
    return markers, texts


def nest_by_markers(parents: Sequence[int | None], markers: Sequence[Marker]) -> list[int | None]:
    """Among siblings, a line with a new kind of marker goes under the line before it."""
    nested = []
    open_lines: dict[int | None, list[int]] = defaultdict(list)  # For each set of siblings, outermost first.
    for line, (parent, marker) in enumerate(zip(parents, markers, strict=True)):
        above = open_lines[parent]
        for depth, other in enumerate(markers[each] for each in above):
            if not marker.style or (other.style == marker.style and other.level >= marker.level):
                del above[depth:]
                break
        nested.append(above[-1] if above else parent)
        above.append(line)
    return nested


def _list_numbers(texts: list[str], markers: list[Marker]) -> dict[int, str]:
    """The numbers that count the lines, by position. One such as that of "1. FC Köln" is part of a title.

    They count if each line without a bullet has one, or if they start again under several headings.
    """
    dotted = {place: found for place, text in enumerate(texts) if (found := NUMBER.match(text))}
    bare = {place: found for place, text in enumerate(texts) if (found := _BARE_NUMBER.match(text))}
    unbulleted = {place for place, marker in enumerate(markers) if not marker.style}
    labels = {place: found[1].rstrip(".)") for place, found in sorted((bare | dotted).items())}
    if len(labels) < len(texts):
        labels = {place: label for place, label in labels.items() if place in unbulleted}
    if dotted and len(texts) > 1 and unbulleted <= labels.keys():
        return labels if next(iter(labels.values()), None) in _FIRST_NUMBERS else {}
    labels = {place: label for place, label in labels.items() if place in dotted}
    starts = [label for place, label in labels.items() if place - 1 not in labels]
    return labels if len(starts) > 1 and set(starts) in ({"1"}, {"a"}) else {}


def _number_marker(label: str, previous: set[str]) -> Marker:
    if label[0].isdigit():
        return Marker("1", label.count(".") + 1)
    is_roman = len(label) > 1 or (label in "IVX" and chr(ord(label) - 1) not in previous)
    return Marker("I" if is_roman else "A" if label.isupper() else "a", 1)
