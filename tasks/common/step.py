"""The decorator that makes a function a Prefect task inside a flow, and leaves it plain outside one."""

import errno
import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

from p3core.errors import UnreachableError

if TYPE_CHECKING:
    from prefect import Task

P = ParamSpec("P")
R = TypeVar("R")

RETRY_SECONDS = [2.0, 10.0]
_PASSING = {errno.ESTALE, errno.ETIMEDOUT, errno.ECONNRESET, errno.ENOLCK}  # what a network's file system gives


def step(function: Callable[P, R]) -> Callable[P, R]:
    """Commands that need no flow, such as a dry run, share the steps without paying for Prefect's start."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        context = sys.modules.get("prefect.context")
        if context is None or context.FlowRunContext.get() is None:
            return function(*args, **kwargs)
        return cast(Callable[P, R], as_task(function))(*args, **kwargs)

    return call


def as_task(function: Callable[..., R]) -> "Task[..., R]":
    """Resuming comes from the warehouse, so Prefect caches and stores nothing, and a retry does only what is left."""
    from prefect import Task
    from prefect.cache_policies import NO_CACHE

    retrying = {"retries": len(RETRY_SECONDS), "retry_delay_seconds": RETRY_SECONDS, "retry_condition_fn": _may_pass}
    return Task(function, cache_policy=NO_CACHE, persist_result=False, **cast(dict[str, Any], retrying))


def _may_pass(task: object, task_run: object, state: Any) -> bool:
    error = state.result(raise_on_failure=False)
    return isinstance(error, UnreachableError) or (isinstance(error, OSError) and error.errno in _PASSING)
