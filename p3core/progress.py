"""Progress of long steps, on standard error: a bar on a terminal, and a line now and then in a log."""

import datetime as dt
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

log = logging.getLogger(__name__)
console = Console(stderr=True)

SECONDS_BETWEEN_LINES = 15


@contextmanager
def progress(step: str, total: int | None, done: int = 0, *, is_shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of items just finished. `done` is what an earlier run finished."""
    if not is_shown or total == done:
        yield lambda items: None
        return
    if console.is_terminal:
        from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
        with Progress(*columns, console=console, speed_estimate_period=300, redirect_stdout=False) as bar:
            task = bar.add_task(step, total=total, completed=done)
            yield lambda items: bar.advance(task, items)
        return

    if total:
        log.info("%s: %s to do", step, f"{total - done:,}")
    started = last_line = time.monotonic()
    finished = 0

    def advance(items: int) -> None:
        nonlocal finished, last_line
        finished += items
        if finished and (now := time.monotonic()) - last_line >= SECONDS_BETWEEN_LINES:
            last_line = now
            if total is None:
                log.info("%s: %s so far", step, f"{finished:,}")
            else:
                left = dt.timedelta(seconds=round((total - done - finished) * (now - started) / finished))
                log.info("%s: %s of %s, %s left", step, f"{done + finished:,}", f"{total:,}", left)

    yield advance
