"""Storing figures."""

from pathlib import Path, PurePath

from warehouse.batch import Batch, to_arrow
from warehouse.store import Row, Warehouse
from warehouse.views import BY_METHOD

_SPLIT_NAMES = ("train", "validation", "valid", "val", "dev", "test", "unseen outlets", "written texts")


def is_measured(warehouse: Warehouse, task: str, dataset: str, sample_id: str) -> bool:
    """Whether these figures are stored already. The `sample_id` must be a hash of everything that they depend on."""
    sql = "SELECT 1 FROM evaluations WHERE task = ? AND dataset = ? AND sample_id = ? LIMIT 1"
    return bool(warehouse.rows(sql, task, dataset, sample_id))


def dataset_name(location: str) -> str:
    """A dump's file name, with its folder where that alone is a split's name, as in cnn_dm/test or xsum/test.jsonl."""
    path = PurePath(location)
    is_generic = path.name.partition(".")[0].lower() in _SPLIT_NAMES
    return (
        f"{path.parent.name or '.'}/{path.name}" if is_generic and (path.parent.name or not path.suffix) else path.name
    )


def store_figures(batch: Batch, task: str, dataset: str, rows: list[Row], location: str | None = None) -> None:
    """Write a task's figures on a data set, unless `evaluations` shows them already. `location` is that of a dump.

    Where a method's figures are shown along with more, such as those of a thorough evaluation, all those stay.
    """
    origin = str(Path(location).resolve()) if location and Path(location).exists() else location
    about = {"task": task, "dataset": dataset, "origin": origin}
    sql = "SELECT * EXCLUDE (run_id) FROM evaluations WHERE task = ? AND dataset = ? AND origin IS NOT DISTINCT FROM ?"
    shown = {tuple(row.values()) for row in batch.warehouse.rows(sql, task, dataset, origin)}
    new = to_arrow("evaluations", [row | about for row in rows]).to_pylist()
    if task in BY_METHOD:
        changed = {row["method"] for row in new if tuple(row.values()) not in shown}
        batch.add("evaluations", [row for row in new if row["method"] in changed])
    elif {tuple(row.values()) for row in new} != shown:
        batch.add("evaluations", new)
