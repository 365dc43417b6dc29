"""Records runs in the table `runs`. A live run holds a lock, which is how a killed run is told from a running one."""

import datetime as dt
import fcntl
import math
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.files import ERASURE_PLAN
from warehouse.store import Row, Warehouse

if TYPE_CHECKING:
    from warehouse.batch import Batch


class Run:
    """What a step needs to commit: the warehouse, and the id that its rows will carry."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self.run_id = f"{now():%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"
        self.lost_sources: list[str] = []  # any entry makes the run end degraded
        self.deadline = math.inf  # by time.monotonic(). After it, long steps leave the rest to the next run
        self.failures: list[Exception] = []  # of its stages. Any entry makes the run end failed
        self.has_work_left = False  # whether the same run again would do more
        self.inputs_hash: str | None = None
        self.killed: list[Row] = []  # the earlier runs that this one found dead

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def scratch(self, prefix: str = "") -> Path:
        """A new temporary folder on the warehouse's disk.

        It is deleted when the run ends, or by the next run after a kill.
        """
        folder = self.warehouse.folder / "running" / self.run_id / f"{prefix}{self.run_id}-{secrets.token_hex(4)}"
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
def recorded_run(
    warehouse: Warehouse, flow: str, flow_run_id: str | None = None, *, alone: bool = False
) -> Iterator[Run]:
    """A run that is recorded in `runs`, first as running and then with its outcome.

    With `alone`, the run is exclusive: it waits for other runs to end, and later ones wait for it. If a `p3 forget` was
    interrupted, the run first finishes that, also exclusively.
    """
    warehouse.create()
    run = Run(warehouse)
    row = {"flow": flow, "status": "running", "started_at": now(), "flow_run_id": flow_run_id}
    with ExitStack() as locks, ExitStack() as door:
        while True:
            door.enter_context(warehouse.lock("start"))
            must_erase = (warehouse.folder / ERASURE_PLAN).exists()
            if not ((alone or must_erase) and is_any_alive(warehouse)):
                break
            door.close()  # a run under way may be waiting for one that has yet to start
            time.sleep(0.5)
        locks.enter_context(warehouse.lock(f"run-{run.run_id}"))
        if not (alone or must_erase):
            door.close()
        try:
            _clear_leftovers(warehouse)
            with run.batch() as batch:
                run.killed = _mark_killed_runs(batch)
                batch.add("runs", [row])
            if must_erase:
                from warehouse.erasure import finish_erasure

                finish_erasure(run)
            if not alone:
                door.close()
            yield run
            if run.failures:
                row |= {"status": "failed", "error": _in_words(run.failures)}
            elif run.lost_sources:
                row |= {"status": "degraded", "error": "; ".join(run.lost_sources)}
            else:
                row |= {"status": "completed", "inputs_hash": run.inputs_hash}
        except BaseException as error:
            row |= {"status": "failed", "error": _in_words([error])}
            raise
        finally:
            _empty_scratch(warehouse, run.run_id)  # first, so that a full disk has room to record the outcome
            with run.batch() as batch:
                batch.add("runs", [row | {"ended_at": now()}])
            _empty_scratch(warehouse, run.run_id)
            (warehouse.folder / "locks" / f"run-{run.run_id}").unlink(missing_ok=True)


@contextmanager
def failure_recorded(run: Run) -> Iterator[None]:
    """For work that follows a recorded run. If it fails, the run's status is changed to failed."""
    try:
        yield
    except Exception as error:
        (row,) = run.warehouse.rows("SELECT * EXCLUDE (run_id) FROM runs WHERE run_id = ?", run.run_id)
        with run.batch() as batch:
            batch.add("runs", [row | {"status": "failed", "error": _in_words([*run.failures, error])}])
        raise


def _in_words(errors: Sequence[BaseException]) -> str:
    return "; ".join(str(error) or type(error).__name__ for error in errors)


def is_alive(warehouse: Warehouse, run_id: str) -> bool:
    """Whether the run's process still holds its lock. It needs no write access."""
    try:
        with (warehouse.folder / "locks" / f"run-{run_id}").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (FileNotFoundError, BlockingIOError) as error:
        return isinstance(error, BlockingIOError)
    return False


def is_any_alive(warehouse: Warehouse) -> bool:
    return any(is_alive(warehouse, lock.name.removeprefix("run-")) for lock in warehouse.folder.glob("locks/run-*"))


def _clear_leftovers(warehouse: Warehouse) -> None:
    for folder in (warehouse.folder / "running").glob("*"):
        if not is_alive(warehouse, folder.name):
            _empty_scratch(warehouse, folder.name)
            (warehouse.folder / "locks" / f"run-{folder.name}").unlink(missing_ok=True)


def _mark_killed_runs(batch: "Batch") -> list[Row]:
    warehouse = batch.warehouse
    running = "SELECT run_id, flow, started_at, flow_run_id FROM runs WHERE status = 'running'"
    dead = {row["run_id"] for row in warehouse.rows(running) if not is_alive(warehouse, row["run_id"])}
    # Read again: a run may have just ended by itself.
    killed = [row for row in warehouse.rows(running) if row["run_id"] in dead] if dead else []
    for row in killed:
        batch.add("runs", [{n: row[n] for n in row.keys() - {"run_id"}} | {"status": "killed"}], run_id=row["run_id"])
    return killed


def _empty_scratch(warehouse: Warehouse, run_id: str) -> None:
    shutil.rmtree(warehouse.folder / "running" / run_id, ignore_errors=True)


def now() -> dt.datetime:
    """The current time as the tables store it: UTC, without a time zone."""
    return dt.datetime.now(dt.UTC).replace(tzinfo=None)
