"""Reads one table: finds its layout, then makes a record of each row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from p3core.dumps.columns import Matcher, fold, listed
from p3core.dumps.date_order import with_date_order
from p3core.dumps.evidence import lists_outlets, misleading_columns
from p3core.dumps.layouts import RATINGS, Layout
from p3core.dumps.nesting import flattened, unnested
from p3core.dumps.rows import to_record
from p3core.dumps.table import NothingToRead, Row, Table, columns_of
from p3core.records import Annotation, Record

_SAMPLE_ROWS = 50
_DATES = ("date", "event_date")


@dataclass(frozen=True, slots=True)
class Detected:
    """How a file is read."""

    origin: str
    layout: str
    columns: dict[str, str]  # field: column


def read_table(
    table: Table,
    matcher: Matcher,
    day_first: bool | None,
    on_layout: Callable[[Detected], None],
    is_used: dict[str, bool],
) -> Iterator[Record]:
    """`is_used` gains each column that a row has, and whether any row's field was read from it."""
    origin, rows = table.origin, table.rows
    sample = list(islice(rows, _SAMPLE_ROWS))
    layout = matcher.detect(columns_of(sample))
    if layout and layout.holds == "annotations":
        on_layout(Detected(origin, layout.name, {}))
        for row in sample:
            notes = row.cells.get("article-level-annotations")
            yield Annotation(
                origin, row.position, str(notes.get("relative_stance", "")) if isinstance(notes, dict) else None
            )
        return
    if layout and layout.nested:
        sample, rows = list(unnested(sample, layout.nested)), unnested(rows, layout.nested)
    else:
        sample, rows = list(map(flattened, sample)), map(flattened, rows)
        layout = _layout_of(origin, sample, matcher)
    matcher.check(origin, columns_of(sample))
    chosen = set(map(fold, matcher.chosen.values()))
    unread = {column for column in misleading_columns(sample) if fold(column) not in chosen}

    @lru_cache(maxsize=256)  # rows of JSON need not all have the same keys
    def bind(columns: tuple[str, ...]) -> dict[str, str]:
        bound = matcher.bind(layout, (column for column in columns if column not in unread))
        is_used.update({column: is_used.get(column) or column in bound.values() for column in columns})
        return bound

    def dates_of(row: Row) -> list[str]:
        bound = {} if row.fault else bind(tuple(row.cells))
        return [value for field in _DATES if field in bound and isinstance(value := row.cells[bound[field]], str)]

    on_layout(Detected(origin, layout.name, dict(bind(columns_of(sample)))))
    day_first = layout.day_first if day_first is None else day_first
    for row, order in with_date_order(origin, chain(sample, rows), dates_of, day_first):
        yield to_record(origin, row, layout, bind(tuple(row.cells)), order)


def _layout_of(origin: str, sample: list[Row], matcher: Matcher) -> Layout:
    if not sample:
        raise NothingToRead(origin, "has no rows")
    columns = columns_of(sample)
    # A column named "description" describes an article in one file, and an outlet in another.
    if matcher.detect(column for column in columns if fold(column) != "description") is RATINGS:
        bound = matcher.bind(RATINGS, columns)
        if "description" not in map(fold, matcher.chosen.values()) and lists_outlets(sample, bound):
            return RATINGS
    if (layout := matcher.detect(columns)) and layout is not RATINGS:
        return layout
    if not columns and sample[0].fault:
        raise NothingToRead(origin, f"has no readable row; row {sample[0].position} {sample[0].fault}")
    matcher.check(origin, columns)
    cause = f"has no column of text or headlines. Found {listed(columns)}. Name one with --column text=NAME"
    if layout:
        cause += ". If it is a table of ratings, keep only its columns of outlets, ratings and home pages"
    raise NothingToRead(origin, cause)
