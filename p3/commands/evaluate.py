"""The command that measures the models and methods."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from p3 import options
from p3.pipeline import Pipeline
from p3core.errors import InputError


class Task(StrEnum):
    STANCE = "stance"
    SUMMARIZE = "summarize"
    FLIP = "flip"
    ANALYSES = "analyses"


def evaluate(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Files to evaluate on, instead of the warehouse.")
    ] = None,
    task: Annotated[list[Task] | None, typer.Option(help="Run only this task. It can be repeated.")] = None,
    method: options.Methods = None,
    versus: Annotated[
        list[str] | None, typer.Option(metavar="METHOD", help="Also give paired differences from this summary method.")
    ] = None,
    split: Annotated[
        Literal["test", "validation", "train"], typer.Option(help="The warehouse's split to use.")
    ] = "test",
    limit: Annotated[int | None, typer.Option(help="How many articles to test on. By default 100.")] = None,
    words: options.Words = None,
    judge: Annotated[
        str | None, typer.Option(metavar="CHECKPOINT", help="A classifier to grade stance with, instead of p3's judge.")
    ] = None,
    faithfulness: Annotated[
        str | None,
        typer.Option(metavar="CHECKPOINT", help="The model that measures faithfulness: an NLI model, or FactKB."),
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="Compute ROUGE against only these references. `prompted` has the language model write them.",
        ),
    ] = None,
    summaries: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Your own summaries, with the columns `summary` and `id` or `text`."),
    ] = None,
    name: Annotated[str, typer.Option(help="The method name under which your own summaries are stored.")] = "own",
    export_sample: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the sampled articles to a file, and stop.")
    ] = None,
    weight: Annotated[
        list[float] | None, typer.Option(min=0, help="A guidance weight to try for p3sum. It can be repeated.")
    ] = None,
    steps: Annotated[
        list[int] | None, typer.Option(min=1, help="A number of steps to try for p3sum. It can be repeated.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out faithfulness, fluency and timing.")] = False,
    column: options.Columns = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Measure the models and methods, and store the figures."""
    from p3.closing import after_evaluating
    from p3.evaluation import Evaluation

    if export_sample and task and Task.SUMMARIZE not in task:
        raise InputError("--export-sample goes with --task summarize")
    pipeline = Pipeline(warehouse, limit=limit)
    evaluation = Evaluation(
        pipeline,
        paths,
        tasks=[each.value for each in task or ()],
        methods=method,
        versus=versus,
        split=split,
        words=words,
        judge=judge,
        faithfulness=faithfulness,
        reference=reference,
        summaries=summaries,
        name=name,
        weights=weight or (),
        steps=steps or (),
        quick=quick,
        columns=options.column_mapping(column),
        day_first=day_first,
        encoding=encoding,
    )
    if export_sample:
        _export_sample(evaluation.sample(), export_sample)
    else:
        after_evaluating(pipeline.warehouse, evaluation.run(), evaluation.chosen_tasks)


def _export_sample(rows: list[dict[str, Any]], file: Path) -> None:
    import duckdb
    import pyarrow as pa

    from p3.formats import export
    from p3.terminal import say

    columns = {name: [row[name] and str(row[name]) for row in rows] for name in ("side", "headline", "text")}
    with duckdb.connect() as connection:
        connection.register("sample", pa.table({"id": [str(row["id"]) for row in rows]} | columns))
        export(connection, "sample", file, None)
    say(f"Wrote {len(rows):,} articles to {file}. Add a column `summary`, and give the file as --summaries.")
