"""Storing figures."""

from warehouse.batch import Batch, to_arrow
from warehouse.store import Row, Warehouse
from warehouse.views import BY_METHOD


def is_measured(warehouse: Warehouse, task: str, dataset: str, sample_id: str) -> bool:
    """For figures that cost enough to skip, whose `sample_id` is then a hash of all that they rest on."""
    sql = "SELECT 1 FROM evaluations WHERE task = ? AND dataset = ? AND sample_id = ? LIMIT 1"
    return bool(warehouse.rows(sql, task, dataset, sample_id))


def store_figures(batch: Batch, task: str, dataset: str, rows: list[Row]) -> None:
    """Write a task's figures on a data set whole, as `evaluations` shows one run's, unless it shows just these."""
    new = to_arrow("evaluations", [row | {"task": task, "dataset": dataset} for row in rows])
    sql = "SELECT * EXCLUDE (run_id) FROM evaluations WHERE task = ? AND dataset = ?"
    methods = {row["method"] for row in rows}
    shown = [r for r in batch.warehouse.rows(sql, task, dataset) if task not in BY_METHOD or r["method"] in methods]
    if {tuple(row.values()) for row in new.to_pylist()} != {tuple(row.values()) for row in shown}:
        batch.add("evaluations", new)
