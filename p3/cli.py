"""The `p3` command. Each command imports what it needs when it runs, so that the light ones start at once."""

import errno
import gc
import logging
import os
import signal
import sys
from typing import NoReturn

import typer

from p3.commands import analysis, evaluate, pipeline, reading, review, scheduling, texts, upkeep
from p3.guard import guarded
from p3core.errors import InputError, ModelError, SourceError
from warehouse.errors import WarehouseError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_FULL_DISK = ". The disk is full. What was committed is safe: free some space, and the same command goes on."

app = typer.Typer(
    help="Shows how news is slanted, and keeps machines from changing the slant. Start with `p3 run --sample`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(pipeline.run, pipeline.ingest, pipeline.scrape, pipeline.train, evaluate.evaluate),
    *(reading.query, reading.status, reading.report, reading.export),
    *(analysis.search, analysis.brief),
    *(texts.stance, texts.summarize, texts.flip),
    *(scheduling.serve, scheduling.deploy, upkeep.compact, upkeep.doctor, upkeep.forget),
):
    app.command()(command)
app.add_typer(review.app, name="review")
app.add_typer(upkeep.models_app, name="models")
for group in (app, review.app, upkeep.models_app):
    for entry in (*group.registered_commands, group.registered_callback):
        if entry and entry.callback:
            entry.callback = guarded(entry.callback)


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from p3.terminal import say

        say(record.getMessage())


def main() -> None:
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    # By default OpenMP threads spin while they wait, which is ruinous as soon as anything else uses a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    for package in ("p3", "flows", "tasks", "p3core"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [_StandardError()], False
        logger.setLevel(logging.INFO)
    interrupts = _note_interrupts()
    try:
        app(prog_name="p3")
    except BaseException as error:
        if interrupts:  # DuckDB and other libraries turn a KeyboardInterrupt into errors of their own
            _exit(INTERRUPTED, "Interrupted. What was committed is safe, and the same command goes on from there.")
        if not isinstance(error, InputError | WarehouseError | ModelError | SourceError | OSError):
            raise
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        code = BAD_INPUT if isinstance(error, InputError | WarehouseError) else FAILED
        _exit(code, f"{error}{_FULL_DISK if is_full else ''}")
    finally:
        gc.freeze()  # or the interpreter would search them all on its way out


def _note_interrupts() -> list[int]:
    """Returns a list that grows with each Ctrl-C."""

    def interrupt(number: int, frame: object) -> None:
        interrupts.append(number)
        logging.disable()  # or Prefect would log a traceback for each step that it cut short
        raise KeyboardInterrupt

    interrupts: list[int] = []
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a shell's background job ignores it
        signal.signal(signal.SIGINT, interrupt)
    return interrupts


def _exit(code: int, message: str) -> NoReturn:
    from p3.terminal import say

    say(f"p3: {message}")
    sys.exit(code)
