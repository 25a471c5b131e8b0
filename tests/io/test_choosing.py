"""Which rows, columns and fields are taken for the documents."""

import json
import zipfile
from dataclasses import replace

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from taxotopic import InputError
from taxotopic.io import Reading, read_documents, read_table, sources
from taxotopic.io.limits import LIMITS

LONG = ["The kettle boils quickly and its handle stays cool", "After a week the lid broke and water ran out"]
ITEMS = [{"id": "a", "content": LONG[0]}, {"id": "b", "content": LONG[1]}]


def texts(source, **options):
    return pl.concat(read_documents(source, Reading(**options)))["text"].to_list()


def every_form(table, folder):
    for suffix in ("json", "ndjson", "parquet"):
        getattr(table, f"write_{suffix}")(folder / f"a.{suffix}")
        yield folder / f"a.{suffix}"
    yield from (table, table.lazy(), table.to_pandas(), table.to_dicts())
    if pl.Struct not in table.dtypes:
        table.write_csv(folder / "a.csv")
        table.write_excel(folder / "a.xlsx")
        yield from (folder / "a.csv", folder / "a.xlsx", table.to_dict())


def test_a_much_longer_column_than_the_named_one_is_a_candidate(tmp_path):
    for source in every_form(pl.DataFrame({"description": ["Good", "Poor"], "opinion": LONG}), tmp_path):
        with pytest.raises(InputError, match=r"more text in 'opinion'.*--text 'description'"):
            texts(source)
        assert texts(source, text="description") == ["Good", "Poor"]


@pytest.mark.parametrize(
    "table",
    [
        {"title": ["A fine kettle for the price", "Not what I had hoped for"], "post_body": LONG},
        {"summary": ["很好", "不好"], "评论": ["这个水壶烧水很快，用了3年也没坏", "盖子一个星期就坏了"]},
    ],
)
def test_other_signs_of_the_wrong_column(table):
    with pytest.raises(InputError, match="more text in"):
        texts(table)


def test_addresses_json_and_a_repeated_notice_are_no_candidates():
    bodies = [f"Kettle {letter} is fine" for letter in "abcdefgh"]
    others = {
        "link": [f"https://example.org/{'kitchen/' * 9}{number}" for number in range(8)],
        "raw": [json.dumps({"about": body * 9}) for body in bodies],
        "notice": [LONG[0]] * 8,
    }
    assert texts({"body": bodies, **others}) == bodies


def test_an_unused_column_may_hold_anything():
    far = pl.Series([2**62]).cast(pl.Datetime("ms"))
    assert (
        texts(pl.DataFrame({"text": ["lid"], "expires": far})) == texts({"text": ["lid"], "n": 3}) == ["lid"]
    )


def test_a_column_named_text_is_read_with_a_warning(caplog):
    assert texts({"text": ["Good", "Poor"], "opinion": LONG}) == ["Good", "Poor"]
    assert "more text in 'opinion'" in caplog.text


@pytest.mark.parametrize("heading", ["Subject", "SUMMARY", "headline"])
def test_a_heading_is_the_title(tmp_path, heading):
    (tmp_path / "export").write_text(f"{heading},Description\nLid broke,as above\n")
    assert texts(tmp_path / "export") == ["Lid broke\n\nas above"]
    assert texts({heading: ["x"], "title": ["Lid"], "text": ["broke"]}) == ["Lid\n\nbroke"]


def test_the_columns_are_told_once(tmp_path, caplog):
    for name in "ab":
        row = {"Key": name, "Title": "Lid", "Body": LONG[0], "Reply": LONG[1], "Date": "2024-05-06"}
        pl.DataFrame([row]).write_csv(tmp_path / f"{name}.csv")
    with caplog.at_level("INFO", "taxotopic"):
        list(read_documents(tmp_path, Reading(id="key"), dates=True))
        read_table(tmp_path / "a.csv", required=["key", "reply"])
    assert [message.partition(": ")[2] for message in caplog.messages] == [
        "text from 'Title' and 'Body', id from 'Key', date from 'Date'. "
        "Other text, which --text can add: 'Reply'.",
        "read the columns 'Key', 'Reply'.",
    ]


