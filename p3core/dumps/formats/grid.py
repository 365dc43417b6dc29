"""What CSV files and spreadsheets share: a header somewhere near the top, and rows of cells under it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from p3core.dumps.columns import Matcher
from p3core.dumps.layouts import HEADERLESS
from p3core.dumps.limits import MAX_TITLE_ROWS
from p3core.dumps.table import NothingToRead, Row
from p3core.errors import InputError

Line = tuple[Sequence[Any], str | None]  # cells, and what is wrong with them

_ADDRESS = re.compile(r"\s*https?://")
_GDELT_START = re.compile(r"\d{14}-T?\d+ \d{14}|\d{6,10} \d{8}")  # an id and a date
_GDELT_WIDTHS = (27, 57, 58, 61)  # of its Global Knowledge Graph, and of its tables of events


def header_rank(cells: Sequence[Any], matcher: Matcher) -> tuple[int, int]:
    """Highest for the header: the row that names most fields or, where none does, the widest."""
    score = 1 if _known_header(cells) or _is_gdelt(cells) else 0 if _is_data(cells) else matcher.score(cells)
    return score, min(_width(cells), 2) if score else _width(cells)


def _known_header(cells: Sequence[Any]) -> list[str] | None:
    """The header that this row lacks, if it is of a corpus that is published without one."""
    for first_cell, header in HEADERLESS.items():
        names = header.split()
        if (
            len(cells) >= len(names)
            and re.fullmatch(first_cell, str(cells[0]).strip())
            and _is_data(cells[names.index("url") :][:1])
        ):
            return [*names, *(f"column {at + 1}" for at in range(len(names), _width(cells)))]
    return None


def _is_gdelt(cells: Sequence[Any]) -> bool:
    return len(cells) in _GDELT_WIDTHS and bool(_GDELT_START.fullmatch(f"{cells[0]} {cells[1]}"))


def _is_data(cells: Sequence[Any]) -> bool:
    """Whether the row is data and not a header. A cell such as "article" may look like a header, but a URL never is."""
    return any(isinstance(cell, str) and _ADDRESS.match(cell) for cell in cells)


def grid_rows(origin: str, lines: Iterator[Line], matcher: Matcher) -> Iterator[Row]:
    """The rows under the header, numbered as a spreadsheet shows them. Empty rows are not rows."""
    top = list(islice(lines, MAX_TITLE_ROWS + 1))
    if not any(_width(cells) for cells, _ in top):
        raise NothingToRead(origin, "is empty")
    header, n_above = _header(origin, [cells for cells, _ in top], matcher)
    below = top[n_above:]
    width = _width(header)
    names = _names(origin, header, [cells for cells, _ in below], matcher)
    for position, (cells, fault) in enumerate(chain(below, lines), n_above + 1):
        filled = _width(cells)
        if not filled and not fault:
            continue
        if not fault and (len(cells) < width or filled > len(header)):
            fault = f"has {len(cells)} fields where the header has {width}"
        elif cells == header:
            fault = "repeats the header"
        yield Row(position, {name: cells[at] for at, name in names.items() if at < len(cells)}, fault)


def _header(origin: str, top: list[Sequence[Any]], matcher: Matcher) -> tuple[Sequence[Any], int]:
    """The header, and the number of rows above the first row of data."""
    at = max(range(len(top)), key=lambda index: header_rank(top[index], matcher))
    header = top[at]
    if known := _known_header(header):
        return known, next(index for index, cells in enumerate(top) if _width(cells) > 3)  # a title row has fewer
    if _is_gdelt(header):
        cause = "is one of GDELT's raw tables, which have no header and no text. Use its DOC API's article list"
        raise NothingToRead(origin, cause)
    is_prose = any(len(str(cell).split()) > 7 for cell in header) and not matcher.score(header)
    if _is_data(header) or is_prose:
        cause = f"has no header: row {at + 1} starts {str(header[0])[:40]!r}, and no row names the columns"
        raise NothingToRead(origin, f"{cause}. If it is a table, add a first row such as headline,text,url")
    return header, at + 1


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
