"""What every tabular format yields, whatever its columns mean."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from p3core.errors import InputError


class NothingToRead(InputError):
    """A valid file with no rows or no usable column. If other files are usable, it is only a reject."""

    def __init__(self, origin: str, cause: str) -> None:
        super().__init__(f"{origin}: {cause}")
        self.origin, self.cause = origin, cause


@dataclass(slots=True)
class Row:
    position: int
    cells: dict[str, Any]
    fault: str | None = None  # why the row cannot be used; `cells` then holds what could be saved, for its id
    is_plain: bool = False  # the format knows that no cell has an object or a NUL, which are slow to look for


@dataclass(frozen=True, slots=True)
class Table:
    origin: str
    rows: Iterator[Row]


def columns_of(rows: Iterable[Row]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(column for row in rows for column in row.cells))
