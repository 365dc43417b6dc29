"""The commands that look after a warehouse. They do not start Prefect."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from p3 import options
from p3.pipeline import Pipeline
from p3core.errors import InputError

if TYPE_CHECKING:
    from tasks.upkeep.mend import Damage

models_app = typer.Typer(help="List the models, promote one, or roll one back.", rich_markup_mode=None)


def compact(
    drop_damaged: Annotated[
        bool,
        typer.Option("--drop-damaged", help="Restore damaged files, and drop the rows that cannot be restored."),
    ] = False,
    warehouse: options.Warehouse = None,
) -> None:
    """Merge the warehouse's small files, and delete old snapshots. It is safe during runs and queries."""
    from tasks.upkeep.mend import KEPT, mend
    from warehouse import compaction
    from warehouse.runs import recorded_run
    from warehouse.snapshot import publish

    store = Pipeline(warehouse).stored_news("compact")
    if drop_damaged and (mended := mend(store, _confirm_mending)):
        lost = sum(damage.lost for damage in mended)
        print(f"Restored {sum(damage.rows for damage in mended) - lost:,} rows, and gave up {lost:,}")
        if lost:
            print(f"What is left of their files is in {KEPT}/, in the warehouse")
    with recorded_run(store, "compact") as run:
        print(f"Merged {compaction.compact(run):,} batches")
    publish(store)


def doctor(warehouse: options.Warehouse = None) -> None:
    """Check the warehouse for damaged files. It says how to repair them, and exits 1 if it finds any."""
    from p3.terminal import plain
    from tasks.upkeep.doctor import examine

    if not (findings := examine(Pipeline(warehouse).stored_news("examine"))):
        print("The warehouse is sound: its manifest, batches, spares, snapshot and models show no damage.")
        return
    for finding in findings:
        print(plain(f"{finding.fault}\n  {finding.remedy}"))
    raise typer.Exit(1)


def _confirm_mending(damages: "list[Damage]") -> None:
    from p3.terminal import plain

    print(plain("\n".join(map(str, damages))), flush=True)
    if (lost := sum(damage.lost for damage in damages)) and sys.stdin.isatty():
        typer.confirm(f"Give up {lost:,} rows?", abort=True)


def forget(
    outlet: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Remove all articles of this outlet, its desks and its site."),
    ] = None,
    url: Annotated[list[str] | None, typer.Option(help="Remove the article at this URL.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the articles, and remove nothing.")] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Allow them to be collected again. This does not restore them.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
    warehouse: options.Warehouse = None,
) -> None:
    """Remove articles permanently. Everything derived from them goes too, and they are not collected again."""
    from p3.terminal import say
    from tasks.upkeep import forget as forgetting
    from warehouse.runs import recorded_run

    if not (outlet or url):
        raise InputError("give --outlet or --url")
    pipeline = Pipeline(warehouse)
    store = pipeline.stored_news("forget")
    request = forgetting.request_for(store, pipeline.settings, outlet or [], url or [])
    if dry_run or (sys.stdin.isatty() and not (yes or undo)):
        print(f"{len(forgetting.articles_named(store, request)):,} stored articles match")
        if dry_run or not typer.confirm("Remove them for good?"):
            return
    if undo:
        with recorded_run(store, "forget --undo") as run:
            print(f"{forgetting.remember(run, request)} of them can be collected again")
        return
    say("Waiting for runs and queries that are under way, if there are any")
    with forgetting.forgetting_run(store) as run:
        print(f"Removed {forgetting.forget(run, request):,} articles")


@models_app.callback(invoke_without_command=True)
def models(context: typer.Context, warehouse: options.Warehouse = None) -> None:
    context.obj = warehouse
    if not context.invoked_subcommand:
        list_models(context, warehouse)


@models_app.command("list")
def list_models(context: typer.Context, warehouse: options.Warehouse = None) -> None:
    """List each model, whether it is in use, and why."""
    from p3.overview import print_models

    print_models(Pipeline(warehouse or context.obj).stored_news("have models of"))


@models_app.command()
def promote(context: typer.Context, model_id: str, warehouse: options.Warehouse = None) -> None:
    """Switch to a stored model, whatever it scored."""
    _change(warehouse or context.obj, "promote", model_id)


@models_app.command()
def rollback(context: typer.Context, role: str, warehouse: options.Warehouse = None) -> None:
    """Go back to the previous model for a role, such as stance."""
    _change(warehouse or context.obj, "rollback", role)


def _change(warehouse: str | None, action: str, name: str) -> None:
    from p3.overview import print_models
    from tasks.common.models import promote, roll_back
    from tasks.score.stances import score_stances
    from warehouse.runs import recorded_run
    from warehouse.snapshot import publish

    pipeline = Pipeline(warehouse)
    store = pipeline.stored_news("have models of")
    with recorded_run(store, f"models {action}") as run:
        (promote if action == "promote" else roll_back)(run, name)
        score_stances(run, pipeline.settings)  # `stances` shows only the current model's
    publish(store)
    print_models(store)
