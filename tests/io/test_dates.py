import re
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxotopic import InputError
from taxotopic.io import Reading, files, read_documents
from taxotopic.io.limits import LIMITS


def dates(values, date_format=None):
    table = pl.DataFrame({"text": ["x"] * len(values), "Date": values})
    return pl.concat(read_documents(table, Reading(date_format=date_format), dates=True))["date"].to_list()


def test_the_usual_spellings_of_a_day():
    spellings = [
        "2020-03-04",
        " 2020/3/4 ",
        "2020.03.04",
        "2020年3月4日",
        "20200304",
        "4 March 2020",
        "04-Mar-20",
    ]
    spellings += [
        "March 4, 2020",
        "Mar 4th 2020",
        "Wednesday, 4 Mar 2020",
        "04-MAR-2020",
        "43894",
        "1583280000",
    ]
    assert dates(spellings) == [datetime(2020, 3, 4)] * len(spellings)
    assert (
        dates([date(2020, 3, 4)]) == dates([20200304]) == dates([1583280000000.0]) == [datetime(2020, 3, 4)]
    )


def test_zones_become_utc():
    spellings = ["2020-03-04T23:30:00Z", "2020-03-05 01:30+02:00", "Wed, 04 Mar 2020 18:30:00 -0500"]
    spellings += ["Wed, 04 Mar 2020 23:30:00 GMT", "Wed Mar 04 23:30:00 +0000 2020", "4 Mar 2020 6:30 pm EST"]
    spellings += ["Thu Mar 05 2020 00:30:00 GMT+0100 (Central European Time)", "2020-03-04 11:30 PM"]
    assert dates(spellings) == [datetime(2020, 3, 4, 23, 30)] * len(spellings)
    zoned = pl.Series([datetime(2020, 3, 5, 8, 30)]).dt.replace_time_zone("Asia/Tokyo")
    assert dates(zoned) == [datetime(2020, 3, 4, 23, 30)]
    assert dates([datetime(2020, 1, 1, tzinfo=timezone(timedelta(hours=1)))]) == [datetime(2019, 12, 31, 23)]


def test_the_order_is_settled_once_for_the_column():
    assert dates(["03/04/2020", "25/04/2020"])[0] == datetime(2020, 4, 3)
    assert dates(["03/04/20", "04/25/20"])[0] == datetime(2020, 3, 4)
    with pytest.raises(InputError, match=r"'03/04/2020' may have.*--date-format"):
        dates(["03/04/2020", "05/05/2020"])
    with pytest.raises(InputError, match="has the day first, but"):
        dates(["25/04/2020", "04/25/2020"])
    found = dates(["03/04/2020", "03/04/20", "3.4.2020 10:00"], "%d/%m/%Y")
    assert {time.date() for time in found} == {date(2020, 4, 3)}


def test_each_file_settles_its_own_order_and_one_without_dates_gets_nulls(tmp_path):
    for name, content in {
        "a": "text\nx",
        "b": "text,date\nx,25/04/2020",
        "c": "text,date\nx,04/26/2020",
    }.items():
        (tmp_path / f"{name}.csv").write_text(content)
    found = pl.concat(read_documents(tmp_path, dates=True))["date"].to_list()
    assert found == [None, datetime(2020, 4, 25), datetime(2020, 4, 26)]
    (tmp_path / "c.csv").write_text("text,date\nx,05/02/2020")
    with pytest.raises(InputError, match=r"c\.csv: dates such as '05/02/2020' may have"):
        list(read_documents(tmp_path, dates=True))


def test_a_few_odd_dates_are_counted_and_many_refused(caplog):
    assert dates(["2020-03-04", None, "unknown", "2020-02-30", "4 March"])[1:] == [None] * 4
    assert "4 of 5 rows have no date. 2 could not be read, such as '2020-02-30' in row 4" in caplog.text
    with pytest.raises(InputError, match=r"5 of 6 dates cannot be read.*--date-format"):
        dates(["2020-03-04", *["week 9"] * 5])
    assert next(read_documents({"text": ["x"], "date": ["week 9"]})).columns == ["id", "text"]


