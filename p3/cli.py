"""The `p3` command. Each command imports what it needs when it runs, so that the light ones start at once."""

import errno
import gc
import logging
import os
import sys

import typer

from p3.commands import evaluate, pipeline, reading, review, scheduling, texts, upkeep
from p3core.errors import InputError, ModelError, SourceError
from warehouse.errors import WarehouseError

FAILED, BAD_INPUT = 1, 2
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
    *(texts.stance, texts.summarize, texts.flip),
    *(scheduling.serve, scheduling.deploy, upkeep.compact, upkeep.forget),
):
    app.command()(command)
app.add_typer(review.app, name="review")
app.add_typer(upkeep.models_app, name="models")


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from p3.terminal import say

        say(record.getMessage())


def main() -> None:
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    # By default OpenMP threads spin while they wait, which is ruinous as soon as anything else uses a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    for package in ("p3", "flows", "tasks", "p3core"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [_StandardError()], False
        logger.setLevel(logging.INFO)
    try:
        app(prog_name="p3")
    except (InputError, WarehouseError, ModelError, SourceError, OSError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        logging.getLogger("p3").error("p3: %s%s", error, _FULL_DISK if is_full else "")
        sys.exit(BAD_INPUT if isinstance(error, InputError | WarehouseError) else FAILED)
    finally:
        gc.freeze()  # or the interpreter would search them all on its way out
