"""Reads one table: finds its layout, then makes a record of each row."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from p3core.dumps.cells import is_null
from p3core.dumps.columns import Matcher, fold, listed
from p3core.dumps.date_order import with_date_order
from p3core.dumps.layouts import Layout
from p3core.dumps.rows import to_record
from p3core.dumps.table import NothingToRead, Row, Table
from p3core.ratings import parse_rating
from p3core.records import Annotation, Record

_SAMPLE_ROWS = 50


@dataclass(frozen=True, slots=True)
class Detected:
    """How a file is read."""

    origin: str
    layout: str
    columns: dict[str, str]  # field: column


def read_table(
    table: Table, matcher: Matcher, day_first: bool | None, on_layout: Callable[[Detected], None]
) -> Iterator[Record]:
    origin, rows = table.origin, table.rows
    sample = list(islice(rows, _SAMPLE_ROWS))
    layout = _layout_of(origin, sample, matcher)
    if layout.holds == "annotations":
        on_layout(Detected(origin, layout.name, {}))
        for row in sample:
            notes = row.cells.get("article-level-annotations")
            yield Annotation(
                origin, row.position, str(notes.get("relative_stance", "")) if isinstance(notes, dict) else None
            )
        return
    if layout.nested:
        sample, rows = list(_unnested(sample, layout.nested)), _unnested(rows, layout.nested)
    matcher.check(origin, _columns(sample))
    unread = set() if "rating" in matcher.chosen else _other_labels(sample)

    @lru_cache(maxsize=256)  # rows of JSON need not all have the same keys
    def bind(columns: tuple[str, ...]) -> dict[str, str]:
        return matcher.bind(layout, (column for column in columns if column not in unread))

    def dates_of(row: Row) -> list[str]:
        bound = {} if row.fault else bind(tuple(row.cells))
        values = (row.cells[bound[field]] for field in ("date", "event_date") if field in bound)
        return [value for value in values if isinstance(value, str) and value.strip() and not is_null(value)]

    on_layout(Detected(origin, layout.name, dict(bind(_columns(sample)))))
    day_first = layout.day_first if day_first is None else day_first
    for row, order in with_date_order(origin, chain(sample, rows), dates_of, day_first):
        yield to_record(origin, row, layout, bind(tuple(row.cells)), order)


def _layout_of(origin: str, sample: list[Row], matcher: Matcher) -> Layout:
    if not sample:
        raise NothingToRead(origin, "has no rows")
    columns = _columns(sample)
    if layout := matcher.detect(columns):
        return layout
    if not columns and sample[0].fault:
        raise NothingToRead(origin, f"has no readable row; row {sample[0].position} {sample[0].fault}")
    matcher.check(origin, columns)
    raise NothingToRead(
        origin, f"has no column of text or headlines. Found {listed(columns)}. Name one with --column text=NAME"
    )


def _columns(rows: Iterable[Row]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(column for row in rows for column in row.cells))


def _other_labels(sample: list[Row]) -> set[str]:
    """A column named "label" may label anything. It is the rating only if it spells one."""
    labels = {column for column in _columns(sample) if fold(column) == "label"}
    for row in sample:
        for column in labels & row.cells.keys():
            with suppress(ValueError):
                if parse_rating(str(row.cells[column] or "")):
                    labels.remove(column)
    return labels


def _unnested(rows: Iterable[Row], nested: str) -> Iterator[Row]:
    """One row for each article that a row holds, with the outer row's cells."""
    for row in rows:
        outer = dict(row.cells)
        inner = next((outer.pop(column) for column in row.cells if fold(column) == nested), None)
        members = list(inner.values()) if isinstance(inner, dict) else inner if isinstance(inner, list) else []
        members = [member for member in members if member is not None]
        if row.fault or not members:
            yield Row(row.position, outer, row.fault or f"has no articles under {nested!r}")
            continue
        for member in members:
            yield Row(row.position, outer | member if isinstance(member, dict) else outer)
