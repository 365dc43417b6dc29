"""Dates as sources spell them. A part that the source leaves out is never filled in."""

import datetime as dt
import re
from functools import lru_cache

_MAX_LENGTH = 80
_FIRST_YEAR = 1800
_EXCEL_EPOCH = dt.date(1899, 12, 30)
_UNIX_EPOCH = dt.date(1970, 1, 1)
_PLACEHOLDERS = {_EXCEL_EPOCH, dt.date(1899, 12, 31), dt.date(1900, 1, 1), _UNIX_EPOCH}

_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})[-/. ] ?(\d\d?)[-/. ] ?(\d\d?)(?![\d:])")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)(?![\d:])")
_COMPACT = re.compile(r"((?:1[89]|20)\d\d)(\d\d)(\d\d)(?:T\d{4,6}.*|\d{6}|\.0)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_MONTH = re.compile(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|\d[a-z]{3}\d", re.IGNORECASE)


def parse_date(value: object, day_first: bool | None = None) -> dt.date | None:
    """The day that `value` names, as written, whatever its time zone.

    None for a blank, a placeholder (year 1, 1970-01-01, after next year), a partial date, anything that is not a
    date, and a date such as 01/02/2024 while `day_first` is None. `day_first` matters for such dates alone.
    """
    if isinstance(value, dt.date):
        return _plausible(value.date() if isinstance(value, dt.datetime) else value)
    if isinstance(value, (str, int, float)):
        text = str(value).strip()
        return _parse(text, day_first) if len(text) <= _MAX_LENGTH else None
    return None


def is_ambiguous(value: object) -> bool:
    """Whether `value` is one day when read day first and another when read month first."""
    return parse_date(value, True) != parse_date(value, False)


def shows_day_first(value: object) -> bool | None:
    """True for a date like 15/6/17, False for 6/15/17, None for one that says nothing of the order."""
    parts = _year_last(value.strip()) if isinstance(value, str) and len(value) <= _MAX_LENGTH else None
    if parts is None or parse_date(value) is None or max(parts[:2]) <= 12:
        return None
    return parts[0] > 12


@lru_cache(maxsize=16384)
def _parse(text: str, day_first: bool | None) -> dt.date | None:
    try:
        if match := _COMPACT.fullmatch(text) or _YEAR_FIRST.match(text):
            return _plausible(dt.date(*map(int, match.groups())))
        if _NUMBER.fullmatch(text):
            return _plausible(_from_number(float(text.replace(",", "."))))
        if _MONTH.search(text):
            return _plausible(_from_words(text))
        if match := _YEAR_FIRST.search(text):
            return _plausible(dt.date(*map(int, match.groups())))
        if parts := _year_last(text):
            first, second, year = parts
            if first == second or max(first, second) > 12:
                day_first = first > 12
            if day_first is not None:
                return _plausible(dt.date(year, second, first) if day_first else dt.date(year, first, second))
    except (ValueError, OverflowError):
        pass
    return None


@lru_cache(maxsize=16384)
def _year_last(text: str) -> tuple[int, int, int] | None:
    match = None if _YEAR_FIRST.search(text) or _MONTH.search(text) else _YEAR_LAST.search(text)
    if match is None:
        return None
    first, second, year = map(int, match.groups())
    if len(match[3]) == 2:
        year += 2000 if year < 69 else 1900  # the POSIX rule
    return first, second, year


def _from_number(number: float) -> dt.date | None:
    if 10_000 <= number < 100_000:  # days, as Excel counts them; a smaller number may be a bare year
        return _EXCEL_EPOCH + dt.timedelta(days=int(number))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return _UNIX_EPOCH + dt.timedelta(days=number / per_second // 86_400)
    return None


def _from_words(text: str) -> dt.date | None:
    from dateutil import parser

    # dateutil fills missing parts from its default, so a date is whole only if two defaults give the same day.
    one, other = (
        parser.parse(text, default=default, fuzzy=True, ignoretz=True).date()
        for default in (dt.datetime(2000, 1, 1), dt.datetime(2004, 3, 15))
    )
    return one if one == other else None


def _plausible(day: dt.date | None) -> dt.date | None:
    if day is None or day in _PLACEHOLDERS or not _FIRST_YEAR <= day.year <= dt.date.today().year + 1:
        return None
    return day
