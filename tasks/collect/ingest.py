"""Read dumps into the warehouse: all of them, or nothing."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from p3core.dumps import Detected, read_dump
from p3core.dumps.columns import listed
from p3core.errors import InputError
from p3core.progress import progress
from p3core.records import Record, Reject
from tasks.collect.intake import Counts, Intake
from tasks.common.settings import Settings
from warehouse.runs import Run

log = logging.getLogger(__name__)
UNUSED_SHOWN = 200


@dataclass(frozen=True)
class Dumps:
    """Files, folders or hf: names, and how to read them."""

    locations: tuple[str, ...]
    columns: dict[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    encoding: str | None = None

    def read(self, on_layout: Callable[[Detected], None] | None = None) -> Iterator[Record]:
        """Yield every record. Raises InputError for a dump in which every row is bad."""
        for location in self.locations:
            first_reject, is_usable = None, False
            for record in read_dump(
                location,
                self.columns,
                on_layout=on_layout,
                on_unused=partial(_report_unused, location),
                day_first=self.day_first,
                encoding=self.encoding,
            ):
                if isinstance(record, Reject):
                    first_reject = first_reject or record
                else:
                    is_usable = True
                yield record
            if not is_usable:
                raise InputError(f"{first_reject}. No row of {location} is usable, so nothing was stored")

    def check(self) -> None:
        """Read the first good row of each dump, so that a bad file fails before any slow work or new folder."""
        for location in self.locations:
            if location != "-" and not Path(location).is_fifo():  # a stream can be read only once
                records = replace(self, locations=(location,)).read()
                next(record for record in records if not isinstance(record, Reject))


def _report_unused(location: str, columns: list[str]) -> None:
    if columns:
        names = listed(columns, UNUSED_SHOWN)
        log.warning("%s: these columns were not used: %s. To read one, pass --column FIELD=NAME", location, names)


def ingest_dumps(run: Run, settings: Settings, dumps: Dumps) -> Counts:
    return take_in(run, settings, dumps.read()).counts


def take_in(run: Run, settings: Settings, records: Iterator[Record]) -> Intake:
    def counted() -> Iterator[Record]:
        with progress("Reading", None) as advance:
            for record in records:
                yield record
                advance(1)

    with run.warehouse.lock("corpus"), run.batch() as batch:
        intake = Intake(batch, settings, run.scratch())
        intake.take(counted())
    return intake
