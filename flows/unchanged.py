"""Recognise a run that would do nothing, so that it can end without starting Prefect or loading a model."""

import datetime as dt
from collections.abc import Iterator
from pathlib import Path

from flows.request import Outcome, Request
from p3core.text.hashing import digest
from tasks.common.settings import Settings
from tasks.publish.tallies import row_counts
from warehouse.files import REPORT
from warehouse.runs import recorded_run
from warehouse.snapshot import publish
from warehouse.store import Warehouse

_SOURCE = [Path(__file__).parents[1] / package for package in ("flows", "tasks", "p3core", "warehouse")]
# Whether the last full run with these inputs completed, and no other kind of run has been at work since its start.
_IS_DONE = """
    WITH last AS (SELECT max(started_at) AS since FROM runs WHERE inputs_hash = $1 AND flow_run_id IS NOT NULL)
    SELECT bool_and(status = 'completed' AND inputs_hash IS NOT DISTINCT FROM $1) AS is_done, max(ended_at) AS ended_at
    FROM runs, last
    WHERE status = 'running' OR coalesce(ended_at, started_at) >= since"""


def inputs_hash(settings: Settings, request: Request) -> str | None:
    """A hash of the settings, the request, its dumps and p3's own files. None if the run also depends on more."""
    dumps = [Path(location).expanduser() for location in request.dumps.locations] if request.dumps else []
    is_local = all(path.is_file() or (path.is_dir() and not _has_linked_folder(path)) for path in dumps)
    if not request.may_be_skipped or not is_local or {"scrape", "export"} & set(request.stages):
        return None
    return digest(repr(settings), repr(request), list(_versions([*_SOURCE, *dumps])))


def finish_if_unchanged(settings: Settings, request: Request) -> Outcome | None:
    """The run is still recorded and published, because monitoring asks when the last one finished."""
    warehouse, inputs = Warehouse(settings.warehouse), inputs_hash(settings, request)
    if not (inputs and (last := warehouse.rows(_IS_DONE, inputs)[0])["is_done"]):
        return None
    if "report" in request.stages and not _is_untouched_since(warehouse.folder / REPORT, last["ended_at"]):
        return None
    with recorded_run(warehouse, request.flow) as run:
        run.inputs_hash = inputs
    publish(warehouse)
    return Outcome(run.run_id, rows=row_counts(warehouse), had_nothing_to_do=True)


def _is_untouched_since(file: Path, time: dt.datetime) -> bool:
    return file.exists() and file.stat().st_mtime <= time.replace(tzinfo=dt.UTC).timestamp()


def _has_linked_folder(folder: Path) -> bool:
    """An ingest reads such a folder, but `rglob` does not enter it."""
    return any(each.is_symlink() and each.is_dir() for each in folder.rglob("*"))


def _versions(paths: list[Path]) -> Iterator[tuple[str, int, int]]:
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if "__pycache__" not in file.parts and file.is_file():
                status = file.stat()
                yield str(file.resolve()), status.st_size, status.st_ctime_ns
