"""Checks and conversions of what the Python API is given."""

import datetime as dt
import math
import os
from collections.abc import Iterable, Mapping
from numbers import Real

from p3core.errors import InputError

Day = dt.date | str | None
Names = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None  # one name or path, or several
Texts = Iterable[str | None]


def names(given: Names) -> tuple[str, ...]:
    return tuple(map(str, [given] if isinstance(given, str | os.PathLike) else given or ()))


def day(name: str, value: Day) -> dt.date | None:
    if isinstance(value, dt.datetime):
        return value.date()
    try:
        return value if value is None or isinstance(value, dt.date) else dt.date.fromisoformat(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} is {value!r}, not a date such as 2024-03-01") from None


def strings(texts: Texts) -> list[str]:
    """A missing value (None, NaN, or pandas' NA or NaT) is an empty text, and a broken character is left out."""
    if isinstance(texts, str | bytes):
        raise TypeError("give a list of texts, such as [text]")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):  # iterating would give the names of its columns
        raise TypeError(f'give one column of texts, such as table["text"], not a whole {type(texts).__name__}')
    found = ["" if _is_missing(text) else text for text in texts]
    if wrong := [text for text in found if not isinstance(text, str)]:
        raise TypeError(f"a text must be a string, not {type(wrong[0]).__name__}")
    return [str(text).encode(errors="ignore").decode() for text in found]


def _is_missing(value: object) -> bool:
    is_nan = isinstance(value, Real) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")  # without importing pandas
