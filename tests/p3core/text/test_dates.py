import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from p3core.text.dates import is_ambiguous, parse_date, shows_day_first

DAY = dt.date(2017, 6, 15)


@pytest.mark.parametrize(
    "value",
    [
        *("2017-06-15", " 2017/6/15 ", "2017.06.15", "20170615", 20170615, "20170615233000", "20170615T233000Z"),
        *("2017-06-15T23:30:00-07:00", "2017-06-15 00:10:00+09:00", "Updated 2017-06-15"),
        *("6/15/17", "15/06/2017", "15.6.2017", "06-15-2017 11:30 PM", "Thu 6/15/2017", "11:30 6/15/2017"),
        *("June 15th, 2017", "15 JUNE 2017", "15-Jun-17", "15Jun2017", "Posted on Jun. 15, 2017 at 5:00 pm"),
        *("Thu, 15 Jun 2017 23:30:00 -0700", "Thu, 15 Jun 2017 23:30:00 EST"),
        *(1497528000, "1497528000.5", 1497528000000, 1497528000 * 10**9, 42901, "42901,75", 42901.75),
        *(DAY, dt.datetime(2017, 6, 15, 23, 30, tzinfo=dt.timezone(dt.timedelta(hours=-7)))),
    ],
)
def test_spellings_give_the_written_day(value):
    assert parse_date(value) == DAY


@pytest.mark.parametrize(
    "value",
    [
        *(None, "", "n/a", float("nan"), True, 0, [], "9" * 5000, "yesterday", "2017-02-30", "31/31/2017"),
        *("0001-11-30", "2950-09-30", "1970-01-01T00:00:00Z", "1900-01-01", dt.date(1, 1, 1)),
        *("2017", 2017, "2017-06", "June 2017", "June 15", "Thursday, June 2017", "6/15", "11:30:15"),
    ],
)
def test_blanks_placeholders_and_partial_dates_give_none(value):
    assert parse_date(value) is None


def test_the_order_of_day_and_month_is_never_guessed():
    assert parse_date("01/02/2024") is None
    assert parse_date("01/02/2024", day_first=True) == dt.date(2024, 2, 1)
    assert parse_date("01/02/2024", day_first=False) == dt.date(2024, 1, 2)
    assert parse_date("2024-01-02", day_first=True) == dt.date(2024, 1, 2)
    values = ["01/02/2024", "02/02/2024", "13/02/2024", "02/13/2024", "2024-02-13"]
    assert [is_ambiguous(value) for value in values] == [True, False, False, False, False]
    assert [shows_day_first(value) for value in values] == [None, None, True, False, None]


@given(st.dates(dt.date(1975, 1, 1), dt.date(2025, 1, 1)), st.sampled_from(["%F", "%d/%m/%y", "%B %d, %Y", "%d %b %Y"]))
def test_round_trip(day, pattern):
    assert parse_date(day.strftime(pattern), day_first=True) == day
