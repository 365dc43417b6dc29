"""Where the HYPERLINK formulas of an .xlsx workbook lead. calamine gives only their labels."""

import html
import re
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

from p3core.dumps.cells import HYPERLINK_FORMULA

_FORMULA = re.compile(rb'<c [^<>]*?\br="([A-Z]{1,3})(\d{1,7})"[^<>]*>\s*<f\b[^<>]*>([^<]+)</f>')
_RELATIONS = "xl/_rels/workbook.xml.rels"


def formula_links(archive: zipfile.ZipFile) -> dict[str, dict[tuple[int, int], str]]:
    """For each sheet's name, the address that each cell links to. Rows and columns are counted from 0."""
    names = set(archive.namelist())
    if not names >= {_RELATIONS, "xl/workbook.xml"}:
        return {}
    parts = {
        relation.get("Id"): str(PurePosixPath("/xl") / relation.get("Target", ""))[1:]
        for relation in ElementTree.fromstring(archive.read(_RELATIONS))
    }
    links = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        part = parts.get(next((value for key, value in sheet.items() if key.endswith("}id")), None))
        if part in names and b"HYPERLINK" in (markup := archive.read(part)):
            links[sheet.get("name", "")] = {
                (int(row) - 1, column_number(letters) - 1): link[1]
                for letters, row, formula in _FORMULA.findall(markup)
                if (link := HYPERLINK_FORMULA.match(html.unescape(formula.decode())))
            }
    return links


def column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