@pytest.mark.parametrize(
    "content",
    [
        {"title": "Shop", "description": "Reviews", "owners": [{"name": "N"}], "entries": ITEMS},
        {"title": "Shop", "links": [{"title": "Next page"}], "entries": ITEMS},
        {"header": {"status": 0}, "response": {"found": 2, "docs": ITEMS}},
        {"content": ITEMS, "sort": [{"by": "id"}]},
        {"content": LONG, "extras": [{"stars": 5}, {"stars": 1}]},
        {"content": dict(enumerate(LONG)), "names": {"0": [{"text": "kettle"}]}},
    ],
)
def test_the_records_inside_an_object_are_the_documents(tmp_path, content):
    (tmp_path / "a.json").write_text(json.dumps(content))
    assert texts(tmp_path / "a.json") == LONG


def test_an_envelope_is_not_read_in_place_of_records_with_unknown_names(tmp_path):
    posts = [{"message": text} for text in LONG]
    (tmp_path / "a.json").write_text(json.dumps({"title": "Shop", "tags": [{"name": "N"}], "posts": posts}))
    with pytest.raises(InputError, match="the columns are 'message'"):
        texts(tmp_path / "a.json")
    (tmp_path / "a.json").write_text(json.dumps({"body": LONG[0], "tags": [{"name": "N"}], "by": [{"n": 1}]}))
    assert texts(tmp_path / "a.json") == LONG[:1]


def test_a_field_inside_another_is_named_by_its_path(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "LIMITS", replace(LIMITS, batch_bytes=100))
    table = pl.DataFrame([{"post": {"key": len(text), "Said": {"raw": text}}} for text in LONG])
    for source in every_form(table, tmp_path):
        found = pl.concat(read_documents(source, Reading(text="post.said.raw", id="post.key")))
        assert found.rows() == [(str(len(text)), text) for text in LONG]
    assert texts([{"turns": [{"say": "a"}, {"say": "b"}]}], text="turns.say") == ["a\nb"]


def test_fields_that_are_not_wanted_are_not_parsed(tmp_path, monkeypatch):
    widths, read = [], pl.read_ndjson

    def watched(*arguments, **options):
        frame = read(*arguments, **options)
        widths.append(frame.width)
        return frame

    monkeypatch.setattr(pl, "read_ndjson", watched)
    lines = [json.dumps({"text": "lid", f"seen by {number}": 1}) for number in range(300)]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert texts(tmp_path / "a.jsonl") == ["lid"] * 300 and max(widths) == 1
    for last, text in (({"text": "lid", "Title": "Late"}, "Late\n\nlid"), ({"text": ["a", "b"]}, "a\nb")):
        (tmp_path / "a.jsonl").write_text("\n".join([*lines, json.dumps(last)]))
        assert texts(tmp_path / "a.jsonl")[-1] == text


def survey(folder, *top):
    rows = [
        ("Number", "EndDate", "Q7"),
        *top,
        ("1", "5/21/2024 9:00 AM", LONG[0]),
        ("2", "5/22/2024", LONG[1]),
    ]
    table = pl.DataFrame(rows, orient="row")
    table.write_csv(folder / "a.csv", include_header=False)
    table.write_excel(folder / "a.xlsx", include_header=False)
    return folder / "a.csv", folder / "a.xlsx", pd.read_csv(folder / "a.csv")


@pytest.mark.parametrize(
    "top",
    [
        [("", "", "Please specify")],
        [("Laufende Nummer", "Ende", "Was halten Sie von dem Wasserkocher?")],
        [("Your number", "End Date", "How was it?"), ('{"ImportId":"n"}', '{"ImportId":"e"}', '{"Id":"Q7"}')],
    ],
)
def test_further_header_rows_are_no_documents(tmp_path, caplog, top):
    for source in survey(tmp_path, *top):
        assert texts(source, text="Q7") == LONG
    assert "the header goes on" in caplog.text


