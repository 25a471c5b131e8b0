from datetime import date, datetime, timedelta, timezone

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxotopic import InputError
from taxotopic.tables import Reading, read_documents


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


def test_a_later_file_settles_the_order_and_one_without_dates_gets_nulls(tmp_path):
    for name, content in {
        "a": "text\nx",
        "b": "text,date\nx,03/04/2020",
        "c": "text,date\nx,04/25/2020",
    }.items():
        (tmp_path / f"{name}.csv").write_text(content)
    found = pl.concat(read_documents(tmp_path, dates=True))["date"].to_list()
    assert found == [None, datetime(2020, 3, 4), datetime(2020, 4, 25)]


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
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)), max_size=5),
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%Y", "%a, %d %b %Y", "%B %d, %Y"]
    ),
    st.sampled_from([" %H:%M", " %H:%M:00", " %I:%M %p", " %H:%M:00 +0000", ", %I:%M:00 %p"]),
)
def test_what_strftime_writes_is_read_back(times, day, clock):
    times = [time.replace(second=0, microsecond=0) for time in [*times, datetime(2020, 1, 31)]]
    assert dates([time.strftime(day + clock) for time in times]) == times


def test_a_file_with_another_separator_does_not_settle_the_order(tmp_path):
    def read(*spellings):
        paths = [tmp_path / f"{number}.csv" for number in range(len(spellings))]
        for path, spelling in zip(paths, spellings, strict=True):
            path.write_text(f"text,date\nx,{spelling}\n")
        return pl.concat(read_documents(paths, dates=True))["date"].dt.month().to_list()

    with pytest.raises(InputError, match=r"1\.csv: dates such as '05/02/2011' may have"):
        read("25.04.2011", "05/02/2011")
    assert read("25.04.2011", "05/02/2011", "05.02.2011", "06/30/2011") == [4, 5, 2, 6]
    with pytest.raises(InputError, match="has the day first, but"):
        read("25/04/2011", "05/02/2011", "06/30/2011")


def test_looking_ahead_for_the_order_repeats_no_note(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("Export\ntext,date\nx,03/04/2020\n")
    (tmp_path / "b.csv").write_text("text,date\nx,25/04/2020\n")
    with caplog.at_level("INFO", "taxotopic"):
        list(read_documents(tmp_path, dates=True))
    assert caplog.text.count("the header is on line 2") == 1
