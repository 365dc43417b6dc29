"""Matches a file's columns to a layout and to fields."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from p3core.dumps.layouts import CONTAINERS, FIELDS, LAYOUTS, MAIN_KEYS, USUAL, USUAL_NAMES, Layout
from p3core.errors import InputError

_CONTENT = {"text", "headline", "excerpt", "abstract", "excerpt_headline"}
_RATING_FIELDS = ("outlet", "rating", "domain")


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's name without case, spaces and punctuation. Pandas' "Unnamed: 0" is the same as no name."""
    folded = re.sub(r"[\W_]+", "", name.casefold())
    return "unnamed" if folded in ("", "unnamed0") else folded


@lru_cache(maxsize=256)
def _folded(names: str) -> tuple[str, ...]:
    return tuple(map(fold, names.split()))


def _by_name(columns: list[str]) -> dict[str, str]:
    """Maps each normalised name to its column. A nested column is also listed under its shorter name."""
    names = [(0, fold(column), column) for column in columns]
    for column in columns:
        if "." in column:
            path = column.split(".")
            rank = MAIN_KEYS.index(path[-1]) if path[-1] in MAIN_KEYS else 0
            for inner in (path, path[1:]) if path[0] in CONTAINERS else (path,):
                names.append((1, fold("".join(inner)), column))
                while len(inner) > 1 and inner[-1] in MAIN_KEYS:
                    inner = inner[:-1]
                    names.append((2 + rank, fold("".join(inner)), column))
    names.sort(key=lambda entry: entry[0])
    return {name: column for _, name, column in reversed(names)}


class Matcher:
    """Holds the user's choice of columns, which wins over any layout's. An empty choice reads no column."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.chosen = dict(chosen)
        # Cached, because JSON input calls these for every row, and the rows usually have the same keys.
        self.usual_fields = lru_cache(maxsize=256)(lambda columns: frozenset(self.bind(USUAL, columns)))
        self.nests = lru_cache(maxsize=256)(lambda columns: bool((found := self.detect(columns)) and found.nested))
        for field in chosen:
            if field not in FIELDS:
                raise InputError(f"--column {field}={chosen[field]}: {field!r} is not one of {', '.join(FIELDS)}")

    def bind(self, layout: Layout, columns: Iterable[str]) -> dict[str, str]:
        """The column that each field is read from."""
        columns = list(columns)
        by_name = _by_name(columns)
        taken = {by_name.get(fold(column)) for column in self.chosen.values() if column}
        bound = {}
        for field, names in {**USUAL_NAMES, **layout.names}.items():
            if layout.holds == "ratings" and field not in _RATING_FIELDS:
                continue
            if field not in self.chosen:
                found = [by_name[name] for name in _folded(names) if name in by_name and by_name[name] not in taken]
            elif (column := self.chosen[field]) and fold(column) in by_name:
                found = [column if column in columns else by_name[fold(column)]]
            else:
                continue
            if found:
                bound[field] = found[0]
        is_bare = "headline" in bound and bound.keys().isdisjoint(("text", "excerpt", "abstract"))
        if is_bare and fold(bound.get("reference", "")) == "summary" and "reference" not in self.chosen:
            bound["excerpt"] = bound.pop("reference")  # with no text to summarise, it is a news API's teaser
        return bound

    def detect(self, columns: Iterable[str]) -> Layout | None:
        """The first layout that these columns fit."""
        columns = list(columns)
        present = set(map(fold, columns))
        for layout in LAYOUTS:
            if not present.issuperset(_folded(layout.signature)):
                continue
            bound = self.bind(layout, columns)
            if layout.holds == "ratings":
                fits = "rating" in bound and ("outlet" in bound or "domain" in bound)
            else:
                fits = layout.holds == "annotations" or bool(layout.nested or _CONTENT & bound.keys())
            if fits:
                return layout
        return None

    def score(self, cells: Iterable[object]) -> int:
        """How much a row looks like a header: the number of its cells that name a field."""
        names = [cell for cell in cells if isinstance(cell, str) and len(cell) <= 200]
        layout = self.detect(names) or USUAL
        return len({column for column in self.bind(layout, names).values() if column.strip()})

    def check(self, origin: str, columns: Iterable[str]) -> None:
        """Raises InputError if a chosen column is not among these."""
        columns = list(columns)
        for field, column in self.chosen.items():
            if column and fold(column) not in _by_name(columns):
                raise InputError(f"{origin}: --column {field}={column} matches no column. Found {listed(columns)}")


def listed(columns: Iterable[str], most: int = 30) -> str:
    names = [repr(column[:40]) for column in columns]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "") or "none"
