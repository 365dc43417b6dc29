"""Storing figures."""

from warehouse.batch import Batch, to_arrow
from warehouse.store import Row


def store_figures(batch: Batch, task: str, dataset: str, rows: list[Row]) -> None:
    """Write a task's figures on a data set whole, as `evaluations` shows one run's, unless it shows just these."""
    new = to_arrow("evaluations", [row | {"task": task, "dataset": dataset} for row in rows])
    sql = "SELECT * EXCLUDE (run_id) FROM evaluations WHERE task = ? AND dataset = ?"
    shown = batch.warehouse.rows(sql, task, dataset)
    if {tuple(row.values()) for row in new.to_pylist()} != {tuple(row.values()) for row in shown}:
        batch.add("evaluations", new)
