"""Tables that are not news, such as a user's summaries or a review sheet, in any format that a dump can have."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from p3core.dumps.cells import as_text
from p3core.dumps.columns import Matcher, fold, listed
from p3core.dumps.files import find_files
from p3core.dumps.formats import read_file
from p3core.dumps.streams import naming_damage
from p3core.dumps.table import Table
from p3core.errors import InputError


class NamedRow(NamedTuple):
    origin: str
    position: int
    values: dict[str, str]  # of the fields that are not blank
    fault: str | None


class _Names(Matcher):
    def __init__(self, fields: Mapping[str, str]) -> None:
        super().__init__({})
        self._fields = {field: list(map(fold, names.split())) for field, names in fields.items()}

    def find(self, columns: Iterable[str]) -> dict[str, str]:
        by_name = {fold(column): column for column in columns}
        return {f: by_name[name] for f, names in self._fields.items() for name in reversed(names) if name in by_name}

    def score(self, cells: Iterable[object]) -> int:
        return len(self.find(cell for cell in cells if isinstance(cell, str) and len(cell) <= 200))


def read_named(location: str, fields: Mapping[str, str], needed: Iterable[str]) -> Iterator[NamedRow]:
    """`fields` lists each field's column names, the first winning. Every table must have the `needed` ones."""
    names = _Names(fields)
    for file in find_files(location):
        with naming_damage(file.origin):
            for table in read_file(file, names, False, None):
                if not isinstance(table, Table):
                    raise InputError(f"{file.origin}: is no table")
                yield from _rows(table, names, list(needed))


def _rows(table: Table, names: _Names, needed: list[str]) -> Iterator[NamedRow]:
    seen: dict[str, None] = {}
    for row in table.rows:
        seen |= dict.fromkeys(row.cells)
        try:
            values = {field: as_text(row.cells[column]) for field, column in names.find(row.cells).items()}
            yield NamedRow(table.origin, row.position, {f: text for f, text in values.items() if text}, row.fault)
        except ValueError as error:
            yield NamedRow(table.origin, row.position, {}, f"a cell {error}")
    if not seen:
        raise InputError(f"{table.origin}: has no rows")
    if missing := [field for field in needed if field not in names.find(seen)]:
        raise InputError(f"{table.origin}: has no column named {missing[0]}. Found {listed(seen)}")
