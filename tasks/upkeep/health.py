"""How the latest runs went."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from warehouse.errors import WarehouseError
from warehouse.runs import is_alive, now, recorded_run
from warehouse.store import IN_LIST, Row, Warehouse

WHOLE = ("nightly", "run")  # flows that run the whole pipeline, and so make up for a failure of any other
ONE_OFF = ("backfill", "ingest")  # they are not expected to run again
BRING_NEWS = [*WHOLE, *ONE_OFF, "scrape"]  # the success of other flows, such as compaction, does not count
FEEDS_FLOW = "feeds"  # the half-hourly feed runs, which cannot make up for a failed nightly run
_RUNS = """SELECT run_id, flow, status, date_trunc('second', started_at) AS started_utc,
                  to_seconds(date_diff('second', started_at, ended_at)) AS took, error FROM runs"""


class Ailment(NamedTuple):
    message: str
    is_degraded: bool = False


def latest_runs(warehouse: Warehouse, count: int | None, flows: list[str] | None = None) -> list[Row]:
    """The latest runs, newest first. A run whose process has died is shown as killed.

    Only the last two feed runs are included, since they would otherwise crowd out the nightly runs.
    """
    sql = f"""{_RUNS} WHERE ? OR flow {IN_LIST}
              QUALIFY flow <> '{FEEDS_FLOW}' OR row_number() OVER (PARTITION BY flow ORDER BY started_at DESC) <= 2
              ORDER BY started_at DESC LIMIT ?"""
    dead = {
        r["run_id"] for r in warehouse.rows(f"{_RUNS} WHERE status = 'running'") if not is_alive(warehouse, r["run_id"])
    }
    runs = warehouse.rows(sql, flows is None, flows or [], count)  # read after: a run may have just ended by itself
    return [run | {"status": "killed"} if run["status"] == "running" and run["run_id"] in dead else run for run in runs]


def ailment(warehouse: Warehouse, max_age: dt.timedelta) -> Ailment | None:
    """The problem that `p3 status --max-age` reports, if any.

    A bad run counts until a later one has redone its work.
    """
    sql = f"""SELECT max(ended_at) AS ended FROM runs WHERE status IN ('completed', 'degraded') AND flow {IN_LIST}
              AND (flow <> 'backfill' OR run_id IN (SELECT run_id FROM articles))"""
    ended = warehouse.rows(sql, BRING_NEWS)[0]["ended"]
    if ended is None or now() - ended > max_age:
        return Ailment("no run has finished " + (f"since {ended:%Y-%m-%d %H:%M} UTC" if ended else "yet"))
    asked = {row["run_id"] for row in warehouse.rows("SELECT DISTINCT run_id FROM fetches WHERE kind <> 'article'")}
    later: set[tuple[str, bool]] = set()  # flows that have completed since, and whether they contacted the sources
    unwell = []
    for run in latest_runs(warehouse, None, [*BRING_NEWS, FEEDS_FLOW]):
        if run["status"] == "completed":
            later.add((run["flow"], run["flow"] == "nightly" or run["run_id"] in asked))
        elif run["status"] != "running" and not any(_makes_good(run, *each) for each in later):
            unwell.append(run)
            later.add((run["flow"], True))  # only a flow's latest trouble is of interest
    if not (last := min(unwell, key=lambda run: run["status"] == "degraded", default=None)):
        return None
    message = f"the last {last['flow']}, {last['run_id']}, ended as {last['status']}"
    return Ailment(message + (f": {last['error']}" if last["error"] else ""), last["status"] == "degraded")


@contextmanager
def early_failure_recorded(folder: str, flow: str) -> Iterator[None]:
    """Record a failed run for an error that comes before the run has a row in `runs`, such as a typo in p3.toml."""
    started = now()
    try:
        yield
    except Exception as error:
        # Where there is no warehouse yet, or it cannot be written to, the first error is still the one to show.
        with suppress(WarehouseError, OSError, type(error)):
            sql, warehouse = "FROM runs WHERE flow = ? AND started_at >= ?", Warehouse(folder)
            if warehouse.exists() and not warehouse.rows(sql, flow, started):
                with recorded_run(warehouse, flow):
                    raise
        raise


def _makes_good(bad: Row, later_flow: str, has_asked_sources: bool) -> bool:
    covers = later_flow in (*WHOLE, bad["flow"]) or bad["flow"] in ONE_OFF
    return covers and (has_asked_sources or bad["status"] != "degraded")
