"""Arguments and options that several commands share."""

import datetime as dt
from typing import Annotated

import typer

from p3core.errors import InputError

FAILED, BAD_INPUT, DEGRADED = 1, 2, 3  # exit codes

Warehouse = Annotated[
    str | None, typer.Option(metavar="FOLDER", help="The warehouse's folder. By default ./p3-warehouse.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object per line.")]
Input = Annotated[str, typer.Argument(metavar="INPUT", help="A text file, - for standard input, a URL or any dump.")]
Columns = Annotated[
    list[str] | None, typer.Option("--column", metavar="FIELD=NAME", help="Read a field from this column: text=body.")
]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How to read a date such as 01/02/2024.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The encoding of text files that are not UTF-8, such as cp1252.")
]
Group = Annotated[
    bool | None, typer.Option("--group/--no-group", help="Group articles that have no event into events.")
]
Outlets = Annotated[list[str] | None, typer.Option("--outlet", metavar="NAME", help="Collect only this outlet.")]
Methods = Annotated[
    list[str] | None, typer.Option("--method", metavar="METHOD", help="A method to use. It can be repeated.")
]
Words = Annotated[int | None, typer.Option(help="A summary's approximate length. By default 90.")]


def day(help_text: str) -> object:
    return typer.Option(parser=dt.date.fromisoformat, metavar="YYYY-MM-DD", help=help_text)


Since = Annotated[dt.date | None, day("Collect news from this day on.")]
Until = Annotated[dt.date | None, day("Collect news up to this day.")]
FirstDay = Annotated[dt.date | None, day("Leave out what is older than this day.")]
LastDay = Annotated[dt.date | None, day("Leave out what is newer than this day.")]


def column_mapping(columns: list[str] | None) -> dict[str, str]:
    for column in columns or []:
        if "=" not in column:
            raise InputError(f"--column {column} is not FIELD=NAME, such as text=body")
    return dict(column.split("=", 1) for column in columns or [])
