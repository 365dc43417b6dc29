"""Text for people. Whatever a headline holds, it reaches the terminal as text and not as a control code."""

import logging
import re
import sys
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from p3core import LOGGERS

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WIDTH_IN_A_PIPE = 200


def plain(value: object) -> str:
    return "" if value is None else _CONTROL.sub("\ufffd", str(value))


def say(message: str) -> None:
    """A line on standard error, above any progress bar."""
    from p3core.progress import console

    console.print(plain(message), markup=False, highlight=False, emoji=False, soft_wrap=True)


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_log() -> None:
    """Print p3's progress and warnings on standard error, unless the caller has given its loggers a handler."""
    for logger in map(logging.getLogger, LOGGERS):
        if not logger.handlers:
            logger.addHandler(_StandardError())
            logger.setLevel(logging.INFO)
            logger.propagate = False


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(Text(plain(name)), overflow="fold") for name in header)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_PIPE)
    if title:
        console.print(Text(f"\n{title}", "bold"), soft_wrap=True)
    console.print(table)


def print_json(row: object, out: BinaryIO | None = None) -> None:
    import msgspec

    (out or sys.stdout.buffer).write(msgspec.json.encode(row, enc_hook=str) + b"\n")
