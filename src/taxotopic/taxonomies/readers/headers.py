"""What each column of a taxonomy's table holds, going by its name."""

import re

from taxotopic.io.columns import Columns, Header, Places, column_key, first_of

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
_IDS = (
    *("id", "unique id", "topic id", "category id", "concept uri"),
    *("code", "NewsCode-QCode (flat)", "qcode", "uri"),
)
_LEVEL = re.compile(
    r"(?:level|tier|lvl|l|category|topic)(\d\d?)(?:/.*|(?:preferred)?(?:name|title|label|term))?"
)
_RANK = re.compile(r"(?:main|((?:sub)*))(domain|area|section|group|theme|category|topic)(?:name)?")
LANGUAGE_TAG = r"[a-z]{2,3}(?:-\w+)*"
_TAGGED = re.compile(rf"(.+?)\s*(?:\(({LANGUAGE_TAG})\)|@({LANGUAGE_TAG}))", re.IGNORECASE)
_SUFFIXED = re.compile(
    r"(title|name|\w*label|definition|description)[_.]((?!id)[a-z]{2}(?:-\w+)?)", re.IGNORECASE
)


def _pick(header: Header) -> Places:
    places = first_of(
        header, id=_IDS, retired=("retired", "retired date", "deprecated"), path=("path", "full path")
    )
    keys = [column_key(name) for name in header]
    parents = [name for name, key in zip(header, keys, strict=True) if key.startswith(("parent", "broader"))]
    places |= first_of(header, parent=["parent id", "parent", *parents])
    numbered = {int(found[1]): place for place, key in enumerate(keys) if (found := _LEVEL.fullmatch(key))}
    ranks = _ranks(keys)
    levels = [numbered[level] for level in sorted(numbered)]
    if not levels and (len(ranks) > 1 or any(keys[place].startswith("sub") for place in ranks)):
        levels = ranks
    places |= {f"level {level}": place for level, place in enumerate(levels, 1)}
    others = ["" if place in places.values() else name for place, name in enumerate(header)]
    places |= first_of(others, title=TITLES, notation=("notation", "code"), **ABOUT)
    places |= _pick_languages(header)
    # Beside a title, a lone `topic` column holds ids, as it does in the table of `topics`.
    if ranks and not levels and places.get("title", ranks[0]) != ranks[0] and keys[ranks[0]] != "topic":
        places["group before" if ranks[0] < places["title"] else "group after"] = ranks[0]
    return places if any(name.startswith(("title", "level", "path")) for name in places) else {}


def _ranks(keys: list[str]) -> list[int]:
    """Columns such as Category, Subcategory and Topic, the broadest first."""
    found = {place: rank for place, key in enumerate(keys) if (rank := _RANK.fullmatch(key))}
    words = [rank[2] for rank in found.values()]
    return sorted(
        found,
        key=lambda place: (found[place][2] == "topic", words.index(found[place][2]), found[place][1] or ""),
    )


def _pick_languages(header: Header) -> Places:
    """Columns such as "Name (de)" and "definition_de", as `title@de` and `definition@de`."""
    places: Places = {}
    for place, name in enumerate(header):
        name = name.strip()[:200]
        if tagged := _TAGGED.fullmatch(name) or _SUFFIXED.fullmatch(name):
            for kind, names in {"title": TITLES, **ABOUT}.items():
                if column_key(tagged[1]) in map(column_key, names):
                    language, dash, region = (tagged[2] or tagged[3]).partition("-")
                    places.setdefault(f"{kind}@{language.lower()}{dash}{region}", place)
    return places


COLUMNS = Columns(
    _pick,
    "column of titles",
    "Add a header row that names a title column, or columns such as Level 1 and Level 2. "
    "If this file holds the documents, give the topics first.",
)
