"""Writing a brief's folder. Every text is escaped, and the page runs no script and loads nothing."""

import datetime as dt
import re
from base64 import b64encode
from pathlib import Path

from markupsafe import Markup

from p3core.brief.charts import charts
from p3core.brief.content import TABLES, WEAK_P, Brief, Row
from p3core.brief.findings import findings
from p3core.errors import InputError
from p3core.report.templates import templates
from p3core.text import spreadsheets

FOLDER = Path(__file__).parent
PAGE, WORKBOOK = "brief.html", "tables.xlsx"
_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}
_NAMES = (WORKBOOK, *(f"{table}.{form}" for table in TABLES for form in ("csv", *_MEDIA_TYPES)))
_DIGITS = 4


def write(brief: Brief, folder: Path, chart_form: str, table_form: str, written_at: dt.datetime) -> Path:
    """An earlier brief in the folder is replaced whole, so that none of its charts passes for this one's."""
    earlier = [folder / name for name in _NAMES if (folder / name).exists()]
    if earlier and not (folder / PAGE).exists():
        raise InputError(f"{earlier[0]} is not part of a brief, and would be replaced. Give --out another folder")
    images = charts(brief, chart_form)
    page = _page(brief, images, chart_form, written_at)
    folder.mkdir(parents=True, exist_ok=True)
    for old in earlier:
        old.unlink()
    (folder / PAGE).write_text(page, "utf-8")
    for name, image in images.items():
        (folder / f"{name}.{chart_form}").write_bytes(image)
    sheets = {name: _sheet(rows) for name in TABLES if (rows := getattr(brief, name))}
    if table_form == "xlsx":
        spreadsheets.write_xlsx(folder / WORKBOOK, sheets)
    else:
        for name, rows in sheets.items():
            with (folder / f"{name}.csv").open("w", encoding="utf-8-sig", newline="") as file:  # as Excel wants it
                spreadsheets.write_csv(file, rows)
    return folder / PAGE


def _page(brief: Brief, images: dict[str, bytes], form: str, written_at: dt.datetime) -> str:
    environment = templates(FOLDER)
    environment.filters["marked"] = _marked
    inline = {name: f"data:{_MEDIA_TYPES[form]};base64,{b64encode(own).decode()}" for name, own in images.items()}
    template = environment.get_template(PAGE)
    return template.render(
        brief=brief, facts=brief.facts, findings=findings(brief), images=inline, weak_p=WEAK_P, written_at=written_at
    ).lstrip()


def _sheet(rows: list[Row]) -> list[list[object]]:
    cells = ([round(cell, _DIGITS) if isinstance(cell, float) else cell for cell in row.values()] for row in rows)
    return [list(rows[0]), *cells]


def _marked(sentence: str, term: str) -> Markup:
    return Markup("<mark>{}</mark>").format(term).join(re.split(rf"(?<!\w){re.escape(term)}(?!\w)", sentence))
