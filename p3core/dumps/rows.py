"""Turns one row's cells into a record."""

import re
from collections.abc import Mapping
from typing import Any

from p3core.corpus.ratings import parse_rating
from p3core.dumps.cells import as_domain, as_flag, as_id, as_text, as_url, is_null
from p3core.dumps.layouts import REFERENCES, Layout
from p3core.dumps.limits import MAX_FIELD_CHARS
from p3core.dumps.table import Row
from p3core.dumps.tidy import tidy_authors, tidy_headline, tidy_text
from p3core.records import Article, Event, OutletRating, Record, Reject
from p3core.text.dates import parse_date

_ADDRESSES = {"url", "event_url", "domain"}


def to_record(origin: str, row: Row, layout: Layout, bound: Mapping[str, str], day_first: bool | None) -> Record:
    """`bound` gives each field's column."""
    row_id = as_id(row.cells[bound["id"]]) if "id" in bound else None
    if row.fault:
        return Reject(origin, row.position, row.fault, row_id)
    try:
        values = _values(row, layout, bound)
        if layout.holds == "ratings":
            return _outlet_rating(origin, row.position, values)
        if layout.rating_in_name and (match := re.search(layout.rating_in_name, origin)):
            values.setdefault("rating", match[1])
        article = _article(origin, row.position, row_id, values, day_first)
        if layout.has_sentences:
            article.is_excerpt = article.is_sentence = True
        return article
    except ValueError as error:
        return Reject(origin, row.position, str(error), row_id)


def _values(row: Row, layout: Layout, bound: Mapping[str, str]) -> dict[str, str]:
    """The text of each field that is not blank."""
    values, cells, is_plain = {}, row.cells, row.is_plain
    for field, column in bound.items():
        cell = cells[column]
        if is_plain and type(cell) is str and len(cell) <= MAX_FIELD_CHARS and "\r" not in cell:
            text: str | None = cell.strip()  # all that `as_text` would do, on the path that millions of cells take
        else:
            text = _text(field, column, cell)
        if text and (field == "rating" or not is_null(text)):  # "none" is a rating
            values[field] = text
    for field, meanings in layout.spellings.items():
        if field in values:
            values[field] = meanings.get(values[field].lower(), values[field])
    return values


def _text(field: str, column: str, cell: Any) -> str | None:
    try:
        return as_text(as_url(cell) if field in _ADDRESSES else cell, ", " if field in ("authors", "topic") else "\n")
    except ValueError as error:
        raise ValueError(f"column {column!r} {error}") from None


def _article(
    origin: str, position: int, row_id: str | int | None, values: Mapping[str, str], day_first: bool | None
) -> Article:
    get = values.get
    outlet, authors = get("outlet") or get("domain"), get("authors")
    headline, text = get("headline") or get("excerpt_headline"), get("text") or get("excerpt") or get("abstract")
    headline = headline and tidy_headline(headline, outlet)
    text, is_cut = tidy_text(text) if text else (None, False)
    if not headline and not text:
        raise ValueError("has neither a headline nor a text")
    article = Article(
        origin,
        position,
        headline=headline or None,
        text=text or None,
        is_excerpt=as_flag(get("is_excerpt")) or is_cut or (bool(text) and "text" not in values),
        outlet=outlet,
        rating=parse_rating(get("rating", "")),
        url=get("url"),
        date=parse_date(get("date") or get("event_date"), day_first),
        authors=(authors and tidy_authors(authors, outlet)) or None,
        topic=get("topic"),
        id=row_id,
        human_stance=get("human_stance"),
    )
    if not values.keys().isdisjoint(REFERENCES):
        article.references = {source: values[field] for field, source in REFERENCES.items() if field in values}
    if "event_id" in values or "event_title" in values:
        date = parse_date(get("event_date"), day_first) or article.date
        key = get("event_id") or f"{values['event_title']} {date or ''}".strip()
        article.event = Event(key, get("event_title"), get("event_summary"), get("topic"), date, get("event_url"))
    return article


def _outlet_rating(origin: str, position: int, values: Mapping[str, str]) -> OutletRating:
    domain = as_domain(values.get("domain"))
    if not (outlet := values.get("outlet") or domain):
        raise ValueError("names no outlet")
    rating = parse_rating(values.get("rating", ""))
    if rating is None:
        raise ValueError(f"gives no rating for {outlet[:60]!r}")
    return OutletRating(origin, position, outlet, rating, domain)
