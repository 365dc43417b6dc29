"""Deleting rows from every file that holds them. The plan is saved first, so that any later run can finish the job."""

import json
import shutil
from collections.abc import Mapping

import pyarrow as pa

from warehouse.checksums import refuse_damaged
from warehouse.compaction import Doomed, compact
from warehouse.errors import WarehouseError
from warehouse.files import ERASURE_PLAN, REPORT, move_into_place
from warehouse.runs import Run
from warehouse.schema import TABLES
from warehouse.snapshot import publish
from warehouse.store import Row


def erase(run: Run, doomed: Doomed, added: Mapping[str, list[Row]]) -> None:
    """Delete the `doomed` rows, and write the `added` ones, which must have every column. The run must be exclusive."""
    warehouse = run.warehouse
    refuse_damaged(file for table in TABLES for file in warehouse.files(table, warehouse.batches()))
    (plan := run.scratch() / ERASURE_PLAN).write_text(json.dumps({"doomed": doomed, "added": added}, default=str))
    move_into_place(plan, warehouse.folder / ERASURE_PLAN)
    finish_erasure(run)


def finish_erasure(run: Run) -> None:
    """Carry out the saved plan. Every step is safe to repeat. The report is deleted, because it quotes the rows."""
    warehouse, file = run.warehouse, run.warehouse.folder / ERASURE_PLAN
    try:
        plan = json.loads(file.read_bytes())
    except ValueError as error:
        raise WarehouseError(f"{file} is damaged. Delete it, and give the last `p3 forget` command again.") from error
    with run.batch() as batch:
        for table, rows in plan["added"].items():
            batch.add(table, pa.Table.from_pylist(rows))
    compact(run, doomed=plan["doomed"])
    (warehouse.folder / REPORT).unlink(missing_ok=True)
    for partial in warehouse.folder.glob(".report-*"):
        shutil.rmtree(partial)
    publish(warehouse, afresh=True)
    file.unlink()
