"""The commands that read the warehouse. They never start Prefect."""

import datetime as dt
import re
import sys
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Annotated, Literal

import typer

from p3 import options
from p3.options import DEGRADED
from p3.pipeline import Pipeline
from p3core.errors import InputError

RUNS_SHOWN = 5
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}


def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="A DuckDB query. `SHOW TABLES` lists the tables.")],
    form: Annotated[Literal["table", "csv", "jsonl", "parquet"], typer.Option("--format")] = "table",
    warehouse: options.Warehouse = None,
) -> None:
    """Run a SQL query on the warehouse as it is now."""
    from p3.formats import WRITERS
    from p3.terminal import say

    pipeline = Pipeline(warehouse)
    if not pipeline.warehouse.exists():
        say(f"There is no warehouse at {pipeline.warehouse.folder} yet, so its tables are empty.")
    if form == "table":  # Rich loads while DuckDB works, which is outside the interpreter's lock
        Thread(target=import_module, args=["rich.table"]).start()
    with pipeline.reading(sql) as connection:
        WRITERS[form](connection, sql, sys.stdout.buffer)


def status(
    max_age: Annotated[
        str | None, typer.Option(metavar="AGE", help="Fail unless a run has succeeded within this time, such as 26h.")
    ] = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Show the latest runs, the models, and what the warehouse holds."""
    from p3 import overview
    from p3.terminal import print_table, say
    from tasks.common.configuration import load_settings, warehouse_folder
    from tasks.publish.tallies import row_counts
    from tasks.upkeep.health import ailment, latest_runs
    from warehouse.store import Warehouse

    if max_age is not None and not (age := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([mhd])", max_age.lower())):
        raise InputError(f"--max-age {max_age} is not an age such as 90m, 26h or 8d")
    store = Warehouse(warehouse_folder(warehouse))
    if not store.exists():
        load_settings(warehouse=warehouse)
        print(f"There is no warehouse at {store.folder} yet. Start with `p3 run --sample` or `p3 run PATH`.")
    else:
        if runs := latest_runs(store, RUNS_SHOWN):
            print_table(list(runs[0]), [list(row.values()) for row in runs], "Latest runs")
        overview.print_models(store)
        overview.print_contents(row_counts(store))
        overview.print_figures(store, ["test"])
        overview.print_stance_figures(store)
        overview.print_location(store)
    if max_age and age and (found := ailment(store, dt.timedelta(**{_UNITS[age[2]]: float(age[1])}))):
        say(f"p3: {found.message}")
        raise typer.Exit(DEGRADED if found.is_degraded else 1)
    load_settings(warehouse=warehouse)  # last, so that a wrong setting does not hide the runs that it made fail


def export(
    table: Annotated[
        str | None,
        typer.Argument(metavar="[TABLE]", help="A table or view, or `pairs`. By default, the analysts' tables."),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Write TABLE.parquet in this folder, or at an address such as s3://news."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The file to write. By default it is named after the table.")
    ] = None,
    form: Annotated[
        Literal["parquet", "csv", "jsonl", "hf"] | None,
        typer.Option("--format", help="The file's format. By default it follows the suffix of --out."),
    ] = None,
    warehouse: options.Warehouse = None,
) -> None:
    """Export tables for other tools. The formats are Parquet, CSV, JSON lines and Hugging Face data sets."""
    from p3 import formats
    from p3.terminal import plain
    from tasks.publish.export import view_named

    if to is not None or not table:
        if out or form not in (None, "parquet"):
            raise InputError("--out and --format go with one TABLE, and not with --to, which always writes Parquet")
        _export_tables(Pipeline(warehouse), to, table)
        return
    name = view_named(table)
    target = out or Path(name if form == "hf" else f"{name}.{form or 'parquet'}")
    with Pipeline(warehouse).stored_news("export").connect(name) as connection:
        formats.export(connection, name, target, form)
    print(plain(target))


def _export_tables(pipeline: Pipeline, to: str | None, table: str | None) -> None:
    from p3.terminal import plain
    from tasks.common.settings import ExportSettings
    from tasks.publish.export import export_tables

    try:
        address = pipeline.settings.export.to if to is None else ExportSettings(to).to
    except ValueError as error:
        raise InputError(str(error)) from error
    if not address:
        raise InputError("name a TABLE, or say where the analysts' tables go with --to or the setting export.to")
    tables = [table] if table else pipeline.settings.export.tables
    for name, rows in export_tables(pipeline.stored_news("export"), address, tables).items():
        print(plain(f"{rows:>9,} rows in {address.rstrip('/')}/{name}.parquet"))


def report(
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", dir_okay=False, help="The file to write. By default report.html in the warehouse."
        ),
    ] = None,
    since: options.FirstDay = None,
    until: options.LastDay = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Include every event, however large the page gets.")
    ] = False,
    warehouse: options.Warehouse = None,
) -> None:
    """Write the report: one HTML page that works offline."""
    from p3.terminal import plain
    from tasks.publish.report import write_report
    from warehouse.files import REPORT

    if since and until and since > until:
        raise InputError(f"--since {since} is after --until {until}")
    store = Pipeline(warehouse).warehouse
    print(plain(write_report(store, out or (None if store.exists() else Path(REPORT)), since, until, everything)))
