"""The marks other than `>` that people and publishers put between the steps of a path."""

import re
from collections import Counter
from collections.abc import Sequence

from taxotopic.errors import log
from taxotopic.taxonomies.names import STEP

_ARROWS = ("-->", "->", "=>", ">>", "→", "›", "»")
_OTHERS = ("\t", "::", "|", "/")  # These count only where no line has a `>`.
_DESCRIPTION = re.compile(r"(?<![\\:])(?=:[^:/]|：)")


def path_mark(lines: Sequence[str]) -> str | None:
    """A mark that at least half of the lines have, where as many start with the same step as another.

    So "Sport/Golf" and "Sport/Tennis" are paths, but "AI/ML" and "Film/TV" are titles.
    """
    names = [_DESCRIPTION.split(line, maxsplit=1)[0] for line in lines if "://" not in line]
    enough = max(len(lines) / 2, 2)
    for mark in _ARROWS if any(_has(name, ">") for name in names) else _ARROWS + _OTHERS:
        if sum(_has(name, mark) for name in names) >= enough:
            starts = Counter(_steps(name, mark)[0] for name in names)
            if sum(count for count in starts.values() if count > 1) >= enough:
                return mark
    return None


def with_plain_paths(lines: Sequence[str]) -> list[str]:
    """The lines with `>` between their steps."""
    if (mark := path_mark(lines)) is None:
        return list(lines)
    log.info(f"{mark!r} is read as the mark between a topic and its subtopic.")
    split = (_DESCRIPTION.split(line, maxsplit=1) for line in lines)
    return [STEP.join(_steps(name, mark)) + "".join(description) for name, *description in split]


def _has(name: str, mark: str) -> bool:
    """A backslash makes a mark plain."""
    return name.count(mark) > name.count("\\" + mark)


def _steps(name: str, mark: str) -> list[str]:
    steps = re.split(rf"(?<!\\){re.escape(mark)}", name)
    return [step.strip() for step in steps if step.strip()] or [""]
