"""Finds the rows in one JSON value: a news API's reply, a pandas frame, or an object that is a row itself."""

from typing import Any

from p3core.dumps.columns import Matcher, fold
from p3core.dumps.limits import MAX_NESTING
from p3core.dumps.nesting import flattened
from p3core.dumps.table import Row

_WRAPPERS = {"articles", "data", "rows", "items", "records", "results", "docs", "hits", "posts", "stories", "entries"}
_PROBED = 5  # members of a list, which together show what it holds


def rows_in(value: Any, matcher: Matcher) -> list[Any]:
    if not isinstance(value, dict) or {list, dict}.isdisjoint(map(type, value.values())):
        return [value]
    rows = _frame_rows(value)
    if rows is None:
        rows = _wrapped_rows(value, matcher, 1)
    return [value] if rows is None else rows


def error_in(row: dict[str, Any], matcher: Matcher) -> str | None:
    """What an API answered in place of articles. Such a reply often has a title or a description of its own."""
    status = row.get("status")
    is_failure = status in ("error", "ERROR") or (type(status) is int and status >= 400)
    if not (is_failure or row.get("error") or row.get("errors") or row.get("fault")):
        return None
    if {"text", "url"} & matcher.usual_fields(tuple(row)):
        return None
    said = (row[key] for key in ("message", "detail", "error", "errors", "fault", "results", "title") if row.get(key))
    return f"is an API's error reply: {str(next(said, status))[:200]}"


def _frame_rows(value: dict[str, Any]) -> list[Any] | None:
    """The rows of pandas' `to_json`, in its default layout or with orient="split"."""
    names, data = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(cells, list) for cells in data):
        return [dict(zip(map(str, names), cells, strict=False)) for cells in data]
    if all(isinstance(column, dict) and next(iter(column), "").isdigit() for column in value.values()):
        indexes = dict.fromkeys(index for column in value.values() for index in column)
        return [{name: column.get(index) for name, column in value.items()} for index in indexes]
    return None


def _wrapped_rows(value: dict[str, Any], matcher: Matcher, depth: int) -> list[Any] | None:
    """None for an object that wraps nothing, such as an article with a list of its photos or related links."""
    own = matcher.usual_fields(tuple(key for key, inner in value.items() if not _holds_objects(inner)))
    if ("text" in own and "articles" not in value) or depth > MAX_NESTING or matcher.nests(tuple(value)):
        return None
    if not own and all(_is_keyed_row(key, inner, matcher) for key, inner in value.items()):
        return list(value.values()) or None
    is_titled = _is_article(value, matcher)
    found: list[list[Any] | None] = []
    for key, inner in value.items():
        is_wrapper = fold(key) in _WRAPPERS
        if _holds_objects(inner) and (is_wrapper or not is_titled):
            rows = _rows_under(inner, matcher, depth)
            found.append(inner if rows is None and is_wrapper and not is_titled and isinstance(inner, list) else rows)
        elif inner == [] and is_wrapper and not is_titled:
            found.append([])  # a search that found nothing
    if all(rows is None for rows in found):
        return None
    outer = {k: v for k, v in value.items() if fold(k).startswith(("event", "story")) and not isinstance(v, list)}
    return [outer | row if outer and isinstance(row, dict) else row for rows in found for row in rows or ()]


def _rows_under(inner: Any, matcher: Matcher, depth: int) -> list[Any] | None:
    if isinstance(inner, dict):
        return _wrapped_rows(inner, matcher, depth + 1)
    if any(_is_article(member, matcher) for member in inner[:_PROBED]):
        return list(inner)
    groups = (_wrapped_rows(member, matcher, depth + 1) for member in inner if isinstance(member, dict))
    return [row for rows in groups for row in rows or ()] or None


def _holds_objects(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value[:_PROBED]))


def _is_article(value: Any, matcher: Matcher) -> bool:
    if not isinstance(value, dict):
        return False
    cells = flattened(Row(0, value)).cells
    return bool({"headline", "text"} & matcher.usual_fields(tuple(k for k in cells if not _holds_objects(cells[k]))))


def _is_keyed_row(key: str, value: Any, matcher: Matcher) -> bool:
    """Whether this is one entry of an object that holds its rows under their ids."""
    return any(map(str.isdigit, key)) and _is_article(value, matcher)
