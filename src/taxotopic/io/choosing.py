"""Which columns hold the documents: chosen by name, checked against their first rows, and told."""

from collections.abc import Sequence

import polars as pl

from taxotopic.errors import InputError, log
from taxotopic.io.columns import Columns, Header, Places, Sample, column_key, first_of, locate
from taxotopic.io.files import quoted

BODIES = ("text", "body", "content", "contents")
_SHORT_BODIES = ("abstract", "description", "summary")
_HEADINGS = ("headline", "subject", "summary")  # Beside a text, one of these stands in for `title`.
TEXT_NAMES = ("title", *BODIES, *_SHORT_BODIES)

# A JSON value, a tag, or a piece of ASCII with a digit or a sign, such as an address, a hash or a date.
_NOT_WORDS = r"""(?s)^\s*\[?\s*[{\[]\s*["'].*|<[^<>]*>|[!-~]*[0-9/@_=][!-~]*"""
_PROSE_BYTES = 20  # The least mean length of a column of text. Bytes weigh a Chinese character as three.
_MUCH_LONGER = 2


def document_columns(texts: Sequence[str], id: str | None, date: str | None, dates: bool) -> Columns:
    """The columns that are stated, and those with the usual names for the rest."""
    stated = {f"text {number}": name for number, name in enumerate(texts)}
    stated |= {"id": id} if id else {}
    stated |= {"date": date} if date and dates else {}
    usual = [name for name in ("id", "date")[: 1 + dates] if name not in stated]

    def pick(header: Header) -> Places:
        found = locate(header, stated.values(), stated=True)
        places = {} if texts else _title_and_text(header, taken=list(found.values()))
        if not (texts or places) or not set(stated.values()) <= set(found):
            return {}
        return places | locate(header, usual) | {key: found[name] for key, name in stated.items()}

    needs = [repr(name) for name in stated.values()] + ["text"] * (not texts)
    remedy = "Name the column of text with --text." if not stated else "Check --text, --id and --date."
    what = f"column named {needs[0]}" if len(needs) == 1 else f"header with all of {', '.join(needs)}"
    names = [*stated.values(), *usual, *(() if texts else (*TEXT_NAMES, *_HEADINGS))]
    return Columns(pick, what, remedy, ["text", *(key for key in stated if key != "date")], names)


def _title_and_text(header: Header, taken: list[int]) -> Places:
    places = first_of(header, title=["title"], text=BODIES + _SHORT_BODIES)
    if list(places) == ["text"]:
        others = ["" if place in (places["text"], *taken) else name for place, name in enumerate(header)]
        return first_of(others, title=_HEADINGS) | places
    return places


def report_choice(sample: Sample, source: str, *, dates: bool, said: set[str]) -> None:
    """Say which columns are read, unless that is in `said`. Refuse a choice that is probably wrong."""
    name = {role: quoted(sample.header[place].strip()) for role, place in sample.places.items()}
    texts = [role for role in name if role not in ("id", "date")]
    parts = [f"text from {' and '.join(name[role] for role in texts)}"]
    parts += [f"id from {name['id']}" if "id" in name else "rows numbered as ids"]
    parts += [f"date from {name['date']}" if "date" in name else "no date"] * dates
    note = ", ".join(parts) + "."
    if (key := f"{source}: {note}") in said:
        return
    said.add(key)
    if "text 0" not in name and (unread := check_length(sample, source)):
        note += f" Other text, which --text can add: {_listed(unread)}."
    if note not in said:  # A folder may hold a thousand files that are all alike.
        said.add(note)
        log.info(f"{source}: {note}", extra={"routine": True})
    if texts == ["title"]:
        log.warning("%s has no text column, so only its titles are read. --text names others.", source)


def check_length(sample: Sample, source: str) -> list[str]:
    """The columns of text that are not read, longest first."""
    header, places = sample.header, sample.places
    others = [place for place in range(len(header)) if place not in places.values()]
    sizes = {place: size for place in others if (size := _words_size(sample.cells(place), _PROSE_BYTES))}
    if not sizes:
        return []
    chosen = [places[role] for role in ("title", "text") if role in places]
    read, main = sum(_words_size(sample.cells(place)) for place in chosen), column_key(header[chosen[-1]])

    def is_rival(place: int) -> bool:
        better_named = main not in BODIES and column_key(header[place]).endswith(BODIES)
        return sizes[place] > read * (1 if better_named else _MUCH_LONGER)

    unread = sorted(sizes, key=lambda place: -sizes[place])
    if rivals := [header[place] for place in unread if is_rival(place)]:
        current, rival = quoted(header[chosen[-1]]), quoted(rivals[0])
        message = (
            f"{current} is the text by its name, but there is more text in {_listed(rivals)}. "
            f"Choose with --text {rival} or --text {current}, or give both."
        )
        if main != "text":  # That name is as good as the option.
            raise InputError(message)
        log.warning(f"{source}: {message}")
    return [header[place] for place in unread]


def _words_size(cells: list[str], least_mean: int = 0) -> int:
    """The bytes of words in the cells, or 0 if their mean is lower. A notice in every row counts once."""
    if not any(len(cell) * (1 if cell.isascii() else 3) >= least_mean for cell in cells):
        return 0
    words = pl.Series(cells, dtype=pl.String).str.replace_all(_NOT_WORDS, "")
    distinct = {" ".join(cell.split()) for cell in words} - {""}
    size = sum(len(cell.encode()) for cell in distinct)
    return size if size >= least_mean * len(distinct) else 0


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:5]))
