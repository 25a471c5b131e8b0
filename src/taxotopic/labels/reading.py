"""The table of labels that `--examples`, `--checked` and `evaluate labels` share."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from numbers import Integral
from typing import Any, Self

import polars as pl

from taxotopic.errors import InputError, log
from taxotopic.io import Reading
from taxotopic.io.choosing import check_length, document_columns
from taxotopic.io.columns import Columns, Header, Places, Sample, as_text, first_of, locate
from taxotopic.io.documents import joined_text
from taxotopic.io.files import name_of, naming, quoted
from taxotopic.io.small import read_columns
from taxotopic.labels.cells import NONE, Label, label_of, names_in
from taxotopic.taxonomies import Taxonomy

TOPIC_COLUMNS = ("labels", "label", "topics", "topic")
TEACHING, MEASURING = PURPOSES = ("teaching", "measuring")
_LEAST_ANSWERED = 0.9
_MOST_ERRORS = 5  # Unknown topics that one message names.


@dataclass(frozen=True)
class Labels:
    """`rows` has `row`, from 1, and `id`, `text` and `for`, any of which may be null.

    As read, `topic` lists a row's cells. Once `resolved`, each label has a row of its own, with the
    topic's position in `topic` and with `is_ruled_out`. `place` names the table in messages.
    """

    place: str
    rows: pl.DataFrame
    blank_means_none: bool = False
    files: tuple[tuple[int, str], ...] = ()  # Of several, the number of rows before each, and its name.

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Resolved tables as one, whose rows are numbered on from each one's last answer."""
        befores = [0, *accumulate(part.rows["row"][-1] for part in parts[:-1])]
        rows = [
            part.rows.with_columns(pl.col("row") + before)
            for part, before in zip(parts, befores, strict=True)
        ]
        places = [part.place for part in parts]
        return cls(" and ".join(places), pl.concat(rows), files=tuple(zip(befores, places, strict=True)))

    def row_name(self, row: int) -> str:
        before, place = max((file for file in self.files if file[0] < row), default=(0, ""))
        return f"row {row - before:,}" + f" of {place}" * (len(self.files) > 1)

    def resolved(self, taxonomy: Taxonomy) -> Self:
        known: dict[str, list[Label]] = {}
        found, blanks, errors = [], 0, []
        for index, (row, cells) in enumerate(self.rows.select("row", "topic").iter_rows()):
            for cell in cells:
                if cell not in known:
                    try:
                        known[cell] = [label_of(name, taxonomy) for name in names_in(cell, taxonomy)]
                    except InputError as error:
                        known[cell] = []
                        errors.append(f"row {row:,}: {error}")
            if len(errors) >= _MOST_ERRORS:
                break
            labels = dict.fromkeys(label for cell in cells for label in known[cell])
            blanks += not labels
            found += [(index, *label) for label in labels or [Label(NONE)] * self.blank_means_none]
        if errors:
            raise InputError(f"{self.place}, {' Also '.join(errors[:_MOST_ERRORS])}")
        if not found:
            raise InputError(f"{self.place} has no row with a topic. Fill in its column of topics.")
        if blanks and not self.blank_means_none:
            log.info(
                f"{self.place}: {blanks:,} of {len(self.rows):,} rows have no topic yet, and are not used."
            )
        indices, topics, are_ruled_out = map(pl.Series, zip(*found, strict=True))
        return replace(self, rows=self.rows[indices].with_columns(topic=topics, is_ruled_out=are_ruled_out))

    @property
    def is_drawn(self) -> bool:
        """Whether `review` chose the rows, and hardly any above the last answer was skipped."""
        rows = self.rows["row"]
        return not self.rows["for"].has_nulls() and rows.n_unique() >= _LEAST_ANSWERED * rows[-1]

    def without_teaching(self) -> Self:
        """Rows that were chosen for teaching are the hard ones, so they measure nothing."""
        is_teaching = self.rows["for"].eq_missing(TEACHING)
        if count := self.rows["row"].filter(is_teaching).n_unique():
            log.warning(
                f"{self.place}: {count:,} rows were chosen for teaching, not at random, and are left out."
            )
        return replace(self, rows=self.rows.filter(~is_teaching))