def test_month_names_of_another_language_are_named_as_the_cause():
    with pytest.raises(InputError, match=r"'4 mars 2020' in row 1.*only in English.*2020-03-04"):
        dates(["4 mars 2020"])


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2025, 1, 1)), max_size=5),
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%Y", "%a, %d %b %Y", "%B %d, %Y"]
    ),
    st.sampled_from([" %H:%M", " %H:%M:00", " %I:%M %p", " %H:%M:00 +0000", ", %I:%M:00 %p"]),
)
def test_what_strftime_writes_is_read_back(times, day, clock):
    times = [time.replace(second=0, microsecond=0) for time in [*times, datetime(2020, 1, 31)]]
    assert dates([time.strftime(day + clock) for time in times]) == times


def test_a_later_batch_settles_the_order_and_no_note_is_repeated(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(files, "LIMITS", replace(LIMITS, block_bytes=40))
    (tmp_path / "a.csv").write_text("Export\ntext,date\n" + "x,03/04/2020\n" * 5 + "x,25/04/2020\n")
    with caplog.at_level("INFO", "taxotopic"):
        assert pl.concat(read_documents(tmp_path, dates=True))["date"][0] == datetime(2020, 4, 3)
    assert caplog.text.count("the header is on line 2") == 1
    (tmp_path / "a.csv").write_text("text,date\n" + "x,24/06/01\n" * 9 + "x,24/06/02\n")
    with pytest.raises(InputError, match="year first or last"):
        list(read_documents(tmp_path, dates=True))


def test_an_offset_after_a_name_keeps_its_sign():
    clocks = [
        "9:30:00 PM GMT-3",
        "9:30 pm UTC-03:00",
        "21:30:00.000 GMT-3",
        "21:30 BRT-0300",
        "9:30 PM GMT−3",
    ]
    clocks += ["9:30 PM (GMT-3)", "7:30 PM (EST)"]
    assert dates([f"2024/06/01 {clock}" for clock in clocks]) == [datetime(2024, 6, 2, 0, 30)] * len(clocks)
    assert dates(["June 2, 2024 6:00 AM GMT+5:30"]) == [datetime(2024, 6, 2, 0, 30)]


@pytest.mark.parametrize("values", [["23.09.01", "23.09.17", "23.10.05"], ["21/12/30", "22/01/02 10:00"]])
def test_a_last_field_that_varies_more_than_the_first_may_be_the_day(values):
    with pytest.raises(InputError, match=r"year first or last.*--date-format %y.%m.%d"):
        dates(values)
    found = dates(values, "%y/%m/%d")
    assert [f"{time:%y%m%d}" for time in found] == [re.sub(r"\D", "", value)[:6] for value in values]


def test_days_that_vary_more_than_the_year_are_not_in_doubt():
    assert dates(["23/09/21", "24/09/21", "02/01/22"])[2] == datetime(2022, 1, 2)


def test_a_year_of_two_digits_is_not_in_the_future():
    year = date.today().year + 2
    short = f"{year % 100:02}"
    spellings = [
        f"19 May {short}",
        f"19-May-{short}",
        f"May 19, {short}",
        f"19/05/{short}",
        f"19.5.{short} 0:00",
    ]
    assert dates(spellings) == [datetime(year - 100, 5, 19)] * len(spellings)
    assert dates([f"{short}0519"], "%y%m%d") == [datetime(year - 100, 5, 19)]
    assert dates([f"19th May {year}", "19 May 21"]) == [datetime(year, 5, 19), datetime(2021, 5, 19)]


def test_zones_are_read_by_name_and_an_ambiguous_one_is_named(caplog):
    spellings = ["2024-06-01 20:00 HKT", "2024-06-01 14:00 SAST", "1 June 2024 21:30 ACST"]
    assert dates(spellings) == [datetime(2024, 6, 1, 12)] * 3
    assert dates([*spellings, "2024-13-45", "2024-06-01 10:00 AST"])[-1] is None
    assert "The time zone AST is ambiguous" in caplog.text
    with pytest.raises(InputError, match="The time zone IST is ambiguous"):
        dates(["2024-06-01 9:00 PM (IST)"])


def test_an_offset_goes_before_the_zone_that_java_adds():
    assert dates(["2025-03-14T23:15:02+01:00[Europe/Paris]"]) == [datetime(2025, 3, 14, 22, 15, 2)]
