"""Taxonomies in tables: with a parent column, a column for each level, or paths."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import polars as pl

from taxotopic.errors import InputError, log
from taxotopic.io.files import quoted
from taxotopic.taxonomies.building import MOST_LEVELS, Entry, Paths, check_size
from taxotopic.taxonomies.descriptions import merged, split_items, stated_fields
from taxotopic.taxonomies.names import STEP, name_key, plain_number
from taxotopic.taxonomies.readers.codes import parents_by_code
from taxotopic.taxonomies.readers.headers import ABOUT
from taxotopic.taxonomies.readers.languages import best_tag, is_in, warn_of_others
from taxotopic.taxonomies.readers.markers import BULLET, nest_by_markers, split_markers
from taxotopic.taxonomies.readers.separators import with_plain_paths

_NOTHING = ("0", "-1", "-", "null", "none", "nan", "na", "n/a", "\\n", "root", "false", "no")
_NO_STEP = ("-", "--", "–", "—", "n/a", "#n/a", "\\n")  # Fewer, since "None" and "Root" may be topics.

Row = dict[str, Any]


def read_rows(frame: pl.DataFrame, language: str | None) -> Iterable[Entry]:
    check_size(len(frame))
    listing = [name for name in frame.columns if name.startswith(("synonyms", "exclusions"))]
    joined = [name for name, kind in frame.schema.items() if kind == pl.List and name not in listing]
    frame = frame.with_columns(pl.col(name).list.join(STEP if name == "path" else ", ") for name in joined)
    rows = [
        {name: cell or "" for name, cell in row.items()} | {"place": f"row {number}"}
        for number, row in enumerate(frame.iter_rows(named=True), 1)
        if any(cell and cell != "```" for cell in row.values())  # Also the fence around pasted text.
    ]
    for row in rows:
        row["retired"] = row.get("retired", "").casefold() not in ("", *_NOTHING)
    if tags := [name.removeprefix("title@") for name in frame.columns if name.startswith("title@")]:
        _choose_language(rows, tags, language)
    if "synonyms" in frame:
        _take_definitions(rows)
    levels = [name for name in frame.columns if name.startswith("level ")]
    if "parent" in frame and ("title" in frame or tags or any(row["parent"] for row in rows)):
        return _by_parent(rows, levels)
    if levels:
        return _by_levels(rows, levels)
    if "path" in frame or not any(name.startswith("group ") for name in frame.columns):
        column = "path" if "path" in frame else "title"
        for row, path in zip(rows, with_plain_paths([row[column] for row in rows]), strict=True):
            row[column] = path
    if "path" in frame or any(STEP in row["title"] for row in rows):
        return _by_paths(rows)
    for group in ("group before", "group after"):
        if group in frame and not _are_ids([row[group] for row in rows]):
            return _by_group(rows, group)
    return _by_marks(rows)


def _take_definitions(rows: list[Row]) -> None:
    """Beside a column of synonyms, a description in whole sentences is all definition."""
    for row in rows:
        text = row.get("description", "")
        if text[:1].isupper() and re.search(r"\w\w\.(\s+[A-Z]|$)", text) and not row.get("definition"):
            row["definition"] = row.pop("description")


def _are_ids(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(re.search(r"[\d_.]", cell) for cell in cells)


def _choose_language(rows: list[Row], tags: list[str], language: str | None) -> None:
    """Give each row its `labels`, and a title and words from the columns of the language that suits best.

    A plain title column gives way only to a language that is asked for, and that it does not mostly
    repeat: its differences from that language's column are then the user's edits.
    """
    wanted = [tag for tag in tags if language and is_in(tag, language)]
    repeats = sum(any(row.get("title") == row[f"title@{tag}"] for tag in wanted) for row in rows)
    keeps_titles = not wanted or repeats >= len(rows) / 2
    chosen = []
    for row in rows:
        row["labels"] = {tag: row[f"title@{tag}"] for tag in tags if row[f"title@{tag}"]}
        if row.get("title") and (keeps_titles or not row["labels"].keys() & wanted):
            continue
        tag = best_tag(row["labels"] or tags, language)
        row["untranslated"], row["title"] = row.get("title"), row[f"title@{tag}"]
        row.update({kind: cell for kind in ABOUT if (cell := row.get(f"{kind}@{tag}"))})
        chosen += [tag] * (not row["retired"])
    warn_of_others(chosen, language)


def _described(entry: Entry, row: Row) -> Entry:
    """The entry, with what the row says beside the topic's name and place."""
    synonyms, exclusions = (
        split_items(cell) if isinstance(cell, str) else filter(None, cell)
        for cell in (row.get("synonyms", ""), row.get("exclusions", ""))
    )
    entry.fields = merged(entry.fields, stated_fields(synonyms, row.get("definition", ""), exclusions))
    entry.labels |= row.get("labels", {})
    entry.notation = entry.notation or row.get("notation", "")
    entry.retired = row["retired"]
    return entry


