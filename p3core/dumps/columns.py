"""Matches a file's columns to a layout and to fields."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from p3core.dumps.layouts import FIELDS, LAYOUTS, USUAL_NAMES, Layout
from p3core.errors import InputError

_CONTENT = {"text", "headline", "excerpt", "excerpt_headline"}


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's name without case, spaces and punctuation. Pandas' "Unnamed: 0" is the same as no name."""
    folded = re.sub(r"[\W_]+", "", name.casefold())
    return "unnamed" if folded in ("", "unnamed0") else folded


@lru_cache(maxsize=256)
def _folded(names: str) -> tuple[str, ...]:
    return tuple(map(fold, names.split()))


class Matcher:
    """Holds the user's choice of columns, which wins over any layout's. An empty choice reads no column."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.chosen = dict(chosen)
        for field in chosen:
            if field not in FIELDS:
                raise InputError(f"--column {field}={chosen[field]}: {field!r} is not one of {', '.join(FIELDS)}")

    def bind(self, layout: Layout, columns: Iterable[str]) -> dict[str, str]:
        """The column that each field is read from."""
        columns = list(columns)
        by_name = {fold(column): column for column in reversed(columns)}
        taken = {fold(column) for column in self.chosen.values() if column}
        bound = {}
        for field, names in {**USUAL_NAMES, **layout.names}.items():
            if field not in self.chosen:
                found = [by_name[name] for name in _folded(names) if name in by_name and name not in taken]
            elif (column := self.chosen[field]) and fold(column) in by_name:
                found = [column if column in columns else by_name[fold(column)]]
            else:
                continue
            if found:
                bound[field] = found[0]
        return bound

    def detect(self, columns: Iterable[str]) -> Layout | None:
        """The first layout that these columns fit."""
        columns = list(columns)
        present = set(map(fold, columns))
        for layout in LAYOUTS:
            if not present.issuperset(_folded(layout.signature)):
                continue
            bound = self.bind(layout, columns)
            unread = present - set(map(fold, bound.values()))
            if layout.only_with is not None and not unread.issubset(_folded(layout.only_with)):
                continue
            if layout.holds == "ratings":
                fits = "outlet" in bound and "rating" in bound
            else:
                fits = layout.holds == "annotations" or bool(layout.nested or _CONTENT & bound.keys())
            if fits:
                return layout
        return None

    def score(self, cells: Iterable[object]) -> int:
        """How much a row looks like a header: the number of its cells that name a field."""
        names = [cell for cell in cells if isinstance(cell, str) and len(cell) <= 200]
        layout = self.detect(names) or next(layout for layout in LAYOUTS if not layout.signature)
        return len({column for column in self.bind(layout, names).values() if column.strip()})

    def check(self, origin: str, columns: Iterable[str]) -> None:
        """Raises InputError if a chosen column is not among these."""
        columns = list(columns)
        for field, column in self.chosen.items():
            if column and fold(column) not in map(fold, columns):
                raise InputError(f"{origin}: --column {field}={column} names no column. Found {listed(columns)}")


def listed(columns: Iterable[str]) -> str:
    names = [repr(column[:40]) for column in columns]
    return ", ".join(names[:30]) + (f" and {len(names) - 30} more" if len(names) > 30 else "") if names else "none"
