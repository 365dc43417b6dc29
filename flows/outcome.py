"""What every flow does round its steps, and what it returns."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tasks.intake import Counts
from tasks.publish import publish_snapshot
from tasks.settings import Settings
from warehouse.runs import Run, recorded_run
from warehouse.store import Warehouse


@dataclass
class Outcome:
    run_id: str
    counts: Counts = field(default_factory=Counts)
    lost_sources: list[str] = field(default_factory=list)


@contextmanager
def published_run(settings: Settings, flow: str) -> Iterator[tuple[Run, Outcome]]:
    """A run in the ledger. The snapshot comes after the ledger's last word, so that it shows how the run ended."""
    warehouse = Warehouse(settings.warehouse)
    with recorded_run(warehouse, flow) as run:
        yield run, (outcome := Outcome(run.run_id))
        outcome.lost_sources = run.lost_sources
    publish_snapshot(warehouse)
