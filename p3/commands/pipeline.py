"""The commands that run a flow."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from p3 import options
from p3.launch import check_methods, checked_dumps, existing_warehouse, start_flow
from p3core.errors import InputError

SAMPLE = Path(__file__).parents[1] / "sample" / "news.jsonl"
SAMPLE_WAREHOUSE = "p3-sample-warehouse"
Trainable = Literal[
    "stance",
    "summarizer",
    "flipper",
    "p3sum",
    "autoencoder",
    "autoencoder-headlines",
    "pointer-generator",
    "delete-retrieve-generate",
]


def run(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Dumps to ingest first.")] = None,
    sample: Annotated[bool, typer.Option("--sample", help=f"Run on invented news, in ./{SAMPLE_WAREHOUSE}.")] = False,
    scrape: Annotated[bool, typer.Option("--scrape", help="Collect from AllSides, feeds and portals first.")] = False,
    since: options.Since = None,
    limit: Annotated[int | None, typer.Option(help="Articles to generate for, and to test on. By default 100.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Generate for every article.")] = False,
    method: Annotated[list[str] | None, typer.Option(help="A summary method to run too, such as p3sum.")] = None,
    regenerate: Annotated[bool, typer.Option("--regenerate", help="Write again what earlier models wrote.")] = False,
    column: options.Columns = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    group: options.Group = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Ingest, train, score, summarise, flip and evaluate."""
    from tasks.collect.scrape.scope import Scope
    from tasks.common.configuration import load_settings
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
    dumps = checked_dumps(paths, column, day_first, encoding) if paths else None
    settings = replace(settings, summary_methods=tuple(dict.fromkeys([*settings.summary_methods, *(method or ())])))
    check_methods(settings)
    scope = Scope(since) if scrape else None
    start_flow("run", settings, dumps=dumps, scrape=scope, everything=everything, regenerate=regenerate)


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
    """Read dumps into the warehouse."""
    from tasks.common.configuration import load_settings

    if as_json and not dry_run:
        raise InputError("--json goes with --dry-run. For stored articles, use `p3 query --format jsonl`")
    settings, dumps = load_settings(warehouse=warehouse, group=group), checked_dumps(paths, column, day_first, encoding)
    if dry_run:
        from p3.dry_run import show_ingest

        show_ingest(settings, dumps, as_json)
    else:
        start_flow("ingest", settings, dumps=dumps)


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
    from tasks.collect.scrape.scope import Scope
    from tasks.common.configuration import load_settings

    scope = Scope(since, until, tuple(outlet or ()))
    start_flow(
        "scrape", load_settings(warehouse=warehouse, group=group), scope=scope, excerpts=excerpts, reparse=reparse
    )


def train(
    model: Annotated[
        Trainable,
        typer.Argument(metavar="MODEL", help="stance, summarizer, flipper, p3sum, or a flip baseline."),
    ],
    base: Annotated[str | None, typer.Option(metavar="CHECKPOINT", help="Fine-tune this pretrained model.")] = None,
    role: Annotated[
        Literal["stance", "small", "guide", "judge"] | None, typer.Option(help="Train only this stance model.")
    ] = None,
    preset: Annotated[
        Literal["small", "paper"] | None, typer.Option(help="Of p3sum or a flip baseline. By default small.")
    ] = None,
    learn_from: Annotated[
        str | None,
        typer.Option(metavar="METHOD", help="Writes what lacks: summaries, or labels for stance."),
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your own texts for stance, with the columns text and slant.")
    ] = None,
    limit: Annotated[int | None, typer.Option(help="Articles for --learn-from. By default 100.")] = None,
    minutes: Annotated[float | None, typer.Option(min=0, help="Stop training then. A later call goes on.")] = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Train a model, and use it if it beats the current one."""
    from tasks.common.configuration import load_settings

    misplaced = {
        "--role": role and model != "stance",
        "--preset": preset and model in ("stance", "summarizer", "flipper"),
        "--learn-from": learn_from and model not in ("stance", "summarizer", "p3sum"),
        "--labels": labels and model != "stance",
        "--base": base and model not in ("stance", "flipper", "p3sum"),
    }
    if wrong := [option for option, is_wrong in misplaced.items() if is_wrong]:
        raise InputError(f"{wrong[0]} does not go with `p3 train {model}`")
    if model == "stance" and learn_from not in (None, "prompted"):
        raise InputError("the stance model learns from `--learn-from prompted` alone: the language model's labels")
    if model == "summarizer" and not (learn_from or "prompted").startswith("prompted"):
        raise InputError("the summariser learns from a language model alone: use `--learn-from prompted-rubric`")
    if base and role == "small":
        raise InputError("--base does not go with `--role small`, which is a bag of words")
    settings = load_settings(warehouse=warehouse, limit=limit)
    existing_warehouse(settings, "train on")
    check_methods(replace(settings, summary_methods=(learn_from,) if learn_from else (), flip_methods=()))
    chosen = {"minutes": minutes, "base": base, "role": role, "preset": preset or "small", "learn_from": learn_from}
    start_flow("train", settings, model=model, labels=labels, **chosen)
