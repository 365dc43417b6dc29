"""Filling the template. The page's policy lets it run its own script and load nothing."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markupsafe import Markup

from p3core.report import charts, findings
from p3core.report.templates import templates

FOLDER = Path(__file__).parent
SCRIPTS = ("address.js", "search.js", "cards.js", "list.js", "outlets.js", "views.js")  # each uses those before it


def render(content: Mapping[str, Any]) -> str:
    script = "\n".join((FOLDER / "scripts" / name).read_text("utf-8") for name in SCRIPTS)
    template = templates(FOLDER).get_template("report.html")
    return template.render(
        **content,
        charts=charts,
        findings=findings,
        style=Markup((FOLDER / "report.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
