"""Excel and OpenDocument workbooks. Each visible sheet that has cells is a table."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from p3core.dumps.cells import Link, as_text
from p3core.dumps.columns import Matcher
from p3core.dumps.formats.excel_formulas import column_number, formula_links
from p3core.dumps.formats.grid import grid_rows
from p3core.dumps.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES
from p3core.dumps.streams import File, naming_damage
from p3core.dumps.table import NothingToRead, Table
from p3core.errors import InputError

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,8})"')


def read_workbook(file: File, matcher: Matcher) -> Iterator[Table]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    with file.seekable() as stream, naming_damage(file.origin, CalamineError, SyntaxError):
        formulas = {}
        if file.head.startswith(b"PK"):
            with zipfile.ZipFile(stream) as archive:
                _check_size(file.origin, archive)
                formulas = formula_links(archive)
            stream.seek(0)
        try:
            workbook = CalamineWorkbook.from_filelike(stream)
        except CalamineError as error:
            # Given bytes and no name, calamine reports an encrypted .xlsx as a format that it does not know.
            if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in file.head:
                raise InputError(f"{file.origin}: is password-protected. Save it without a password") from None
            raise
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        is_empty = True
        for name in names:
            if rows := _cells(workbook, name, formulas.get(name, {})):
                is_empty = False
                origin = f"{file.origin}[{name}]" if len(names) > 1 else file.origin
                yield Table(origin, grid_rows(origin, ((cells, None) for cells in rows), matcher))
        if is_empty:
            raise NothingToRead(file.origin, "is empty")


def _cells(workbook: Any, name: str, formulas: dict[tuple[int, int], str]) -> list[list[Any]]:
    """From A1 on. A cell merged down several rows, such as an event's title, belongs to each of them."""
    from python_calamine import HyperlinksNotSupported, MergedCellsNotSupported

    # .xlsx gives both, .xls only merged cells, and OpenDocument neither.
    for has_merged, has_links in ((True, True), (True, False), (False, False)):
        with suppress(HyperlinksNotSupported, MergedCellsNotSupported):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merged, load_hyperlinks=has_links)
            merged, links = sheet.merged_cell_ranges if has_merged else [], sheet.hyperlinks if has_links else []
            break
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    targets = {
        link.range[0]: link.target + (f"#{link.location}" if link.location else "") for link in links if link.target
    }
    for (row_at, column_at), target in (formulas | targets).items():
        if row_at < len(rows) and column_at < len(rows[row_at]):
            rows[row_at][column_at] = link = Link(as_text(rows[row_at][column_at]) or target)
            link.target = target
    for (top, left), (bottom, right) in merged:
        if left == right and rows and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _check_size(origin: str, archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full rectangle, so one stray cell in a far corner costs as much as a huge table."""
    if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
        limit = f"{MAX_WORKBOOK_BYTES // 10**6:,} MB"
        raise InputError(f"{origin}: unpacks to over {limit}, the limit of a workbook. Save it as CSV")
    for name in archive.namelist():
        with archive.open(name) as member:
            extent = _EXTENT.search(member.read(4096))
        if extent and column_number(extent[1]) * int(extent[2]) > MAX_SHEET_CELLS:
            corner = (extent[1] + extent[2]).decode()
            raise InputError(f"{origin}: a sheet reaches {corner}, over the limit of {MAX_SHEET_CELLS:,} cells")
