"""The commands that run a flow."""

from collections.abc import Callable
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from p3 import options
from p3core.errors import InputError

if TYPE_CHECKING:
    from flows.outcome import Outcome
    from tasks.ingest import Dumps
    from tasks.settings import Settings

SAMPLE = Path(__file__).parents[1] / "sample" / "news.jsonl"
SAMPLE_WAREHOUSE = "p3-sample-warehouse"
DEGRADED = 3


def run(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Dumps to ingest first.")] = None,
    sample: Annotated[bool, typer.Option("--sample", help=f"Run on invented news, in ./{SAMPLE_WAREHOUSE}.")] = False,
    scrape: Annotated[bool, typer.Option("--scrape", help="Collect from AllSides, feeds and portals first.")] = False,
    since: options.Since = None,
    limit: Annotated[int | None, typer.Option(help="Articles to generate for, and to test on. By default 100.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Generate for every article.")] = False,
    column: options.Columns = None,
    day_first: options.DayFirst = None,
    group: options.Group = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Ingest, train, score, summarise, flip and evaluate."""
    from p3.settings import load_settings
    from tasks.scrape.scope import Scope
    from warehouse.store import Warehouse

    if sample and (paths or scrape):
        raise InputError("--sample is invented news, so it does not mix with a PATH or --scrape")
    if everything and limit is not None:
        raise InputError("give --limit or --all, not both")
    if since and not scrape:
        raise InputError("--since limits what is scraped, so it needs --scrape")
    if sample:
        paths, warehouse = [str(SAMPLE)], warehouse or SAMPLE_WAREHOUSE
    settings = load_settings(warehouse=warehouse, limit=limit, group=group)
    if not (paths or scrape or Warehouse(settings.warehouse).exists()):
        raise InputError(f"{settings.warehouse} holds no news yet: give a PATH, --scrape or --sample")
    dumps = _checked_dumps(paths, column, day_first) if paths else None
    _start("run", settings, dumps=dumps, scrape=Scope(since) if scrape else None, everything=everything)


def ingest(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, archives or hf:NAME.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be stored, and store nothing.")] = False,
    as_json: options.Json = False,
    column: options.Columns = None,
    day_first: options.DayFirst = None,
    group: options.Group = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Read dumps into the warehouse."""
    from p3.settings import load_settings

    if as_json and not dry_run:
        raise InputError("--json goes with --dry-run. For stored articles, use `p3 query --format jsonl`")
    settings, dumps = load_settings(warehouse=warehouse, group=group), _checked_dumps(paths, column, day_first)
    if dry_run:
        from p3.dry_run import show_ingest

        show_ingest(settings, dumps, as_json)
    else:
        _start("ingest", settings, dumps=dumps)


def scrape(
    since: options.Since = None,
    until: options.Until = None,
    outlet: options.Outlets = None,
    excerpts: Annotated[bool, typer.Option("--excerpts", help="Also fetch the full text of dumps' excerpts.")] = False,
    reparse: Annotated[bool, typer.Option("--reparse", help="Parse the stored pages again; fetch nothing.")] = False,
    group: options.Group = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Collect from AllSides, feeds and portals."""
    from p3.settings import load_settings
    from tasks.scrape.scope import Scope

    scope = Scope(since, until, tuple(outlet or ()))
    _start("scrape", load_settings(warehouse=warehouse, group=group), scope=scope, excerpts=excerpts, reparse=reparse)


def train(
    model: Annotated[Literal["stance", "flipper"], typer.Argument(help="stance includes the guide and the judge.")],
    base: Annotated[str | None, typer.Option(metavar="CHECKPOINT", help="Fine-tune this pretrained model.")] = None,
    role: Annotated[Literal["stance", "guide", "judge"] | None, typer.Option(help="Train only this one.")] = None,
    minutes: Annotated[float | None, typer.Option(min=0, help="Stop fine-tuning then. A later call goes on.")] = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Train a model, and use it if it beats the current one."""
    from p3.settings import load_settings

    if role and model != "stance":
        raise InputError("--role goes with `p3 train stance`")
    settings = load_settings(warehouse=warehouse)
    _need_news(settings, "train on")
    _start("train", settings, model=model, minutes=minutes, base=base, role=role)


class Task(StrEnum):
    STANCE = "stance"
    SUMMARIZE = "summarize"
    FLIP = "flip"
    ANALYSES = "analyses"


def evaluate(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Labelled dumps to test the stance models on.")
    ] = None,
    task: Annotated[list[Task] | None, typer.Option(help="Only this one. It can be repeated.")] = None,
    limit: Annotated[int | None, typer.Option(help="Test articles to summarise and flip. By default 100.")] = None,
    column: options.Columns = None,
    day_first: options.DayFirst = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Measure the models and methods, and store the figures."""
    from p3.settings import load_settings

    settings, tasks = load_settings(warehouse=warehouse, limit=limit), task or ([Task.STANCE] if paths else list(Task))
    if paths and set(tasks) != {Task.STANCE}:
        raise InputError("a PATH goes with --task stance. For the other tasks, ingest it first")
    if not paths:
        _need_news(settings, "evaluate on")
    dumps = _checked_dumps(paths, column, day_first) if paths else None
    _start("evaluate", settings, tasks=[each.value for each in tasks], dumps=dumps)


def _need_news(settings: "Settings", purpose: str) -> None:
    from warehouse.store import Warehouse

    if not Warehouse(settings.warehouse).exists():
        raise InputError(f"{settings.warehouse} holds no news to {purpose}: run `p3 ingest PATH` first")


def _checked_dumps(paths: list[str], column: list[str] | None, day_first: bool | None) -> "Dumps":
    from tasks.ingest import Dumps

    dumps = Dumps(tuple(paths), options.column_mapping(column), day_first)
    dumps.check()
    return dumps


def _start(name: str, settings: "Settings", **parameters: object) -> None:
    """Run the flow of that name, and print its closing tables."""
    from flows.server import prefect_server
    from p3 import overview
    from p3.terminal import say
    from warehouse.store import Warehouse

    warehouse = Warehouse(settings.warehouse)
    warehouse.create()
    say("Starting Prefect")
    with prefect_server():
        flow: Callable[..., Outcome] = getattr(import_module(f"flows.{name}"), name)
        outcome = flow(settings, **parameters)
    if name not in ("train", "evaluate"):
        print(overview.rows_read(outcome.counts))
        overview.report_unrated(warehouse)
    overview.print_fetch_rates(warehouse, outcome.run_id)
    overview.print_contents(warehouse)
    if name in ("run", "evaluate"):
        overview.print_figures(warehouse)
        overview.print_stance_figures(warehouse)
    overview.print_location(warehouse)
    if outcome.lost_sources:
        say(f"The run finished without what it used to have: {'; '.join(outcome.lost_sources)}")
        raise typer.Exit(DEGRADED)
