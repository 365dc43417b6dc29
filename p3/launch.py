"""Start a flow in this process."""

import logging

from flows.request import Outcome, Request
from flows.requirements import missing_models
from flows.server import prefect_server
from flows.unchanged import finish_if_unchanged
from p3.terminal import show_log
from p3core.errors import DegradedError
from p3core.inference.pretrained import checkpoint
from tasks.common.settings import Settings
from warehouse.store import Warehouse

log = logging.getLogger(__name__)


def start(settings: Settings, request: Request) -> Outcome:
    """A run that lost a source is Failed in Prefect, and here returns an outcome that names the source."""
    show_log()
    if outcome := finish_if_unchanged(settings, request):
        return outcome
    for name in missing_models(settings, request):  # before Prefect starts, so that a wrong name is refused at once
        checkpoint(name)
    Warehouse(settings.warehouse).create()
    log.info("Starting Prefect")
    with prefect_server():
        from flows.execute import as_flow

        try:
            return as_flow(request)(settings, request)
        except DegradedError as error:
            log.warning("%s", error)
            return error.outcome
