"""What a table's first rows say about it, where the names of its columns leave a doubt."""

from collections.abc import Mapping
from contextlib import suppress

from p3core.corpus.ratings import parse_rating
from p3core.dumps.cells import as_domain, as_text
from p3core.dumps.columns import fold
from p3core.dumps.layouts import ABOUT_OUTLETS, USUAL_NAMES
from p3core.dumps.table import Row, columns_of

_RATING_NAMES = set(map(fold, USUAL_NAMES["rating"].split()))
_SIDE_NAMES = {fold(name) for field in ("authors", "topic", "outlet") for name in USUAL_NAMES[field].split()}
_ABOUT_OUTLETS = set(map(fold, ABOUT_OUTLETS.split()))
_ABOUT_ARTICLES = set(map(fold, USUAL_NAMES["date"].split()))
_PROSE_WORDS = 6


def misleading_columns(sample: list[Row]) -> set[str]:
    """Columns that have a field's name and hold something else, such as a score beside a rating in words.

    A column named "label" may label anything, so it is the rating only if it spells one.
    """
    columns = columns_of(sample)
    ratings = {column for column in columns if fold(column) in _RATING_NAMES}
    in_words = {column for column in ratings if any(map(_spells_rating, _values(sample, column)))}
    objects = {column for column in columns if fold(column) in _SIDE_NAMES and not _is_text(sample, column)}
    return objects | {column for column in ratings - in_words if in_words or fold(column) == "label"}


def lists_outlets(sample: list[Row], bound: Mapping[str, str]) -> bool:
    """Whether the rows rate outlets. They could also be articles whose text is in a column of an unusual name."""
    others = set(columns_of(sample)) - set(bound.values())
    unknown = {column for column in others if fold(column) not in _ABOUT_OUTLETS}
    is_described = "description" in map(fold, others)
    if "outlet" not in bound or is_described:
        addresses = _values(sample, bound.get("domain", ""))
        if sum(map(_is_home_page, addresses)) < len(addresses) / 2:
            return False
    if not unknown and not is_described:
        return True
    if is_described and not _ABOUT_ARTICLES.isdisjoint(map(fold, others)):
        return False
    outlets = _values(sample, bound.get("outlet") or bound["domain"])
    has_each_once = len(outlets) > 1 and len(set(outlets)) >= 0.9 * len(outlets)
    return has_each_once and not any(_is_prose(_values(sample, column)) for column in unknown)


def _values(sample: list[Row], column: str) -> list[str]:
    return [str(value) for row in sample if (value := row.cells.get(column))]


def _spells_rating(value: str) -> bool:
    with suppress(ValueError):
        return bool(parse_rating(value))
    return False


def _is_home_page(value: str) -> bool:
    with suppress(ValueError):
        return bool(as_domain(value))
    return False


def _is_text(sample: list[Row], column: str) -> bool:
    try:
        as_text([cell for row in sample if isinstance(cell := row.cells.get(column), list | dict)])
    except ValueError:
        return False
    return True


def _is_prose(values: list[str]) -> bool:
    return sum(len(value.split(None, _PROSE_WORDS)) >= _PROSE_WORDS for value in values) > len(values) / 2
