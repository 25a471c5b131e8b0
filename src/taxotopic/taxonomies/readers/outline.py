"""Outlines and lists of paths: one topic a line, with extra words after a colon."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from taxotopic.errors import InputError, log
from taxotopic.io.files import quoted
from taxotopic.taxonomies.building import MOST_LEVELS, MOST_TOPICS, Entry, Paths, check_size, check_title
from taxotopic.taxonomies.readers.headerless import URI
from taxotopic.taxonomies.readers.markers import BULLET, NUMBER, nest_by_markers, split_markers
from taxotopic.taxonomies.readers.separators import path_mark, with_plain_paths

# A backslash makes the next mark plain. The colons of "10:30" and "http://" are plain as they are.
_COLON = re.compile(r"\\[\\:：]|(?<=\d):(?=\d)|://|([:：])")
_ARROW = re.compile(r"\\[\\>]|(>)")
_ESCAPED = re.compile(r"\\([\\:：>#*+•◦▪·–—│├└─.)|/→›»`-])")
_COMMENT = re.compile(r"#+(\s|$)")
_WITH_ID = re.compile(r"([^\s>]+|<\S+>)(?:\s*:\s|\s+[-=|]\s|\s*\t)\s*(\S.*)")
_NUMBERED = re.compile(r"\d+ - ")
# A drawn tree's lines are its indents, whether of box characters or of ASCII.
_INDENT = re.compile(r"(?:[\s│├└─]|[|`+]--+(?= )|\|(?=\s\s))*+")


class _Line(NamedTuple):
    place: str
    indent: str
    text: str


def read_outline(written: Iterable[str], *, markdown: bool = False) -> Iterable[Entry]:
    lines = list(islice(_lines(written, markdown), MOST_TOPICS + 1))
    check_size(len(lines))
    markers, texts = split_markers([line.text for line in lines])
    lines = [line._replace(text=text) for line, text in zip(lines, texts, strict=True)]
    if len({line.indent for line in lines}) == 1:
        ids, texts = _split_ids(texts)
        texts = with_plain_paths(texts)
        if any(ids) or any(map(_is_path, texts)):
            return _read_paths(lines, ids, texts)
    indented = _parents(lines)
    parents = nest_by_markers(indented, markers)
    if moved := [line for line, one, other in zip(lines, indented, parents, strict=True) if one != other]:
        log.info(f"Bullets or numbers show levels here: {quoted(moved[0].text)} is read as a subtopic.")
    return [
        Entry(position, parent, title, line.place, description)
        for position, (line, parent) in enumerate(zip(lines, parents, strict=True))
        for title, description in [split_description(line.text)]
    ]


def write_outline(depths: Sequence[int], titles: Sequence[str], descriptions: Sequence[str]) -> str:
    lines = list(map(partial(_outline_line, ""), depths, titles, descriptions))
    if max(depths, default=1) == 1 and path_mark(lines):  # "TV/Film" and "TV/News" would read back as paths.
        lines = list(map(partial(_outline_line, "|/→›»"), depths, titles, descriptions))
    return "\n".join(lines)


def _outline_line(more_marks: str, depth: int, title: str, description: str) -> str:
    title = re.sub(rf"[\\:：>{more_marks}]", r"\\\g<0>", title)
    if BULLET.match(title) or _COMMENT.match(title) or _INDENT.sub("", title, count=1) != title:
        title = "\\" + title
    elif NUMBER.match(title):
        title = re.sub(r"[.)]", r"\\\g<0>", title, count=1)
    return "  " * (depth - 1) + title + (f": {description}" if description else "")


def split_description(text: str) -> tuple[str, str]:
    title, *rest = _split(text, _COLON, 1)
    return _ESCAPED.sub(r"\1", title), "".join(rest)


def split_path(text: str) -> list[str]:
    return [_ESCAPED.sub(r"\1", step) for step in _split(text, _ARROW)]


def _split(text: str, mark: re.Pattern[str], most: int | None = None) -> list[str]:
    cuts = [found.start() for found in mark.finditer(text) if found[1]][:most]
    return [text[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]


def _lines(written: Iterable[str], markdown: bool) -> Iterator[_Line]:
    heading = 0
    for number, line in enumerate(written, 1):
        line = line.lstrip("\ufeff").rstrip("\x1a").rstrip()
        # A huge line would be slow to take apart, and no path is this long.
        check_title(len(line.partition(":")[0].partition("：")[0]) // (2 * MOST_LEVELS), f"line {number}")
        text = _INDENT.sub("", line, count=1)
        indent = re.sub(r"\S", " ", line[: len(line) - len(text)]).replace("\u3000", "  ").replace("\f", "")
        if not text.strip(",;") or text.startswith("```") or (len(text) > 2 and not text.strip("-=_*")):
            continue
        if not _COMMENT.match(text):
            yield _Line(f"line {number}", " " * 4 * heading + indent, text)
        elif markdown and text.strip("#"):
            heading = len(text) - len(text.lstrip("#"))
            yield _Line(f"line {number}", " " * 4 * (heading - 1), text.lstrip("#").strip())


def _is_path(text: str) -> bool:
    return len(split_path(_split(text, _COLON)[0])) > 1


def _split_ids(texts: list[str]) -> tuple[list[str | None], list[str]]:
    """Each line's id and the rest, if every line starts with one.

    `Sport: soccer` has the shape of `ap: Pets`. So the starts must be URIs, or numbers before paths, or
    stand before paths that continue other lines.
    """
    pairs = [found.groups() for text in texts if (found := _WITH_ID.fullmatch(text))]
    rests = [rest for _, rest in pairs]
    if len(pairs) == len(texts) and (
        all(URI.fullmatch(start) for start, _ in pairs)
        or (all(map(_NUMBERED.match, texts)) and any(map(_is_path, rests)))
        or not set(rests).isdisjoint(rest.rpartition(">")[0].strip() for rest in rests)
    ):
        return [start.strip("<>") for start, _ in pairs], rests
    return [None] * len(texts), texts


def _read_paths(lines: list[_Line], ids: list[str | None], texts: list[str]) -> Iterable[Entry]:
    paths = Paths()
    for line, topic_id, text in zip(lines, ids, texts, strict=True):
        path, *description = _split(text, _COLON, 1)
        paths.add(split_path(path), line.place, "".join(description), topic_id)
    return paths.entries.values()


def _parents(lines: list[_Line]) -> list[int | None]:
    """Where tabs and spaces are mixed, every usual width of a tab that fits must give the same tree."""
    spaces = {len(line.indent) for line in lines if line.indent and "\t" not in line.indent}
    tabbed = next((line for line in lines if "\t" in line.indent), None)
    if tabbed is None or not spaces:
        return _nest(lines, 8)
    trees = []
    for tab in {min(spaces), 4, 8}:
        with suppress(InputError):
            trees.append(_nest(lines, tab))
    if not trees or any(tree != trees[0] for tree in trees):
        raise InputError(
            f"{tabbed.place} is indented with a tab and other lines with spaces, so its level depends on "
            "the width of a tab. Indent every line in the same way."
        )
    return trees[0]


def _nest(lines: list[_Line], tab: int) -> list[int | None]:
    widths = [len(line.indent.expandtabs(tab)) for line in lines]
    parents: list[int | None] = []
    above: list[int] = []
    steps: dict[bool, int] = {}  # The first line that goes in by one space, and the first by more.
    for position, width in enumerate(widths):
        closed = None
        while above and widths[above[-1]] >= width:
            closed = above.pop()
        if closed is not None and widths[closed] != width:
            raise _uneven(lines[position])
        if above:
            steps.setdefault(width - widths[above[-1]] == 1, position)
        parents.append(above[-1] if above else None)
        above.append(position)
    if len(steps) == 2:
        raise _uneven(lines[steps[True]])
    return parents


def _uneven(line: _Line) -> InputError:
    return InputError(
        f"{line.place}, {quoted(line.text)}, does not line up with the lines above, so its level is unclear. "
        "Indent it as far as its siblings."
    )
