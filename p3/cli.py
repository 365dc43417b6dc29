"""The `p3` command. Each command imports what it needs when it runs, so that the light ones start at once."""

import errno
import gc
import logging
import os
import signal
import sys
import threading
from typing import NoReturn

import typer

from p3.commands import analysis, evaluate, pipeline, reading, review, scheduling, texts, upkeep
from p3.guard import guarded
from p3.options import BAD_INPUT, FAILED
from p3.terminal import say, show_log
from p3core.errors import InputError, ModelError, SourceError
from warehouse.errors import WarehouseError

_FULL_DISK = ". The disk is full. What was committed is safe: free some space, and the same command continues."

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


def main() -> None:
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    # By default OpenMP threads spin while they wait, which is very slow as soon as anything else uses a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    show_log()
    signals = _note_signals()
    try:
        app(prog_name="p3")
    except BaseException as error:
        if signals:  # DuckDB and other libraries turn a KeyboardInterrupt into errors of their own
            _exit_interrupted(signals[0])
        if not isinstance(error, InputError | WarehouseError | ModelError | SourceError | OSError):
            raise
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        say(f"p3: {error}{_FULL_DISK if is_full else ''}")
        sys.exit(BAD_INPUT if isinstance(error, InputError | WarehouseError) else FAILED)
    finally:
        gc.freeze()  # or the interpreter would search them all on its way out


def _note_signals() -> list[int]:
    """Ctrl-C and SIGTERM both stop a command. Returns a list to which each of them adds its number."""

    def interrupt(number: int, frame: object) -> None:
        signals.append(number)
        logging.disable()  # or Prefect would log a traceback for each stage that was stopped
        raise KeyboardInterrupt

    signals: list[int] = []
    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a shell's background job ignores it
        signal.signal(signal.SIGINT, interrupt)
    return signals


def _exit_interrupted(signal_number: int) -> NoReturn:
    say("p3: Interrupted. What was committed is safe, and the same command continues from there.")
    if any(not thread.daemon for thread in threading.enumerate() if thread is not threading.current_thread()):
        sys.stdout.flush()
        os._exit(128 + signal_number)  # Python would wait for the thread, which may be deep in a model for minutes
    sys.exit(128 + signal_number)
