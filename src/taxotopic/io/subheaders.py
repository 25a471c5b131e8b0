"""Rows below the header that go on describing the columns, as survey tools write them."""

import re

from taxotopic.io.columns import Header, Sample, column_key

_MOST_ROWS = 3
_FIGURE = re.compile(r"\W*\d[\d\W]*(?:[A-Za-z]{1,3}\b[\d\W]*|T[\d\W]+Z?){0,3}")  # A number or a date.
_NO_VALUE = re.compile(r"\W*(?:n/?a|nan|none|null|unknown|undated|no date|missing|tbd)?\W*", re.IGNORECASE)
_LABEL_WORDS = 3


def count_subheaders(sample: Sample) -> int:
    """How many of the first rows are no documents. They show in the columns of numbers and dates."""
    width = len(sample.header)
    if not sample.is_grid or width < 2:
        return 0
    columns = [[cell.strip()[:200] for cell in sample.cells(place, 20)] for place in range(width)]
    rows = list(zip(*columns, strict=True))
    texts = [place for role, place in sample.places.items() if role not in ("id", "date")]
    for count in range(min(_MOST_ROWS, len(rows) - 1), 0, -1):
        figures = [
            place
            for place, column in enumerate(columns)
            if place not in texts
            and all(len(cell) < 40 and _FIGURE.fullmatch(cell) for cell in column[count:])
        ]
        if not _is_marked(rows[count]) and all(
            _is_marked(row) or _is_subheader(row, sample.header, figures, texts) for row in rows[:count]
        ):
            return count
    return 0


def _is_marked(row: Header) -> bool:
    """Qualtrics gives each column's settings as JSON, and SurveyMonkey each question's kind.

    Markdown rules off its header with dashes.
    """
    is_markup = any(row) and all(re.match(r'\{"|:?---+:?$|$', cell) for cell in row)
    return is_markup or "Open-Ended Response" in row


def _is_subheader(row: Header, header: Header, figures: list[int], texts: list[int]) -> bool:
    above = [row[place] for place in figures]
    if any(re.search(r"\d", cell) for cell in above):
        return False
    if not any(above):  # Labels for the answers only. One empty cell would be just a missing value.
        is_short = all(len(row[place].split()) <= _LABEL_WORDS for place in texts)
        return len(above) > 1 and not row[0] and is_short
    restated = any(row[place] and column_key(row[place]) == column_key(header[place]) for place in figures)
    is_question = any(cell.endswith("?") for cell in row)
    return restated or ((is_question or len(set(above)) > 1) and not any(map(_NO_VALUE.fullmatch, above)))
