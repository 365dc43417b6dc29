"""What every flow does round its steps, and what it returns."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from prefect.artifacts import create_table_artifact
from prefect.client.orchestration import get_client
from prefect.exceptions import PrefectException
from prefect.runtime import flow_run
from prefect.states import Crashed

from tasks.collect.intake.counts import OUTCOMES, Counts
from tasks.collect.outlets import apply_ratings, report_own_labels
from tasks.common.settings import Settings
from tasks.common.workers import workers
from tasks.publish.export import export_tables
from tasks.publish.tallies import main_figures, row_counts
from tasks.upkeep.batches import publish_snapshot
from warehouse.runs import Run, failure_recorded, recorded_run
from warehouse.store import Warehouse

_FIGURE_COLUMNS = ("task", "method", "metric", "scorer", "value", "ci_low", "ci_high", "n")


@dataclass
class Outcome:
    run_id: str
    counts: Counts = field(default_factory=Counts)
    datasets: list[str] = field(default_factory=list)  # that it evaluated summaries or flips on
    rows: dict[str, int] = field(default_factory=dict)  # of the main tables, at its end
    lost_sources: list[str] = field(default_factory=list)


class DegradedError(Exception):
    """The run did all its steps, without a source that it used to have. Failing lets Prefect's automations alert."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return f"The run finished without what it used to have: {'; '.join(self.outcome.lost_sources)}"


@contextmanager
def published_run(
    settings: Settings, flow: str, *, is_whole: bool = True, is_exported: bool = False
) -> Iterator[tuple[Run, Outcome]]:
    """A run in the ledger. The snapshot comes after the ledger's last word, so that it shows how the run ended.

    One that only collects is not whole: it needs no workers, and leaves the report as it is.
    The export comes last, so that a storage that is down holds up nothing else.
    """
    warehouse = Warehouse(settings.warehouse)
    with recorded_run(warehouse, flow, flow_run.id) as run:
        report_killed(run)
        apply_ratings(run, settings)
        outcome = Outcome(run.run_id)
        if is_whole:
            from tasks.publish.report import write_report  # its charts take a while to import

            with workers(settings.runner):
                yield run, outcome
            write_report(warehouse)
        else:
            yield run, outcome
        report_own_labels(warehouse, settings)
        outcome.lost_sources, outcome.rows = run.lost_sources, row_counts(warehouse)
    with failure_recorded(run):
        publish_snapshot(warehouse)
        if is_exported and settings.export.to:
            export_tables(warehouse, settings.export.to, settings.export.tables)
    _leave_artifacts(warehouse, outcome)
    if outcome.lost_sources:
        raise DegradedError(outcome)


def report_killed(run: Run) -> None:
    """After kill -9, Prefect would show a run as running for good."""
    with get_client(sync_client=True) as client:
        for flow_run_id in filter(None, (row["flow_run_id"] for row in run.killed)):
            with suppress(PrefectException):  # it reported to another server
                if not client.read_flow_run(flow_run_id).state.is_final():  # type: ignore[union-attr]
                    client.set_flow_run_state(flow_run_id, Crashed(message="Its process was killed"), force=True)


def _leave_artifacts(warehouse: Warehouse, outcome: Outcome) -> None:
    read = {f"rows {name}": getattr(outcome.counts, name) for name in ("read", *OUTCOMES)}
    counts = [{"what": name, "count": count} for name, count in (read | outcome.rows).items()]
    create_table_artifact(counts, "p3-counts", f"Rows of run {outcome.run_id}, and of the warehouse after it")
    if figures := outcome.datasets and main_figures(warehouse, outcome.datasets):
        table = [{name: row[name] for name in _FIGURE_COLUMNS} for row in figures]
        create_table_artifact(table, "p3-figures", "With 95% intervals. Self-graded figures never rank methods")
