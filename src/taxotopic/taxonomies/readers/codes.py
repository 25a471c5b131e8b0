"""The tree that a classification's codes spell out, as 2, 21 and 211 do."""

import re
from collections.abc import Sequence

from taxotopic.taxonomies.building import MOST_LEVELS

_LAST_PART = re.compile(r"[./-][^./-]*$")


def parents_by_code(codes: Sequence[str]) -> list[int | None] | None:
    """The position of each code's parent; None unless every code but the shortest extends another."""
    places = {code: place for place, code in enumerate(codes)}
    if len(places) < len(codes) or "" in places or _are_counted(codes):
        return None
    if any(map(_LAST_PART.search, codes)):
        sizes = [len(re.findall("[./-]", code)) for code in codes]
        parents = [
            places.get(_LAST_PART.sub("", code)) if size else None
            for code, size in zip(codes, sizes, strict=True)
        ]
    else:
        sizes = list(map(len, codes))
        starts = ((code[:end] for end in reversed(range(min(len(code), MOST_LEVELS)))) for code in codes)
        parents = [next((places[start] for start in each if start in places), None) for each in starts]
    shortest = min(sizes, default=0)
    are_placed = [parent is not None for parent, size in zip(parents, sizes, strict=True) if size > shortest]
    return parents if are_placed and all(are_placed) else None


def _are_counted(codes: Sequence[str]) -> bool:
    """Whether the codes are running numbers, perhaps with gaps. There 12 is not below 1."""
    numbers = [re.fullmatch(r"\D*(0|[1-9]\d{0,8})", code) for code in codes]
    return all(numbers) and max((int(found[1]) for found in numbers if found), default=0) <= 2 * len(codes)
