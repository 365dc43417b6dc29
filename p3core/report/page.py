"""Filling the template. Every text is escaped, and the page's policy lets it run its own script and load nothing."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from p3core.report import charts, findings

FOLDER = Path(__file__).parent
SCRIPTS = ("address.js", "search.js", "cards.js", "list.js", "outlets.js", "views.js")  # each uses those before it


def render(content: Mapping[str, Any]) -> str:
    script = "\n".join((FOLDER / "scripts" / name).read_text("utf-8") for name in SCRIPTS)
    templates = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": "{:,}".format, "decimal": "{:.3f}".format}
    return templates.get_template("report.html").render(
        **content,
        charts=charts,
        findings=findings,
        style=Markup((FOLDER / "report.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
