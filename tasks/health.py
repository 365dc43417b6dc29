"""How the latest runs went."""

import datetime as dt
from typing import NamedTuple

from warehouse.runs import is_alive, now
from warehouse.store import IN_LIST, Row, Warehouse

BRING_NEWS = ["nightly", "run", "backfill", "scrape", "ingest"]  # a compaction that ends well says nothing of these
_RUNS = """SELECT run_id, flow, status, date_trunc('second', started_at) AS started_utc,
                  to_seconds(date_diff('second', started_at, ended_at)) AS took, error FROM runs"""


class Ailment(NamedTuple):
    message: str
    is_degraded: bool = False


def latest_runs(warehouse: Warehouse, count: int, flows: list[str] | None = None) -> list[Row]:
    """Newest first. One that has died since the last run started is shown as killed."""
    sql = f"{_RUNS} WHERE ? OR flow {IN_LIST} ORDER BY started_at DESC LIMIT ?"
    dead = {
        r["run_id"] for r in warehouse.rows(f"{_RUNS} WHERE status = 'running'") if not is_alive(warehouse, r["run_id"])
    }
    runs = warehouse.rows(sql, flows is None, flows or [], count)  # read after: a run may have just ended by itself
    return [run | {"status": "killed"} if run["status"] == "running" and run["run_id"] in dead else run for run in runs]


def ailment(warehouse: Warehouse, max_age: dt.timedelta) -> Ailment | None:
    sql = f"SELECT max(ended_at) AS ended FROM runs WHERE status IN ('completed', 'degraded') AND flow {IN_LIST}"
    ended = warehouse.rows(sql, BRING_NEWS)[0]["ended"]
    if ended is None or now() - ended > max_age:
        return Ailment("no run has finished " + (f"since {ended:%Y-%m-%d %H:%M} UTC" if ended else "yet"))
    last = next((run for run in latest_runs(warehouse, 50, BRING_NEWS) if run["status"] != "running"), None)
    if not last or last["status"] == "completed":
        return None
    message = f"the last run, {last['run_id']}, ended as {last['status']}" + (
        f": {last['error']}" if last["error"] else ""
    )
    return Ailment(message, last["status"] == "degraded")
