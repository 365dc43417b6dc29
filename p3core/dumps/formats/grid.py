"""What CSV files and spreadsheets share: a header somewhere near the top, and rows of cells under it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from p3core.dumps.columns import Matcher, fold
from p3core.dumps.limits import MAX_TITLE_ROWS
from p3core.dumps.table import NothingToRead, Row
from p3core.errors import InputError

Line = tuple[Sequence[Any], str | None]  # cells, and what is wrong with them


def header_rank(cells: Sequence[Any], matcher: Matcher) -> tuple[int, int]:
    """Highest for the header: the row that names most fields or, where none does, the widest."""
    score = matcher.score(cells)
    return score, min(_width(cells), 2) if score else _width(cells)


def grid_rows(origin: str, lines: Iterator[Line], matcher: Matcher) -> Iterator[Row]:
    """The rows under the header, numbered as a spreadsheet shows them. Empty rows are not rows."""
    top = list(islice(lines, MAX_TITLE_ROWS + 1))
    if not any(_width(cells) for cells, _ in top):
        raise NothingToRead(origin, "is empty")
    at = max(range(len(top)), key=lambda index: header_rank(top[index][0], matcher))
    header = top[at][0]
    width = _width(header)
    names = _names(origin, header[:width], matcher)
    for position, (cells, fault) in enumerate(chain(top[at + 1 :], lines), at + 2):
        filled = _width(cells)
        if not filled and not fault:
            continue
        if not fault and (len(cells) < width or filled > len(header)):
            fault = f"has {len(cells)} fields where the header has {width}"
        elif cells == header:
            fault = "repeats the header"
        yield Row(position, dict(zip(names, cells, strict=False)), fault)


def _width(cells: Sequence[Any]) -> int:
    """The number of cells up to the last one that holds something."""
    for width in range(len(cells), 0, -1):
        cell = cells[width - 1]
        if not isinstance(cell, str) or (cell and not cell.isspace()):
            return width
    return 0


def _names(origin: str, header: Sequence[Any], matcher: Matcher) -> list[str]:
    names = [str(cell).strip() for cell in header]
    if layout := matcher.detect(names):
        counts = Counter(names)
        for field, column in matcher.bind(layout, names).items():
            if fold(column) != "unnamed" and counts[column] > 1:
                raise InputError(f"{origin}: has {counts[column]} columns named {column!r} for {field}. Rename one")
    return names
