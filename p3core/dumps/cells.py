"""One cell's value, as a field needs it. Each function raises ValueError for a value that rejects its row."""

import re
from typing import Any
from urllib.parse import urlsplit

from p3core.dumps.layouts import MAIN_KEYS
from p3core.dumps.limits import MAX_FIELD_CHARS

_NULLS = {"null", "nan", "none", "n/a", "#n/a", "na", "<na>", "nat", "\\n", "-"}  # how exporters write "no value"
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "x"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), False
)
_HOME_PAGE = re.compile(r"/*(?:(?:news|us|en|home|index)(?:\.\w+)?/?)?")
_WITHHELD = ("[Removed]", "ONLY AVAILABLE IN ")  # what NewsAPI and NewsData.io send in place of a value
HYPERLINK_FORMULA = re.compile(r'=?\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


class Link(str):
    """The label of a spreadsheet's cell that links to `target`."""

    target: str


def as_text(value: Any, joiner: str = "\n") -> str | None:
    """Trimmed text with plain newlines and no NULs. A list is paragraphs, and a list within it is sentences."""
    if not isinstance(value, str):
        if isinstance(value, list):
            value = joiner.join(filter(None, (as_text(part, " ") for part in value)))
        elif isinstance(value, dict):
            key = next((key for key in MAIN_KEYS if key in value), None)
            if value and not key:
                raise ValueError("is an object, not text")
            return as_text(value.get(key))
        elif isinstance(value, bytes):
            value = value.decode()
        elif (value := as_id(value)) is None:
            return None
        value = str(value)
    if len(value) > MAX_FIELD_CHARS:
        raise ValueError(f"has {len(value):,} characters, over the limit of {MAX_FIELD_CHARS:,}")
    if "\r" in value:
        value = value.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in value:
        value = value.replace("\0", "")
    return value.strip() or None


def is_null(text: str) -> bool:
    return text.lower() in _NULLS if len(text) <= 4 else text.startswith(_WITHHELD) and len(text) < 60


def as_url(value: Any) -> Any:
    """The target of a spreadsheet hyperlink, instead of its label. Any other value is returned unchanged."""
    if isinstance(value, Link):
        return value.target
    formula = HYPERLINK_FORMULA.match(value) if isinstance(value, str) else None
    return formula[1] if formula else value


def as_id(value: Any) -> str | int | None:
    """Whole numbers stay numbers, though a spreadsheet stores them as floats."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else None if value != value else str(value)
    if value is None or type(value) is int:
        return value
    return str(value).replace("\0", "") or None


def as_flag(text: str | None) -> bool:
    try:
        return _FLAGS[text.lower()] if text else False
    except KeyError:
        raise ValueError(f"is_excerpt {str(text)[:40]!r} is not true or false") from None


def as_domain(url: str | None) -> str | None:
    """The host of a home page. A columnist's or a section's page gives none: the site's rating is not theirs."""
    if not url:
        return None
    parts = urlsplit(url if "//" in url else f"//{url}")
    if not parts.hostname or "." not in parts.hostname or not _HOME_PAGE.fullmatch(parts.path):
        return None
    return parts.hostname.removeprefix("www.")
