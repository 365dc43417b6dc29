"""Blind reviews of flips. These commands do not start Prefect."""

from pathlib import Path
from typing import Annotated

import typer

from p3 import options
from p3.launch import check_methods, checked_dumps, existing_warehouse

app = typer.Typer(
    help="Have flips reviewed blind, with the questions of Chen et al.", no_args_is_help=True, rich_markup_mode=None
)


@app.command("export")
def export_sheets(
    path: Annotated[
        str | None, typer.Argument(metavar="[PATH]", help="Headlines, in place of the warehouse's.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the sheets go.")] = Path("review"),
    reviewers: Annotated[int, typer.Option(min=1, max=100, help="Each gets a sheet, in an order of its own.")] = 3,
    method: options.Methods = None,
    limit: Annotated[int | None, typer.Option(help="Headlines. By default 100.")] = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Write shuffled sheets that mix the methods' flips with the real pairs, and name neither."""
    from dataclasses import replace

    from p3.terminal import plain
    from tasks import review
    from tasks.configuration import load_settings
    from tasks.evaluate.trial import Trial
    from warehouse.runs import recorded_run
    from warehouse.store import Warehouse

    settings = load_settings(warehouse=warehouse, limit=limit, flip_methods=method or None)
    store = Warehouse(settings.warehouse) if path else existing_warehouse(settings, "review")
    check_methods(replace(settings, summary_methods=()))
    trial = Trial(checked_dumps([path], None, None) if path else None)
    with recorded_run(store, "review export") as run:
        for file in review.export_sheets(run, settings, trial, out, reviewers):
            print(plain(file))


@app.command("import")
def import_sheets(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", exists=True, help="Sheets, or a folder of them.")],
    warehouse: options.Warehouse = None,
) -> None:
    """Store the answers, and print the majority votes' tables and the reviewers' agreement."""
    from p3.review_tables import print_review
    from tasks import review
    from tasks.configuration import load_settings
    from warehouse.runs import recorded_run
    from warehouse.snapshot import publish
    from warehouse.store import Warehouse

    store = Warehouse(load_settings(warehouse=warehouse).warehouse)
    with recorded_run(store, "review import") as run:
        datasets = review.import_sheets(run, paths)
    publish(store)
    for dataset in datasets:
        print_review(store, dataset)
