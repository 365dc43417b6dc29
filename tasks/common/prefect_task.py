"""How p3 makes a Prefect task."""

import errno
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from p3core.errors import UnreachableError

if TYPE_CHECKING:
    from prefect import Task

R = TypeVar("R")

RETRY_SECONDS = [2.0, 10.0]
_TRANSIENT = {errno.ESTALE, errno.ETIMEDOUT, errno.ECONNRESET, errno.ENOLCK}  # errors of a network file system


def as_task(function: Callable[..., R], name: str, **options: Any) -> "Task[..., R]":
    """Prefect caches and stores nothing. A retry does only what is left, because it finds the rest in the warehouse."""
    from prefect import Task
    from prefect.cache_policies import NO_CACHE

    options |= {
        "retries": len(RETRY_SECONDS),
        "retry_delay_seconds": RETRY_SECONDS,
        "retry_condition_fn": _is_transient,
    }
    return Task(function, name, cache_policy=NO_CACHE, persist_result=False, **options)


def _is_transient(task: object, task_run: object, state: Any) -> bool:
    error = state.result(raise_on_failure=False)
    return isinstance(error, UnreachableError) or (isinstance(error, OSError) and error.errno in _TRANSIENT)
