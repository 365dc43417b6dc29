"""Cells that hold objects, as news APIs and databases write them, become columns such as "headline.main"."""

from collections.abc import Iterable, Iterator
from typing import Any

from p3core.dumps.columns import fold
from p3core.dumps.limits import MAX_NESTING
from p3core.dumps.table import Row

_MAX_KEYS = 200  # a larger object is a look-up table, whose keys are data and not names


def flattened(row: Row) -> Row:
    if row.is_plain or dict not in map(type, row.cells.values()):
        return row
    return Row(row.position, dict(_leaves(row.cells, "", 1)), row.fault)


def _leaves(cells: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, value in cells.items():
        if isinstance(value, dict) and 0 < len(value) <= _MAX_KEYS and depth < MAX_NESTING:
            yield from _leaves(value, f"{prefix}{key}.", depth + 1)
        else:
            yield f"{prefix}{key}", value


def unnested(rows: Iterable[Row], nested: str) -> Iterator[Row]:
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
