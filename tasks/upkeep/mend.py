"""Repair damaged batches. Each damaged file is restored from its spare or from the snapshot, or else given up."""

import secrets
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from tasks.upkeep.restore import is_in_snapshot, write_from_snapshot
from warehouse import spares
from warehouse.checksums import is_damaged
from warehouse.files import sync, twin
from warehouse.manifest import claimed_batches
from warehouse.store import Warehouse
from warehouse.views import VIEWS

KEPT = "damaged"  # the folder for files whose rows were given up. p3 never deletes it


class Damage(NamedTuple):
    file: Path
    rows: int
    source: Literal["its spare copy", "the snapshot"] | None  # where the rows can be restored from

    @property
    def lost(self) -> int:
        return 0 if self.source else self.rows

    def __str__(self) -> str:
        rows = f"{self.rows:,} {'row' if self.rows == 1 else 'rows'} of {self.file.stem}"
        fate = f"can be restored from {self.source}" if self.source else "cannot be restored, and would be given up"
        return f"{self.file} is damaged or missing. Its {rows} {fate}."


def assess(warehouse: Warehouse) -> list[Damage]:
    """Read every file of every batch, and change nothing."""
    with claimed_batches(warehouse.folder) as batches:
        return [
            _damage(warehouse, file, rows)
            for batch, tables in batches.items()
            for table, rows in tables.items()
            if is_damaged(file := warehouse.files(table, {batch: tables})[0])
        ]


def mend(warehouse: Warehouse, on_damage: Callable[[list[Damage]], None] | None = None) -> list[Damage]:
    """Repair the damage and return it.

    `on_damage` is called with it before anything changes, and may raise to cancel.
    """
    warehouse.create()
    with warehouse.lock("compact"):
        if (damages := assess(warehouse)) and on_damage:
            on_damage(damages)
        for damage in damages:
            if damage.source == "its spare copy":
                spares.restore(damage.file)
        others = [damage for damage in damages if damage.source != "its spare copy"]
        for batch in dict.fromkeys(damage.file.parent for damage in others):
            _replace(warehouse, batch, {each.file.stem: each for each in others if each.file.parent == batch})
    return damages


def _damage(warehouse: Warehouse, file: Path, rows: int) -> Damage:
    if not is_damaged(twin(file.parent) / file.name):
        return Damage(file, rows, "its spare copy")
    return Damage(file, rows, "the snapshot" if is_in_snapshot(warehouse, file) else None)


def _replace(warehouse: Warehouse, batch: Path, damages: dict[str, Damage]) -> None:
    """Replace this batch with one that has its undamaged files, plus the other rows that the snapshot still has."""
    staged = warehouse.batch_folder("unlisted") / f"mended-{secrets.token_hex(8)}"  # a compaction clears it
    staged.mkdir(parents=True)
    tables = {}
    for table, rows in warehouse.batches()[batch.name].items():
        file, target = batch / f"{table}.parquet", staged / f"{table}.parquet"
        if table not in damages:
            shutil.copyfile(file, target)
            tables[table] = rows
        elif damages[table].source:
            tables[table] = write_from_snapshot(warehouse, file, target)
        else:
            _keep(warehouse, file)
    warehouse.commit(staged, tables, replaced=[batch.name])


def _keep(warehouse: Warehouse, file: Path) -> None:
    """Keep the file in damaged/, along with the snapshot if that has the table, since it may hold older versions."""
    kept, snapshot = warehouse.folder / KEPT, (warehouse.folder / "p3.duckdb").resolve()
    (kept / file.parent.name).mkdir(parents=True, exist_ok=True)
    copies = {file: kept / file.parent.name / file.name} | (
        {snapshot: kept / snapshot.name} if file.stem in VIEWS else {}
    )
    for source, target in copies.items():
        if source.exists() and not target.exists():
            target.hardlink_to(source)  # a copy would fail where the disk cannot read the file
    sync(kept)
