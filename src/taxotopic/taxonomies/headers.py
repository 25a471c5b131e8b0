"""What each column of a taxonomy's table holds, going by its name."""

import re

from taxotopic.tables.columns import Columns, Header, Places, column_key, first_of

TITLES = (
    *("title", "name", "label", "preflabel", "preferredlabel"),
    *("topic", "topic name", "category", "category name", "term"),
)
# The columns that say more of a topic, each with the names that it goes by.
ABOUT = {
    "description": ("description",),
    "definition": ("definition",),
    "synonyms": ("synonyms", "keywords", "altlabel", "altlabels", "words"),
    "exclusions": ("exclusions", "exclude", "excluded"),
}
_IDS = ("id", "unique id", "topic id", "category id", "code", "NewsCode-QCode (flat)", "qcode", "uri")
_LEVEL = re.compile(r"(?:level|tier|lvl|l|category|topic)(\d\d?)(?:/.*|name|title)?")
_SUBLEVEL = re.compile(r"(?:main|((?:sub)*))(?:category|topic|theme)")
LANGUAGE_TAG = r"[a-z]{2,3}(?:-\w+)*"
_TAGGED = re.compile(rf"(.+?)\s*(?:\(({LANGUAGE_TAG})\)|@({LANGUAGE_TAG}))", re.IGNORECASE)


def _pick(header: Header) -> Places:
    places = first_of(
        header, id=_IDS, retired=("retired", "retired date", "deprecated"), path=("path", "full path")
    )
    keys = [column_key(name) for name in header]
    levels = {int(found[1]): place for place, key in enumerate(keys) if (found := _LEVEL.fullmatch(key))}
    if not levels and any(key.startswith("sub") and _SUBLEVEL.fullmatch(key) for key in keys):
        levels = {key.count("sub"): place for place, key in enumerate(keys) if _SUBLEVEL.fullmatch(key)}
    places |= {f"level {level}": levels[level] for level in sorted(levels)}
    others = ["" if place in places.values() else name for place, name in enumerate(header)]
    places |= first_of(others, title=TITLES, notation=("notation", "code"), **ABOUT)
    parents = [name for name, key in zip(header, keys, strict=True) if key.startswith(("parent", "broader"))]
    places |= first_of(header, parent=["parent id", "parent", *parents])
    places |= _pick_languages(header)
    return places if any(name.startswith(("title", "level", "path")) for name in places) else {}


def _pick_languages(header: Header) -> Places:
    """Columns such as "Name (de)" and "Definition (de)", as `title@de` and `definition@de`."""
    places: Places = {}
    for place, name in enumerate(header):
        if tagged := _TAGGED.fullmatch(name.strip()[:200]):
            for kind, names in {"title": TITLES, **ABOUT}.items():
                if column_key(tagged[1]) in map(column_key, names):
                    places.setdefault(f"{kind}@{tagged[2] or tagged[3]}", place)
    return places


COLUMNS = Columns(
    _pick,
    "column of titles",
    "Add a header row that names a title column, or columns such as Level 1 and Level 2.",
)
