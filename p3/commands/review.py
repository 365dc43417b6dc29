"""Blind reviews of flips and summaries. These commands do not start Prefect."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from p3 import options
from p3.pipeline import Pipeline

app = typer.Typer(help="Run a blind review of flips or summaries.", no_args_is_help=True, rich_markup_mode=None)


@app.command("export")
def export_sheets(
    path: Annotated[
        str | None, typer.Argument(metavar="[PATH]", help="A file to sample from, instead of the warehouse.")
    ] = None,
    task: Annotated[Literal["flip", "summarize"], typer.Option(help="What to review.")] = "flip",
    split: Annotated[
        Literal["test", "validation", "train"], typer.Option(help="The warehouse's split to use.")
    ] = "test",
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the sheets go.")] = Path("review"),
    reviewers: Annotated[
        int, typer.Option(min=1, max=100, help="How many reviewers. Each gets a differently shuffled sheet.")
    ] = 3,
    method: options.Methods = None,
    limit: Annotated[int | None, typer.Option(help="How many articles to review. By default 100.")] = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Write a sheet for each reviewer. The outputs are shuffled and unnamed, and flips are mixed with real pairs."""

    from p3.terminal import plain
    from p3core.review.questions import FLIPS, SUMMARIES
    from tasks.evaluate import review
    from tasks.evaluate.trial import Trial
    from warehouse.runs import recorded_run

    is_of_flips = task == "flip"
    pipeline = Pipeline(warehouse, limit=limit)
    settings, store = pipeline.settings, pipeline.warehouse if path else pipeline.stored_news("review")
    names = tuple(method or (settings.flip_methods if is_of_flips else settings.summary_methods))
    for name in names:  # a misspelt or untrained method is refused before anything slow starts
        (pipeline.flipper(name) if is_of_flips else pipeline.summarizer(name)).require_model()
    trial = Trial(pipeline.dumps(path, None, None, None) if path else None, split, names)
    with recorded_run(store, "review export") as run:
        for file in review.export_sheets(run, settings, trial, out, reviewers, FLIPS if is_of_flips else SUMMARIES):
            print(plain(file))


@app.command("fill")
def fill_sheet(
    sheet: Annotated[Path, typer.Argument(metavar="SHEET", exists=True, dir_okay=False, help="An exported sheet.")],
) -> None:
    """Have the configured language model answer a sheet. Its answers go in a copy named after the model."""
    from p3.terminal import plain
    from tasks.evaluate import review

    print(plain(review.fill_sheet(Pipeline().settings.language_model, sheet)))


@app.command("import")
def import_sheets(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", exists=True, help="Sheets, or a folder of them.")],
    warehouse: options.Warehouse = None,
) -> None:
    """Store the answers, and print the results. They include how far the reviewers agree."""
    from p3.review_tables import print_review
    from tasks.evaluate import review
    from warehouse.runs import recorded_run
    from warehouse.snapshot import publish

    store = Pipeline(warehouse).warehouse
    with recorded_run(store, "review import") as run:
        datasets = review.import_sheets(run, paths)
    publish(store)
    for dataset in datasets:
        print_review(store, dataset)
