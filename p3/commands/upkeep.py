"""The commands that look after a warehouse. They do not start Prefect."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from p3 import options
from p3.launch import existing_warehouse
from p3core.errors import InputError

if TYPE_CHECKING:
    from warehouse.store import Warehouse

models_app = typer.Typer(help="List the models, promote one, or roll one back.", rich_markup_mode=None)


def compact(
    drop_damaged: Annotated[bool, typer.Option("--drop-damaged", help="Give up the batches that are damaged.")] = False,
    warehouse: options.Warehouse = None,
) -> None:
    """Merge all batches into one, and drop old snapshots. Runs and queries can go on meanwhile."""
    from p3.terminal import plain
    from warehouse import compaction
    from warehouse.runs import recorded_run
    from warehouse.snapshot import publish

    store = _opened(warehouse, "compact")
    for folder in compaction.drop_damaged(store) if drop_damaged else ():
        print(plain(f"Gave up a damaged batch. What is left of it is in {folder}"))
    with recorded_run(store, "compact") as run:
        print(f"Merged {compaction.compact(run):,} batches")
    publish(store, afresh=drop_damaged)


def forget(
    outlet: Annotated[list[str] | None, typer.Option(metavar="NAME", help="All of this outlet's articles.")] = None,
    url: Annotated[list[str] | None, typer.Option(help="The article at this address.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the articles, and remove nothing.")] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Let them be collected again. Nothing comes back by itself.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask on a terminal.")] = False,
    warehouse: options.Warehouse = None,
) -> None:
    """Remove articles for good, with their pages and all that was derived from them, and keep them out."""
    from p3.terminal import say
    from tasks import forget as forgetting
    from tasks.configuration import load_settings
    from tasks.report import write_report
    from warehouse.runs import recorded_run
    from warehouse.snapshot import publish

    if not (outlet or url):
        raise InputError("give --outlet or --url")
    settings = load_settings(warehouse=warehouse)
    store = existing_warehouse(settings, "forget")
    request = forgetting.request_for(store, settings, outlet or [], url or [])
    if dry_run or (sys.stdin.isatty() and not (yes or undo)):
        print(f"{len(forgetting.articles_named(store, request)):,} stored articles match")
        if dry_run or not typer.confirm("Remove them for good?"):
            return
    if undo:
        with recorded_run(store, "forget --undo") as run:
            print(f"{forgetting.remember(run, request)} of them can be collected again")
        return
    say("Waiting for runs and queries that are under way, if there are any")
    with recorded_run(store, "forget", alone=True) as run:
        print(f"Removed {forgetting.forget(run, request):,} articles")
        write_report(store)
    publish(store, afresh=True)


@models_app.callback(invoke_without_command=True)
def models(context: typer.Context, warehouse: options.Warehouse = None) -> None:
    context.obj = warehouse
    if not context.invoked_subcommand:
        list_models(context, warehouse)


@models_app.command("list")
def list_models(context: typer.Context, warehouse: options.Warehouse = None) -> None:
    """Each model, whether it is in use, and why."""
    from p3.overview import print_models

    print_models(_opened(warehouse or context.obj, "have models of"))


@models_app.command()
def promote(context: typer.Context, model_id: str, warehouse: options.Warehouse = None) -> None:
    """Put a stored model in use, whatever it scored."""
    _change(warehouse or context.obj, "promote", model_id)


@models_app.command()
def rollback(context: typer.Context, role: str, warehouse: options.Warehouse = None) -> None:
    """Go back to the model that had this role before the current one."""
    _change(warehouse or context.obj, "rollback", role)


def _change(warehouse: str | None, action: str, name: str) -> None:
    from p3.overview import print_models
    from tasks.models import promote, roll_back
    from tasks.stances import score_stances
    from warehouse.runs import recorded_run
    from warehouse.snapshot import publish

    store = _opened(warehouse, "have models of")
    with recorded_run(store, f"models {action}") as run:
        (promote if action == "promote" else roll_back)(run, name)
        score_stances(run)  # `stances` shows only the current model's
    publish(store)
    print_models(store)


def _opened(warehouse: str | None, purpose: str) -> "Warehouse":
    from tasks.configuration import load_settings

    return existing_warehouse(load_settings(warehouse=warehouse), purpose)
