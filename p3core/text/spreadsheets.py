"""CSV and workbooks that are safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_csv(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """A text that a spreadsheet would run as a formula gets an apostrophe before it."""
    csv.writer(stream, lineterminator="\n").writerows(
        (f"'{cell}" if isinstance(cell, str) and cell.startswith(_STARTS_A_FORMULA) else cell for cell in row)
        for row in rows
    )


def write_xlsx(file: Path, sheets: Mapping[str, Sequence[Sequence[object]]]) -> None:
    """The first row of each sheet is its header. No text becomes a formula or a link."""
    from xlsxwriter import Workbook

    options = {"default_date_format": "yyyy-mm-dd"}
    with file.open("wb") as stream, Workbook(stream, options) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))  # or {=A1} would be a formula
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row, None if number else bold)
            sheet.freeze_panes(1, 0)
            sheet.autofit(400)
