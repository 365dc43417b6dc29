"""What the commands that run a flow share."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

import typer

from p3 import options
from p3core.errors import InputError

if TYPE_CHECKING:
    from flows.outcome import Outcome
    from tasks.collect.ingest import Dumps
    from tasks.common.settings import Settings
    from warehouse.store import Warehouse

DEGRADED = 3


def existing_warehouse(settings: "Settings", purpose: str) -> "Warehouse":
    from warehouse.store import Warehouse

    if not (warehouse := Warehouse(settings.warehouse)).exists():
        raise InputError(f"{settings.warehouse} holds no news to {purpose}: run `p3 ingest PATH` first")
    return warehouse


def checked_dumps(
    paths: list[str], column: list[str] | None, day_first: bool | None, encoding: str | None = None
) -> "Dumps":
    from tasks.collect.ingest import Dumps

    dumps = Dumps(tuple(paths), options.column_mapping(column), day_first, encoding)
    dumps.check()
    return dumps


def check_methods(settings: "Settings") -> None:
    """A misspelt or untrained method is refused before anything slow starts."""
    from tasks.common.methods import Methods
    from warehouse.store import Warehouse

    methods = Methods(Warehouse(settings.warehouse), settings)
    for method in (*map(methods.summarizer, settings.summary_methods), *map(methods.flipper, settings.flip_methods)):
        method.model_id  # noqa: B018


def start_flow(name: str, settings: "Settings", **parameters: Any) -> None:
    """Run the flow of that name, and print its closing tables."""
    from flows.server import prefect_server
    from p3 import overview
    from p3.paper_tables import print_paper_tables
    from p3.terminal import say
    from warehouse.store import Warehouse

    warehouse, tasks = Warehouse(settings.warehouse), parameters.get("tasks", ())
    warehouse.create()
    say("Starting Prefect")
    with prefect_server():
        from flows.outcome import DegradedError

        flow: Callable[..., Outcome] = getattr(import_module(f"flows.{name}"), name)
        try:
            outcome, degraded = flow(settings, **parameters), None
        except DegradedError as error:
            outcome, degraded = error.outcome, error
    if name not in ("train", "evaluate"):
        print(overview.rows_read(outcome.counts))
        overview.report_unrated(warehouse)
    overview.print_fetch_rates(warehouse, outcome.run_id)
    overview.print_contents(outcome.rows)
    overview.print_figures(warehouse, outcome.datasets)
    if "summarize" in tasks:
        print_paper_tables(warehouse, outcome.datasets)
        overview.print_cases(warehouse, outcome.datasets)
    if name == "run" or "stance" in tasks:
        overview.print_stance_figures(warehouse)
    overview.print_location(warehouse)
    if degraded:
        say(str(degraded))
        raise typer.Exit(DEGRADED)
