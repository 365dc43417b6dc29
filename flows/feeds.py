"""The light flow that reads the feeds between nights, since a busy outlet's feed holds only its last few hours."""

from prefect import flow
from prefect.runtime import flow_run

from flows.folder import settings_in, taking_turns
from flows.outcome import report_killed
from tasks.collect.intake import Counts
from tasks.collect.scrape import read_feeds
from tasks.upkeep.health import FEEDS_FLOW
from warehouse.runs import recorded_run
from warehouse.store import Warehouse


@flow(name="p3-feeds")
def feeds(folder: str) -> Counts:
    """It loads no model and publishes no snapshot. The next night does both for what it stored."""
    settings = settings_in(folder, FEEDS_FLOW)
    with (
        taking_turns(settings, FEEDS_FLOW),
        recorded_run(Warehouse(settings.warehouse), FEEDS_FLOW, flow_run.id) as this,
    ):
        report_killed(this)
        return read_feeds(this, settings)
