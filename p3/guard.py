"""What every command does first: refuse URLs as paths, finish a stopped `p3 forget`, and record an early failure."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from warehouse.errors import WarehouseError, refuse_url

_MONITORED = ("run", "scrape", "ingest")  # commands that cron may start, with nobody there to read an error


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def call(**given: Any) -> None:
        for name, value in given.items():
            if isinstance(value, Path):
                refuse_url(value, f"--{name.replace('_', '-')}")
        if "warehouse" not in given or given.get("sample"):
            return command(**given)
        from tasks.common.configuration import warehouse_folder

        folder = warehouse_folder(given["warehouse"])
        _finish_forgetting(folder)
        if command.__name__ not in _MONITORED or given.get("dry_run") or given.get("plan"):
            return command(**given)
        from tasks.upkeep.health import early_failure_recorded

        with early_failure_recorded(folder, command.__name__):
            return command(**given)

    return call


def _finish_forgetting(folder: str) -> None:
    """If it cannot be finished, this only warns, so that queries and repairs still work."""
    from warehouse.files import ERASURE_PLAN

    if not (Path(folder).expanduser() / ERASURE_PLAN).exists():
        return
    from p3.terminal import say
    from tasks.upkeep.forget import forgetting_run
    from warehouse.runs import is_any_alive
    from warehouse.store import Warehouse

    if is_any_alive(warehouse := Warehouse(folder)):  # that run is at work on it
        return
    say("Finishing a `p3 forget` that was stopped halfway")
    try:
        with forgetting_run(warehouse):
            pass
    except (WarehouseError, OSError) as error:
        say(f"It cannot be finished yet, so its articles may still be shown: {error}")
