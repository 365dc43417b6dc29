"""What CSV files and spreadsheets share: a header somewhere near the top, and rows of cells under it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from p3core.dumps.columns import Matcher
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
    n_above = max(range(len(top)), key=lambda index: header_rank(top[index][0], matcher))
    header, below = top[n_above][0], top[n_above + 1 :]
    width = _width(header)
    names = _names(origin, header, [cells for cells, _ in below], matcher)
    for position, (cells, fault) in enumerate(chain(below, lines), n_above + 2):
        filled = _width(cells)
        if not filled and not fault:
            continue
        if not fault and (len(cells) < width or filled > len(header)):
            fault = f"has {len(cells)} fields where the header has {width}"
        elif cells == header:
            fault = "repeats the header"
        yield Row(position, {name: cells[at] for at, name in names.items() if at < len(cells)}, fault)


def _width(cells: Sequence[Any]) -> int:
    """The number of cells up to the last one that holds something."""
    for width in range(len(cells), 0, -1):
        cell = cells[width - 1]
        if not isinstance(cell, str) or (cell and not cell.isspace()):
            return width
    return 0


def _names(origin: str, header: Sequence[Any], below: list[Sequence[Any]], matcher: Matcher) -> dict[int, str]:
    """Names by place. Of the columns with no name, only the first that holds something is read: pandas' index."""
    names = [str(cell).strip() for cell in header]
    nameless = [at for at, name in enumerate(names) if not name]
    index = next((at for at in nameless if any(_width(cells[at : at + 1]) for cells in below)), None)
    kept = {at: name for at, name in enumerate(names) if name or at == index}
    counts = Counter(kept.values())
    if layout := matcher.detect(counts):
        for field, column in matcher.bind(layout, counts).items():
            if counts[column] > 1:
                raise InputError(f"{origin}: has {counts[column]} columns named {column!r} for {field}. Rename one")
    return kept
