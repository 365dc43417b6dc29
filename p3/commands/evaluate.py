"""The command that measures the models and methods."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from p3 import options
from p3.launch import check_methods, checked_dumps, existing_warehouse, start_flow
from p3core.errors import InputError

if TYPE_CHECKING:
    from tasks.common.settings import Settings
    from tasks.evaluate.trial import Trial


class Task(StrEnum):
    STANCE = "stance"
    SUMMARIZE = "summarize"
    FLIP = "flip"
    ANALYSES = "analyses"


def evaluate(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Dumps, in place of the warehouse's articles.")
    ] = None,
    task: Annotated[list[Task] | None, typer.Option(help="Only this one. It can be repeated.")] = None,
    method: options.Methods = None,
    versus: Annotated[
        list[str] | None, typer.Option(metavar="METHOD", help="Also give paired differences from this summary method.")
    ] = None,
    split: Annotated[Literal["test", "validation", "train"], typer.Option(help="Of the warehouse.")] = "test",
    limit: Annotated[int | None, typer.Option(help="Articles to summarise and flip. By default 100.")] = None,
    words: options.Words = None,
    judge: Annotated[
        str | None, typer.Option(metavar="CHECKPOINT", help="A classifier, in place of p3's judge.")
    ] = None,
    faithfulness: Annotated[str | None, typer.Option(metavar="CHECKPOINT", help="An NLI model, or FactKB.")] = None,
    reference: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="ROUGE against this alone. `prompted` writes them.")
    ] = None,
    summaries: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your own, with `summary` and `id` or `text`.")
    ] = None,
    name: Annotated[str, typer.Option(help="The method that your own summaries count as.")] = "own",
    export_sample: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the sample's articles, and stop.")
    ] = None,
    weight: Annotated[list[float] | None, typer.Option(min=0, help="Sweep p3sum's guidance weight. Repeat it.")] = None,
    steps: Annotated[list[int] | None, typer.Option(min=1, help="Sweep p3sum's steps. Repeat it.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out faithfulness, fluency and timing.")] = False,
    column: options.Columns = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Measure the models and methods, and store the figures."""
    from tasks.common.configuration import load_settings
    from tasks.evaluate.trial import Trial

    given = {"summary_words": words, "faithfulness_model": faithfulness}
    settings = load_settings(warehouse=warehouse, limit=limit, **given)
    if judge and judge != settings.judge.model:  # labels that were set for another model are not this one's
        labels = () if settings.judge.model else settings.judge.labels
        settings = load_settings(warehouse=warehouse, limit=limit, judge={"model": judge, "labels": labels}, **given)
    named = _methods_by_task(method or [], task)
    is_of_summaries = any((summaries, export_sample, reference, faithfulness, words, weight, steps, versus))
    tasks = task or (
        [Task.SUMMARIZE]
        if is_of_summaries
        else list(named) or (_tasks_for(paths, column, encoding) if paths else list(Task))
    )
    if paths and Task.ANALYSES in tasks:
        raise InputError("the analyses are of the warehouse, so ingest the PATH first")
    if is_of_summaries and Task.SUMMARIZE not in tasks:
        raise InputError("these options go with --task summarize")
    if (summaries or export_sample) and len(paths or []) > 1:
        raise InputError("--summaries and --export-sample go with one PATH at most")
    if not paths:
        existing_warehouse(settings, "evaluate on")
    dumps = checked_dumps(paths, column, day_first, encoding) if paths else None
    trial = Trial(None, split, None, not quick, reference, summaries, name, tuple(weight or ()), tuple(steps or ()))
    trial = replace(trial, versus=tuple(dict.fromkeys(versus or ())))
    if export_sample:
        _export_sample(settings, replace(trial, dump=dumps), export_sample)
        return
    trials = {
        each.value: replace(trial, methods=named.get(each)) for each in (Task.SUMMARIZE, Task.FLIP) if each in tasks
    }
    compared = [each for each in trial.versus if not summaries or each != name]
    of_summaries = (*named.get(Task.SUMMARIZE, ()), *compared)
    check_methods(replace(settings, summary_methods=of_summaries, flip_methods=named.get(Task.FLIP, ())))
    if summaries:
        _check_own(summaries, name)
    start_flow("evaluate", settings, tasks=[each.value for each in tasks], trials=trials, dumps=dumps)


def _methods_by_task(names: list[str], tasks: list[Task] | None) -> dict[Task, tuple[str, ...]]:
    """`prompted` is of both tasks. It counts as a summary method unless --task flip is given."""
    if not names:
        return {}
    from p3core.flip import FLIPPERS
    from p3core.summarize import SUMMARIZERS

    kinds = {Task.SUMMARIZE: list(SUMMARIZERS), Task.FLIP: list(FLIPPERS)}
    found: dict[Task, tuple[str, ...]] = {}
    for name in names:
        kind = name.partition(":")[0]
        own = [task for task in tasks or kinds if kind in kinds.get(task, ())][: None if tasks else 1]
        if not own:
            known = dict.fromkeys(each for task in tasks or kinds for each in kinds.get(task, ()))
            raise InputError(f"method {name!r} is not one of {', '.join(known) or 'those of these tasks'}")
        found |= {task: (*found.get(task, ()), name) for task in own}
    return found


def _tasks_for(paths: list[str], column: list[str] | None, encoding: str | None) -> list[Task]:
    """What a dump is for: summaries where it has references, flips for Chen et al.'s pairs, and else stance."""
    from p3core.dumps.formats.parallel import parallel_files
    from p3core.records import Article

    if parallel_files(Path(paths[0])):
        return [Task.FLIP]
    if paths[0] == "-" or Path(paths[0]).is_fifo():
        return [Task.STANCE]
    dumps = checked_dumps(paths[:1], column, False, encoding)
    articles = (record for record in dumps.read() if isinstance(record, Article))
    return [Task.SUMMARIZE if (first := next(articles, None)) and first.references else Task.STANCE]


def _check_own(summaries: str, name: str) -> None:
    from p3core.summarize import SUMMARIZERS
    from tasks.evaluate.own_summaries import OwnSummaries

    if name.partition(":")[0] in (*SUMMARIZERS, "guide", "reference", ""):
        raise InputError(f"--name {name!r} is taken by p3. Choose another")
    if summaries != "-" and not Path(summaries).is_fifo():
        OwnSummaries(summaries, name)


def _export_sample(settings: "Settings", trial: "Trial", file: Path) -> None:
    import duckdb
    import pyarrow as pa

    from p3.formats import export
    from p3.terminal import say
    from tasks.evaluate.samples import summary_sample
    from warehouse.store import Warehouse

    rows = summary_sample(Warehouse(settings.warehouse), settings, trial).rows
    columns = {name: [row[name] and str(row[name]) for row in rows] for name in ("side", "headline", "text")}
    with duckdb.connect() as connection:
        connection.register("sample", pa.table({"id": [str(row["id"]) for row in rows]} | columns))
        export(connection, "sample", file, None)
    say(f"Wrote {len(rows):,} articles to {file}. Add a column `summary`, and give the file as --summaries.")
