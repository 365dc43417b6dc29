"""The commands that run a flow."""

import datetime as dt
from typing import Annotated, Literal

import typer

from p3 import options
from p3 import sample as samples
from p3.pipeline import Pipeline
from p3core.errors import InputError

Since = Annotated[dt.date | None, options.day("Collect, summarise and flip only news from this day on.")]
Until = Annotated[dt.date | None, options.day("Collect, summarise and flip only news up to this day.")]


def run(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Files or folders of articles to ingest first.")
    ] = None,
    sample: Annotated[bool, typer.Option("--sample", help=f"Run on invented news, in ./{samples.WAREHOUSE}.")] = False,
    scrape: Annotated[bool, typer.Option("--scrape", help="Scrape AllSides, feeds and outlets' sites first.")] = False,
    only: Annotated[
        list[str] | None, typer.Option(metavar="STAGE", help="Run only this stage, such as flip. It can be repeated.")
    ] = None,
    from_stage: Annotated[
        str | None,
        typer.Option("--from", metavar="STAGE", help="Run this stage and the later stages that depend on it."),
    ] = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[
        int | None, typer.Option(help="How many articles to summarise and flip, and to test on. By default 100.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Summarise and flip every article.")] = False,
    method: Annotated[list[str] | None, typer.Option(help="An extra summary method to run, such as p3sum.")] = None,
    regenerate: Annotated[bool, typer.Option("--regenerate", help="Replace the outputs of earlier models.")] = False,
    plan: Annotated[
        bool, typer.Option("--plan", help="Show what would be done and how long it should take, and run nothing.")
    ] = False,
    column: options.Columns = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    group: options.Group = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Run the pipeline, from ingesting news to writing the report."""
    from flows.graph import narrowed
    from p3 import closing

    if sample and (paths or scrape or "scrape" in (*(only or ()), from_stage)):
        raise InputError("--sample is invented news, so it does not mix with a PATH or --scrape")
    if everything and limit is not None:
        raise InputError("give --limit or --all, not both")
    pipeline = Pipeline(warehouse or (samples.WAREHOUSE if sample else None), limit=limit, group=group)
    if sample and "ingest" in (only or [from_stage or "ingest"]):
        paths = [str(samples.NEWS)]
    elif sample and not pipeline.warehouse.exists():
        narrowed((), only or (), from_stage)  # a misspelt stage is the first thing to mend
        raise InputError("the sample has not been ingested yet: run `p3 run --sample` first")
    asked = {
        **{"scrape": scrape, "only": only, "from_stage": from_stage, "since": since, "until": until},
        **{"everything": everything, "methods": method, "regenerate": regenerate},
        **{"columns": options.column_mapping(column), "day_first": day_first, "encoding": encoding},
        "max_flips": samples.MAX_FLIPS if sample and not everything and limit is None else None,
    }
    if plan:
        closing.print_plan(pipeline.plan(paths, **asked))
        return
    if sample and paths and not (method or only or pipeline.warehouse.exists()):
        samples.show_first_result(pipeline)
    closing.after_collecting(pipeline.warehouse, pipeline.run(paths, **asked), sample)


def ingest(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, archives or hf:NAME.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be stored, and store nothing.")] = False,
    as_json: options.Json = False,
    column: options.Columns = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    group: options.Group = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Read files of articles or outlet ratings into the warehouse."""
    if as_json and not dry_run:
        raise InputError("--json goes with --dry-run. For stored articles, use `p3 query --format jsonl`")
    pipeline, columns = Pipeline(warehouse, group=group), options.column_mapping(column)
    if dry_run:
        from p3.dry_run import show_ingest

        show_ingest(pipeline.settings, pipeline.dumps(paths, columns, day_first, encoding), as_json)
        return
    from p3.closing import after_collecting

    after_collecting(
        pipeline.warehouse, pipeline.ingest(paths, columns=columns, day_first=day_first, encoding=encoding)
    )


def scrape(
    since: options.Since = None,
    until: options.Until = None,
    outlet: options.Outlets = None,
    excerpts: Annotated[bool, typer.Option("--excerpts", help="Also fetch the full text of stored excerpts.")] = False,
    reparse: Annotated[bool, typer.Option("--reparse", help="Parse the stored pages again; fetch nothing.")] = False,
    group: options.Group = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Collect news from AllSides, feeds and outlets' sites."""
    from p3.closing import after_collecting

    pipeline = Pipeline(warehouse, group=group)
    outcome = pipeline.scrape(since=since, until=until, outlets=outlet, excerpts=excerpts, reparse=reparse)
    after_collecting(pipeline.warehouse, outcome)


def train(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="stance, summarizer, flipper, p3sum, or a flip baseline.")
    ],
    base: Annotated[str | None, typer.Option(metavar="CHECKPOINT", help="Fine-tune this pretrained model.")] = None,
    role: Annotated[
        Literal["stance", "small", "guide", "judge"] | None, typer.Option(help="Train only this stance model.")
    ] = None,
    preset: Annotated[
        Literal["small", "paper"] | None,
        typer.Option(help="The size of p3sum or of a flip baseline. By default small."),
    ] = None,
    learn_from: Annotated[
        str | None,
        typer.Option(metavar="METHOD", help="The method that writes missing summaries or slant labels."),
    ] = None,
    labels: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Labelled texts for the stance model, with the columns text and slant."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(help="How many articles --learn-from writes for. By default 100.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(min=0, help="Stop after this long. Run the same command to resume.")
    ] = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Train models, and use each if it beats the current one."""
    from p3.closing import after_training

    pipeline = Pipeline(warehouse, limit=limit)
    pipeline.train(models, minutes=minutes, base=base, role=role, preset=preset, learn_from=learn_from, labels=labels)
    after_training(pipeline.warehouse)
