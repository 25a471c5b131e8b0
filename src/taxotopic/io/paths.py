"""The one rule for when a string is a path.

1. A lone string is a path, and an error if nothing is there. So is a `Path`, alone or in a list.
2. The strings of a list are texts, unless every one of them names an existing file.
3. A list of references may also name folders and services. One file or service in it, written without
   spaces, makes the whole list one of names, so that a mistyped name is refused and not learnt from.

The tests here take any text calmly, where `Path`'s own raise on one that is too long or starts with "~".
"""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from taxotopic._runtime.storage import PathLike

_LONGEST_PATH = 4096


def expanded(name: PathLike) -> Path:
    return Path(_with_home(name))


def _with_home(name: PathLike) -> str:
    name = os.fspath(name)
    try:
        return os.path.expanduser(name)
    except ValueError:  # No user's name has a NUL or half a surrogate pair.
        return name


def exists(name: PathLike) -> bool:
    return os.path.exists(_with_home(name))


def is_file(name: PathLike) -> bool:
    return os.path.isfile(_with_home(name))


def is_folder(name: PathLike) -> bool:
    return os.path.isdir(_with_home(name))


def are_paths(head: list[Any], rest: Iterator[Any]) -> bool:
    """Rule 2, for a list whose first item is in `head`. Items that are looked at move there from `rest`."""
    if head and isinstance(head[0], os.PathLike):
        head += rest
        return True
    while head and isinstance(head[-1], str) and len(head[-1]) < _LONGEST_PATH and is_file(head[-1]):
        if not (following := list(islice(rest, 1))):
            return True
        head += following
    return False


def split_references(given: Any, is_service: Callable[[str], bool]) -> list[Any]:
    """Rule 3: each source that is given. A list of texts is one source."""
    if not isinstance(given, list | tuple):
        return [] if given is None else [given]
    strings = [item for item in given if isinstance(item, str)]
    are_names = all(is_service(item) or exists(item) for item in strings) or any(
        " " not in item and (is_service(item) or is_file(item)) for item in strings
    )
    return list(given) if are_names else [given]
