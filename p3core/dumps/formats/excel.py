"""Excel and OpenDocument workbooks. Each visible sheet that has cells is a table."""

import zipfile
from collections.abc import Iterator

from p3core.dumps.columns import Matcher
from p3core.dumps.formats.grid import grid_rows
from p3core.dumps.limits import MAX_WORKBOOK_BYTES
from p3core.dumps.streams import File, naming_damage
from p3core.dumps.table import NothingToRead, Table
from p3core.errors import InputError

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def read_workbook(file: File, matcher: Matcher) -> Iterator[Table]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    with file.seekable() as stream, naming_damage(file.origin, CalamineError):
        if file.head.startswith(b"PK"):
            with zipfile.ZipFile(stream) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                    limit = f"{MAX_WORKBOOK_BYTES // 10**6:,} MB"
                    raise InputError(f"{file.origin}: unpacks to over {limit}, the limit of a workbook. Save it as CSV")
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
            if rows := workbook.get_sheet_by_name(name).to_python(skip_empty_area=False):
                is_empty = False
                origin = f"{file.origin}[{name}]" if len(names) > 1 else file.origin
                yield Table(origin, grid_rows(origin, ((cells, None) for cells in rows), matcher))
        if is_empty:
            raise NothingToRead(file.origin, "is empty")
