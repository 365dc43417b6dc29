"""The decorator that makes a function a Prefect task inside a flow, and leaves it plain outside one."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")


def step(function: Callable[P, R]) -> Callable[P, R]:
    """Commands that need no flow, such as a dry run, share the steps without paying for Prefect's start."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        context = sys.modules.get("prefect.context")
        if context is None or context.FlowRunContext.get() is None:
            return function(*args, **kwargs)
        from prefect import task
        from prefect.cache_policies import NO_CACHE

        # Resuming comes from the warehouse, so Prefect caches and stores nothing.
        as_task = task(cache_policy=NO_CACHE, persist_result=False)(function)
        return cast(Callable[P, R], as_task)(*args, **kwargs)

    return call