def _by_parent(rows: list[Row], levels: list[str]) -> Iterator[Entry]:
    """A parent is named by its id, or else by its title or path.

    A topic that names itself is at the top level, unless its `levels` show an ancestor.
    """
    steps = [
        tuple(filter(None, map(row.get, levels))) or tuple(row.get("path", "").split(">")) for row in rows
    ]
    by_steps = {each: position for position, each in enumerate(steps)}
    for row, each in zip(rows, steps, strict=True):
        row.setdefault("title", each[-1])
    exact = {row["id"]: position for position, row in enumerate(rows) if row.get("id")}
    named: dict[str, list[int]] = defaultdict(list)
    for position, row in enumerate(rows):
        path = row["parent"] + STEP + row["title"] if row.get("parent") else ""
        for name in {
            name_key(name) for name in (row.get("id"), row["title"], row.get("untranslated"), path) if name
        }:
            named[name].append(position)
    for position, row in enumerate(rows):
        parent = row.get("parent") or None
        if parent and parent not in exact:
            parent = plain_number(parent)
        if parent in exact:
            parent = exact[parent]
        elif parent is not None:
            found = [other for other in named.get(name_key(parent), ())[:3] if other != position]
            if len(found) > 1:
                raise InputError(
                    f"the parent {quoted(parent)} in {row['place']} may be the topic in "
                    f"{rows[found[0]]['place']} or in {rows[found[1]]['place']}. Name parents by id or path."
                )
            found = found or named.get(name_key(parent), [])
            parent = found[0] if found else None if parent.casefold() in _NOTHING else parent
        if parent == position:
            ancestors = (steps[position][:end] for end in reversed(range(1, len(steps[position]))))
            parent = next((by_steps[each] for each in ancestors if each in by_steps), None)
        yield _entry(position, parent, row)


def _by_marks(rows: list[Row]) -> list[Entry]:
    """With no column for the tree, bullets before some titles may show one, or else the codes."""
    parents: list[int | None] = [None] * len(rows)
    if any(BULLET.match(row["title"]) for row in rows):
        markers, titles = split_markers([row["title"] for row in rows])
        parents = nest_by_markers(parents, markers)
        rows = [row | {"title": title} for row, title in zip(rows, titles, strict=True)]
    elif coded := parents_by_code(_codes(rows)):
        log.info(
            "Each topic goes under the one whose code starts its own. An empty parent column stops that."
        )
        parents = coded
    return [
        _entry(position, parent, row)
        for position, (parent, row) in enumerate(zip(parents, rows, strict=True))
    ]


def _codes(rows: list[Row]) -> list[str]:
    """The notations, or else ids such as 1.2 and A01. Plain numbers and words extend each other by chance."""
    notations, ids = ([row.get(column, "") for row in rows] for column in ("notation", "id"))
    are_codes = any(re.search(r"\d\.\d|(?<!\d)0\d", each) for each in ids)
    return ids if are_codes and not any(notations) else notations


def _entry(position: int, parent: Hashable | None, row: Row) -> Entry:
    entry = Entry(position, parent, row["title"], row["place"], row.get("description", ""), row.get("id"))
    return _described(entry, row)


def _by_group(rows: list[Row], column: str) -> Iterable[Entry]:
    """Left of the titles, an empty cell repeats the one above, unless the title is itself a group."""
    groups, group = {name_key(row[column]) for row in rows}, ""
    for row in rows:
        title = name_key(row["title"])
        if row[column] or column == "group after" or title in groups:
            group = row[column]
        steps = [group] if title == name_key(group) else [group, row["title"]]
        row["steps"] = list(filter(None, steps)) or [""]
    return _by_steps(rows)


def _by_levels(rows: list[Row], levels: list[str]) -> Iterable[Entry]:
    """Empty cells at the left repeat the row above, as merged cells do."""
    above = [""] * len(levels)
    # Where parents have ids on rows that end in empty cells, a row that ends in N/A is another topic.
    fillers = () if any(row.get("id") and not row[levels[-1]] for row in rows) else _NO_STEP
    for row in rows:
        cells = [row[level] for level in levels]
        first = next((level for level, cell in enumerate(cells) if cell), len(cells))
        above = above[:first] + cells[first:]
        steps, title = list(filter(None, above)), row.get("title")
        steps[1:] = [step for step in steps[1:] if step.casefold() not in fillers]
        # The last level is the row's own topic, by title or by id, or else the parent of its title.
        if title and (
            first == len(cells) or name_key(steps[-1]) not in (name_key(title), name_key(row.get("id", "")))
        ):
            steps.append(title)
        elif first == len(cells):
            steps = [""]
        row["steps"] = steps
    return _by_steps(rows, retitles=True)


def _by_paths(rows: list[Row]) -> Iterable[Entry]:
    for row in rows:
        steps = row["steps"] = list(map(str.strip, (row.get("path") or row.get("title", "")).split(">")))
        if row.get("path") and row.get("title") and name_key(row["title"]) != name_key(steps[-1]):
            steps.append(row["title"])
    return _by_steps(rows)


def _by_steps(rows: list[Row], *, retitles: bool = False) -> Iterable[Entry]:
    """Each row has the `steps` of its path. With `retitles`, a topic's own row settles its title."""
    if any(step.endswith(".") for row in rows for step in row["steps"]):
        _drop_stray_stops(rows)
    paths = Paths()
    for row in rows:
        entry = paths.add(row["steps"], row["place"], row.get("description", ""), row.get("id"))
        if retitles:
            entry.title = row.get("title") or row["steps"][-1]
        _described(entry, row)
    return paths.entries.values()


def _drop_stray_stops(rows: list[Row]) -> None:
    """`Sport.` is `Sport` where one parent has both, unless each has an id of its own."""
    keys = [tuple(name_key(step).removesuffix(".") for step in row["steps"][:MOST_LEVELS]) for row in rows]
    plain: set[tuple[str, ...]] = set()
    ids: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for row, key in zip(rows, keys, strict=True):
        plain |= {key[: depth + 1] for depth in range(len(key)) if not row["steps"][depth].endswith(".")}
        ids[key] |= {row["id"]} if row.get("id") else set()
    for row, key in zip(rows, keys, strict=True):
        for depth in range(len(key)):
            if key[: depth + 1] in plain and len(ids[key[: depth + 1]]) < 2:
                row["steps"][depth] = row["steps"][depth].removesuffix(".")
