"""What a run tells Prefect besides its tasks' states: p3's log, its counts and figures, and which runs were killed."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from prefect import get_run_logger
from prefect.artifacts import create_table_artifact
from prefect.client.orchestration import get_client
from prefect.exceptions import MissingContextError, PrefectException
from prefect.states import Crashed

from flows.request import Outcome
from p3core import LOGGERS
from tasks.collect.intake.counts import OUTCOMES
from tasks.publish.tallies import main_figures
from warehouse.runs import Run
from warehouse.store import Warehouse

_FIGURE_COLUMNS = ("task", "method", "metric", "scorer", "value", "ci_low", "ci_high", "n")


class _ToPrefect(logging.Handler):
    """A message goes to the log of the stage that wrote it. One from a helper thread goes to the flow's."""

    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self._flow_logger = get_run_logger()

    def emit(self, record: logging.LogRecord) -> None:
        try:
            logger = get_run_logger()
        except MissingContextError:
            logger = self._flow_logger
        logger.log(record.levelno, "%s", record.getMessage())


@contextmanager
def logs_sent_to_prefect() -> Iterator[None]:
    handler = _ToPrefect()
    before = {logger: (logger.level, logger.propagate) for logger in map(logging.getLogger, LOGGERS)}
    for logger in before:
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        logger.propagate = False  # Prefect prints what its run logger is given, and also what reaches the root logger
    try:
        yield
    finally:
        for logger, (level, propagate) in before.items():
            logger.removeHandler(handler)
            logger.setLevel(level)
            logger.propagate = propagate


def report_killed(run: Run) -> None:
    """After kill -9, Prefect would otherwise show a run as running forever."""
    with get_client(sync_client=True) as client:
        for flow_run_id in filter(None, (row["flow_run_id"] for row in run.killed)):
            with suppress(PrefectException):  # that run reported to another server
                if not client.read_flow_run(flow_run_id).state.is_final():  # type: ignore[union-attr]
                    client.set_flow_run_state(flow_run_id, Crashed(message="Its process was killed"), force=True)


def leave_artifacts(warehouse: Warehouse, outcome: Outcome) -> None:
    read = {f"rows {name}": getattr(outcome.counts, name) for name in ("read", *OUTCOMES)}
    counts = [{"what": name, "count": count} for name, count in (read | outcome.rows).items()]
    create_table_artifact(counts, "p3-counts", f"The rows that run {outcome.run_id} read, and the warehouse's totals")
    if figures := outcome.datasets and main_figures(warehouse, outcome.datasets):
        table = [{name: row[name] for name in _FIGURE_COLUMNS} for row in figures]
        create_table_artifact(table, "p3-figures", "With 95% intervals. Do not rank methods by self-graded figures")
