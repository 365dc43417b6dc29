"""The commands that read the warehouse. They never start Prefect."""

from importlib import import_module
from threading import Thread
from typing import Annotated, Literal

import typer

from p3 import options
from p3core.errors import InputError

RUNS_SHOWN = 5
_READING = {"SELECT", "EXPLAIN", "PRAGMA", "CALL", "COPY", "MULTI"}  # kinds of statement


def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="A DuckDB query. `SHOW TABLES` lists the tables.")],
    form: Annotated[Literal["table", "csv", "jsonl", "parquet"], typer.Option("--format")] = "table",
    warehouse: options.Warehouse = None,
) -> None:
    """Run a SQL query on the warehouse as it is now."""
    import duckdb

    from p3.formats import WRITERS
    from p3.settings import load_settings
    from p3.terminal import say
    from warehouse.store import Warehouse
    from warehouse.views import VIEWS

    store = Warehouse(load_settings(warehouse=warehouse).warehouse)
    if not store.exists():
        say(f"There is no warehouse at {store.folder} yet, so its tables are empty.")
    if form == "table":  # Rich loads while DuckDB works, which is outside the interpreter's lock
        Thread(target=import_module, args=["rich.table"]).start()
    try:
        with store.connect(sql) as connection:
            statements = connection.extract_statements(sql)
            if not statements or statements[-1].type.name not in _READING:
                raise InputError("the SQL is not a query: `p3 query` reads the warehouse, and cannot change it")
            WRITERS[form](connection, sql)
    except duckdb.Error as error:
        if str(error).startswith("Catalog Error: Table"):  # DuckDB's own guess is among the few tables set up
            raise InputError(f"{str(error).splitlines()[0]} The tables are {', '.join(VIEWS)}") from error
        raise InputError(str(error)) from error


def status(warehouse: options.Warehouse = None) -> None:
    """Show the latest runs, the models, and what the warehouse holds."""
    from p3 import overview
    from p3.settings import load_settings
    from p3.terminal import print_table
    from warehouse.runs import is_alive
    from warehouse.store import Warehouse

    store = Warehouse(load_settings(warehouse=warehouse).warehouse)
    if not store.exists():
        print(f"There is no warehouse at {store.folder} yet. Start with `p3 run --sample` or `p3 run PATH`.")
        return
    runs = store.rows(
        """SELECT run_id, flow, status, date_trunc('second', started_at) AS started_utc,
                  to_seconds(date_diff('second', started_at, ended_at)) AS took, error
           FROM runs ORDER BY started_at DESC LIMIT ?""",
        RUNS_SHOWN,
    )
    for run in runs:
        if run["status"] == "running" and not is_alive(store, run["run_id"]):
            run["status"] = "killed"
    models = store.rows("SELECT role, model_id, is_current, n_train, verdict FROM models ORDER BY 1, 3 DESC, run_id")
    for title, rows in (("Latest runs", runs), ("Models", models)):
        if rows:
            print_table(list(rows[0]), [list(row.values()) for row in rows], title)
    overview.print_contents(store)
    overview.print_figures(store)
    overview.print_stance_figures(store)
    overview.print_location(store)
