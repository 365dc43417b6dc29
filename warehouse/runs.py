"""The run ledger. A run holds a lock while it lives, so one that was killed is told from one still going."""

import datetime as dt
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import Timeout

from warehouse.store import Warehouse

if TYPE_CHECKING:
    from warehouse.batch import Batch


class Run:
    """What a step needs to commit: the warehouse, and the id that its rows will carry."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self.run_id = f"{now():%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"
        self.lost_sources: list[str] = []  # any entry makes the run end degraded

    def scratch(self) -> Path:
        """A new folder on the warehouse's disk. It goes when the run ends, or after it is killed."""
        folder = self.warehouse.folder / "running" / self.run_id / f"{self.run_id}-{secrets.token_hex(4)}"
        folder.mkdir(parents=True)
        return folder

    @contextmanager
    def batch(self) -> Iterator["Batch"]:
        """Commits what was added when the block ends, or nothing if it raises."""
        from warehouse.batch import Batch

        batch = Batch(self.warehouse, self.run_id, self.scratch())
        try:
            yield batch
        finally:
            batch.close()
        if batch.counts:
            self.warehouse.commit(batch.folder, batch.counts)


@contextmanager
def recorded_run(warehouse: Warehouse, flow: str) -> Iterator[Run]:
    """A run that the ledger shows as running, and then as it ended."""
    warehouse.create()
    run = Run(warehouse)
    row = {"flow": flow, "status": "running", "started_at": now()}
    with warehouse.lock(f"run-{run.run_id}"):
        try:
            with run.batch() as batch:
                _clear_killed_runs(batch)
                batch.add("runs", [row])
            yield run
            row |= {"status": "completed"}
            if run.lost_sources:
                row |= {"status": "degraded", "error": "; ".join(run.lost_sources)}
        except BaseException as error:
            row |= {"status": "failed", "error": str(error) or type(error).__name__}
            raise
        finally:
            _empty_scratch(warehouse, run.run_id)  # first, so that a full disk has room for the ledger
            with run.batch() as batch:
                batch.add("runs", [row | {"ended_at": now()}])
            _empty_scratch(warehouse, run.run_id)
            (warehouse.folder / "locks" / f"run-{run.run_id}").unlink(missing_ok=True)


def is_alive(warehouse: Warehouse, run_id: str) -> bool:
    try:
        with warehouse.lock(f"run-{run_id}").acquire(blocking=False):
            return False
    except Timeout:
        return True


def _clear_killed_runs(batch: "Batch") -> None:
    warehouse = batch.warehouse
    running = "SELECT run_id, flow, started_at FROM runs WHERE status = 'running'"
    dead = {row["run_id"] for row in warehouse.rows(running) if not is_alive(warehouse, row["run_id"])}
    for row in warehouse.rows(running) if dead else []:  # read again: a run may have just ended by itself
        if (run_id := row.pop("run_id")) in dead:
            batch.add("runs", [row | {"status": "killed"}], run_id=run_id)
            _empty_scratch(warehouse, run_id)
            (warehouse.folder / "locks" / f"run-{run_id}").unlink(missing_ok=True)


def _empty_scratch(warehouse: Warehouse, run_id: str) -> None:
    shutil.rmtree(warehouse.folder / "running" / run_id, ignore_errors=True)


def now() -> dt.datetime:
    """The time as the ledgers keep it: UTC, without a zone."""
    return dt.datetime.now(dt.UTC).replace(tzinfo=None)
