"""Writing a brief's folder. Every text is escaped, and the page runs no script and loads nothing."""

import base64
import datetime as dt
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from p3core.brief import content
from p3core.brief.charts import charts
from p3core.brief.content import TABLES, Brief
from p3core.brief.findings import findings
from p3core.text import spreadsheets

FOLDER = Path(__file__).parent
PAGE, WORKBOOK = "brief.html", "tables.xlsx"
_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}
_DIGITS = 4


def write(brief: Brief, folder: Path, chart_form: str, table_form: str, written_at: dt.datetime) -> Path:
    """An earlier brief in the folder is replaced whole, so that none of its charts passes for this one's."""
    images = charts(brief, chart_form)
    page = render(brief, images, chart_form, written_at)
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / PAGE).exists():
        for name in (WORKBOOK, *(f"{table}.{form}" for table in TABLES for form in ("csv", *_MEDIA_TYPES))):
            (folder / name).unlink(missing_ok=True)
    for name, image in images.items():
        (folder / f"{name}.{chart_form}").write_bytes(image)
    sheets = {name: _sheet(rows) for name in TABLES if (rows := getattr(brief, name))}
    if table_form == "xlsx":
        spreadsheets.write_xlsx(folder / WORKBOOK, sheets)
    else:
        for name, rows in sheets.items():
            with (folder / f"{name}.csv").open("w", encoding="utf-8-sig", newline="") as file:  # as Excel wants it
                spreadsheets.write_csv(file, rows)
    (folder / PAGE).write_text(page, "utf-8")
    return folder / PAGE


def render(brief: Brief, images: dict[str, bytes], form: str, written_at: dt.datetime) -> str:
    templates = Environment(loader=FileSystemLoader(FOLDER), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"number": "{:,}".format, "signed": "{:+.1f}".format, "marked": _marked}
    templates.filters |= {"percent": content.percent, "day": content.day, "counted": content.counted}
    templates.tests["web_address"] = lambda url: (url or "").lower().startswith(("http://", "https://"))
    return (
        templates.get_template(PAGE)
        .render(
            brief=brief,
            facts=brief.facts,
            findings=findings(brief),
            images={
                name: f"data:{_MEDIA_TYPES[form]};base64,{base64.b64encode(own).decode()}"
                for name, own in images.items()
            },
            written_at=written_at,
        )
        .lstrip()
    )


def _sheet(rows: list[content.Row]) -> list[list[object]]:
    cells = ([round(cell, _DIGITS) if isinstance(cell, float) else cell for cell in row.values()] for row in rows)
    return [list(rows[0]), *cells]


def _marked(sentence: str, term: str) -> Markup:
    return Markup("<mark>{}</mark>").format(term).join(re.split(rf"(?<!\w){re.escape(term)}(?!\w)", sentence))