@pytest.mark.parametrize(
    "first", [("0", "", "Fine"), ("n/a", "unknown", "Fine"), ("", "", "It is a fine kettle")]
)
def test_a_first_row_with_missing_values_is_a_document(tmp_path, first):
    assert texts(survey(tmp_path, first)[0], text="Q7") == [first[2], *LONG]


def test_a_stray_cell_far_away_is_refused_but_a_coloured_one_is_not(tmp_path):
    for name, value in (("stray.xlsx", "x"), ("coloured.xlsx", None)):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            book.add_worksheet().write_column(0, 0, ["text", "lid"])
            book.add_worksheet().write(9_999, 3_999, value, book.add_format({"bg_color": "red"}))
    assert texts(tmp_path / "coloured.xlsx") == ["lid"]
    with pytest.raises(InputError, match="row 10,000 and column 4,000"):
        texts(tmp_path / "stray.xlsx")


def test_a_stray_cell_is_refused_also_before_the_other_rows(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr(
            "xl/worksheets/sheet1.xml",
            '<row r="100000"><c r="ALL100000"><v>1</v></c></row><row r="1"><c r="A1"><v>1</v></c></row>',
        )
    with pytest.raises(InputError, match="row 100,000 and column 1,000"):
        texts(tmp_path / "a.xlsx")


def test_a_stray_cell_in_an_ods_file_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            '<table:table><table:table-row table:number-rows-repeated="99999"/><table:table-row>'
            '<table:table-cell table:number-columns-repeated="999"/>'
            '<table:table-cell office:value-type="float"/></table:table-row></table:table>',
        )
    with pytest.raises(InputError, match="row 100,000 and column 1,000"):
        texts(tmp_path / "a.ods")


@pytest.mark.parametrize("cells", [["lid " * 5000] * 9, [f"{number} {'lid ' * 5000}" for number in range(9)]])
def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, cells):
    monkeypatch.setattr("taxotopic.io.extents.LIMITS", replace(LIMITS, whole_file_bytes=100_000))
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", *cells])
    with pytest.raises(InputError, match="unpacked, it is larger"):
        texts(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"title": "Kettles", "description": "News of kettles", "items": []}, []),
        ({"title": "Kettles", "authors": [{"name": "A"}], "data": {"entries": []}}, []),
        ({"description": LONG[0], "tags": []}, LONG[:1]),
        ({"content": "News of kettles", "items": ITEMS}, LONG),
        ({"body": LONG[0], "items": []}, LONG[:1]),
        ({"body": LONG[0], "comments": [{"body": "Thanks"}]}, LONG[:1]),
    ],
)
def test_an_empty_feed_has_no_documents_and_a_post_is_one(tmp_path, content, expected):
    (tmp_path / "a.json").write_text(json.dumps(content))
    assert [text for batch in read_documents(tmp_path / "a.json") for text in batch["text"]] == expected


@pytest.mark.parametrize("row", ["Start date,What did you think?", "---,:---"])
def test_a_row_of_questions_or_dashes_belongs_to_the_header(tmp_path, row):
    (tmp_path / "a.csv").write_text(f"date,text\n{row}\n2024-01-02,{LONG[0]}\n2024-01-03,{LONG[1]}\n")
    assert texts(tmp_path / "a.csv") == LONG


def test_a_question_with_no_date_is_a_document(tmp_path):
    (tmp_path / "a.csv").write_text(f"date,text\nunknown,Why?\n2024-01-02,{LONG[0]}\n")
    assert texts(tmp_path / "a.csv") == ["Why?", LONG[0]]


@pytest.mark.parametrize("name", ["feed.xml", "feed", "mail.mbox"])
def test_markup_is_not_read_as_lines(tmp_path, name):
    (tmp_path / name).write_text(f'<?xml version="1.0"?>\n<rss>\n{LONG[0]}\n</rss>')
    with pytest.raises(InputError, match="not read"):
        texts(tmp_path / name)


def test_colour_codes_do_not_run_into_words():
    coloured = ["\x1b[1;32mKettle\x1b[0m lid"]
    assert texts(coloured) == texts({"text": coloured}) == ["Kettle lid"]
