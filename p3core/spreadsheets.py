"""CSV that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable
from typing import TextIO

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_csv(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """A text that a spreadsheet would run as a formula gets an apostrophe before it."""
    csv.writer(stream, lineterminator="\n").writerows(
        (f"'{cell}" if isinstance(cell, str) and cell.startswith(_STARTS_A_FORMULA) else cell for cell in row)
        for row in rows
    )
