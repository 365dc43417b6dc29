"""Jinja as the report and a brief use it: every text is escaped, and a misspelt name is an error."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from p3core.text.display import counted, day, is_web_address, percent


def templates(folder: Path) -> Environment:
    found = Environment(loader=FileSystemLoader(folder), autoescape=True, undefined=StrictUndefined)
    found.filters |= {"counted": counted, "day": day, "percent": percent}
    found.filters |= {"number": "{:,}".format, "decimal": "{:.3f}".format, "signed": "{:+.1f}".format}
    found.tests["web_address"] = is_web_address
    return found
