"""Progress of long steps, on standard error: a bar on a terminal, and a line now and then in a log."""

import datetime as dt
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING

from rich.console import Console

if TYPE_CHECKING:
    from rich.progress import Progress

log = logging.getLogger(__name__)
console = Console(stderr=True)

SECONDS_BETWEEN_LINES = 15
_bars_lock = threading.Lock()


@contextmanager
def progress(step: str, total: int | None, done: int = 0, *, is_shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of items just finished. `done` is what an earlier run finished."""
    if not is_shown or total == done:
        yield lambda items: None
        return
    if console.is_terminal:
        with _bar(step, total, done) as advance_bar:
            yield advance_bar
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


@contextmanager
def _bar(step: str, total: int | None, done: int) -> Iterator[Callable[[int], None]]:
    """Steps that run at the same time share one display. A finished bar is printed above those still running."""
    with _bars_lock:
        bars = _display()
        task = bars.add_task(step, total=total, completed=done)
        bars.start()
    try:
        yield partial(bars.advance, task)
    finally:
        with _bars_lock:
            last_state = bars.make_tasks_table(each for each in bars.tasks if each.id == task)
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()
            console.print(last_state)


@cache
def _display() -> "Progress":
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    return Progress(*columns, console=console, speed_estimate_period=300, redirect_stdout=False, transient=True)