def read_labels(source: Any, role: str, reading: Reading, *, is_gold: bool = False) -> Labels:
    """A file, a table, or pairs of a text or numeric id and its topics. `reading` is that of the documents.

    In a gold standard, rows need not name their documents, and an empty topic may mean none.
    """
    place = name_of(source, role)
    if isinstance(source, list | tuple) and source and all(isinstance(row, list | tuple) for row in source):
        if any(len(pair) != 2 for pair in source):
            raise InputError(f"Each row of the {role} list must be a pair: a text, then its topic.")
        source = [
            {"id" if isinstance(first, Integral) else "text": first, "topic": topic}
            for first, topic in source
        ]
    table = read_columns(source, _columns(place, reading, is_gold), reading.encoding)
    nothing = pl.Series(dtype=pl.String).clear(len(table))
    texts = table.drop("id", "topic", "for", strict=False)
    topics = (
        table["topic"] if table["topic"].dtype == pl.List else table["topic"].reshape((-1, 1)).arr.to_list()
    )
    with naming(place):
        rows = pl.DataFrame(
            {
                "row": pl.int_range(1, len(table) + 1, eager=True),
                "id": as_text(table.get_column("id", default=nothing)),
                "text": joined_text(texts, 1).replace("", None) if texts.width else nothing,
                "for": as_text(table.get_column("for", default=nothing)).str.to_lowercase(),
                "topic": topics.fill_null([]).list.eval(pl.element().drop_nulls().str.strip_chars()),
            }
        )
        for row, purpose in rows.filter(~pl.col("for").is_in(PURPOSES)).select("row", "for").iter_rows():
            raise InputError(
                f"row {row:,} is for {quoted(purpose)}. Write teaching or measuring, or nothing."
            )
    return Labels(place, rows, is_gold and "for" not in table)


def read_answers(source: Any, role: str, reading: Reading, taxonomy: Taxonomy) -> Labels:
    """The resolved labels of `--examples` or `--checked`, which may list several files."""
    is_listed = isinstance(source, list | tuple) and all(
        isinstance(each, str | os.PathLike) for each in source
    )
    sources = dict.fromkeys(source) if is_listed and source else [source]
    return Labels.joined([read_labels(each, role, reading).resolved(taxonomy) for each in sources])


def read_checked(source: Any, reading: Reading, taxonomy: Taxonomy) -> Labels | None:
    return None if source is None else read_answers(source, "checked", reading, taxonomy)


def _columns(place: str, reading: Reading, is_gold: bool) -> Columns:
    # Gold is often typed beside the `topic` that was found, and so there that name comes last.
    topic_names = TOPIC_COLUMNS if is_gold else TOPIC_COLUMNS[::-1]
    id_names = [*filter(None, [reading.id]), "id"]
    stated, usual = (document_columns(texts, None, None, False) for texts in (reading.texts, ()))

    def pick(header: Header) -> Places:
        places = first_of(header, id=id_names, topic=topic_names) | locate(header, ["for"])
        # In a result of `classify`, the title is the topic's.
        hidden = [*places.values(), *_all_or_none(header, ["rank", "path", "title"])]
        others = ["" if column in hidden else name for column, name in enumerate(header)]
        places = (stated.pick(others) or usual.pick(others)) | places
        return places if "topic" in places and (is_gold or places.keys() - {"topic", "for"}) else {}

    def check(sample: Sample) -> None:
        if "id" not in sample.places and "text" in sample.places and not is_gold:
            check_length(sample, place)

    needs = "column named topic or label" + ", beside an id or a text" * (not is_gold)
    names = [*topic_names, *id_names, "for", "rank", "path", *stated.names, *usual.names]
    return Columns(pick, needs, names=names, on_sample=check)


def _all_or_none(header: Header, names: Sequence[str]) -> Iterable[int]:
    return found.values() if len(found := locate(header, names)) == len(names) else ()
