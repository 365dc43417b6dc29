"""Formats that p3 does not read. The error names the format, and says how to get a file that p3 can read."""

import re

from p3core.dumps.streams import File
from p3core.dumps.table import NothingToRead
from p3core.dumps.text import Text

NEXIS_ADVICE = "Download it again as Word (.docx), with the full documents"
FACTIVA_ADVICE = 'Save it again as HTML, with "Format for Saving" and then "Article Format"'
_AS_TABLE = "Save its table as CSV or Parquet"
_EXPORTS = "From Nexis, download Word (.docx), and from Factiva, save HTML"
_MAGIC = {
    rb"%PDF-": ("a PDF", _EXPORTS),
    rb"\{\\rtf": ("an RTF document", _EXPORTS),
    rb"\x28\xb5\x2f\xfd": ("packed with zstd", "Unpack it first"),
    rb"7z\xbc\xaf": ("a 7z archive", "Unpack it first"),
    rb"Rar!\x1a": ("a RAR archive", "Unpack it first"),
    rb"SQLite format 3\0": ("an SQLite database", _AS_TABLE),
    rb"\x80[\x02-\x05]": ("a Python pickle", _AS_TABLE),
    rb"RD[XA]\d\n|X\n\0\0": ("an R data file", _AS_TABLE),
    rb"<stata_dta>": ("a Stata file", _AS_TABLE),
    rb"\$FL[23]@": ("an SPSS file", _AS_TABLE),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("an image", "Give the articles as text"),
    rb"From: <Saved by ": ("an MHTML page", "Save the page as HTML only"),
}
_KINDS = re.compile(b"|".join(b"(%s)" % magic for magic in _MAGIC))
_FACTIVA_END = re.compile(r"^(?:AN\s+)?Document \w{6,10}\d{8}\w{9}\s*$", re.MULTILINE)
_NEXIS_PAGE = re.compile(r">\s*(?:\d+ of \d+ DOCUMENTS?|End of Document)\s*<")
_FACTIVA_PAGE = re.compile(r"<title>\s*Factiva\s*</title>", re.IGNORECASE)


def refuse_foreign_bytes(file: File) -> None:
    if found := _KINDS.match(file.head):
        kind, advice = list(_MAGIC.values())[(found.lastindex or 1) - 1]
        raise NothingToRead(file.origin, f"is {kind}, which p3 does not read. {advice}")
    if file.suffix == ".doc" and file.head.startswith(b"\xd0\xcf\x11\xe0"):
        raise NothingToRead(file.origin, f"is a Word 97 document, which p3 does not read. {_EXPORTS}")


def refuse_foreign_page(text: Text) -> None:
    """Refuse database exports in HTML, whose many articles the page reader would mistake for one."""
    if _NEXIS_PAGE.search(text.head):
        raise NothingToRead(text.origin, f"is a Nexis export in HTML, which p3 does not read. {NEXIS_ADVICE}")
    if _FACTIVA_PAGE.search(text.head):
        raise NothingToRead(text.origin, f"is a Factiva page without articles. {FACTIVA_ADVICE}")


def refuse_foreign_text(text: Text) -> None:
    if is_factiva_text(text.head):
        raise NothingToRead(text.origin, f"is a Factiva export as plain text, which p3 does not read. {FACTIVA_ADVICE}")


def is_factiva_text(text: str) -> bool:
    return bool(_FACTIVA_END.search(text))
