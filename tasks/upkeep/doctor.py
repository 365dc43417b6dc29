"""Verifies every checksum in a warehouse. It changes nothing, so it needs no write access."""

from collections.abc import Iterator
from typing import NamedTuple

from tasks.upkeep.mend import KEPT, assess
from warehouse import checksums, manifest
from warehouse.errors import WarehouseError
from warehouse.files import twin
from warehouse.snapshot import untouched_snapshot
from warehouse.spares import has_spare
from warehouse.store import Warehouse

_COMPACT = "Run `p3 compact`, which writes it again. No row is lost."


class Finding(NamedTuple):
    fault: str
    remedy: str


def examine(warehouse: Warehouse) -> list[Finding]:
    return [*_batches(warehouse), *_copies(warehouse), *_snapshot(warehouse), *_models(warehouse)]


def _batches(warehouse: Warehouse) -> Iterator[Finding]:
    for damage in assess(warehouse):
        if damage.source:
            yield Finding(str(damage), "Run `p3 compact --drop-damaged`, which restores it.")
        else:
            yield Finding(
                str(damage),
                "Copy the file back from a backup. Without one, `p3 compact --drop-damaged` gives up those rows alone, "
                f"and keeps the file in {warehouse.folder / KEPT}.",
            )


def _copies(warehouse: Warehouse) -> Iterator[Finding]:
    """Find damage to files that are kept twice and still have a good copy. A format 1 warehouse has no spares."""
    has_spares = manifest.read_manifest(warehouse.folder).format > 1
    files = [file for file in manifest.copies(warehouse.folder)[: 1 + has_spares] if not manifest.is_sound(file)]
    with manifest.claimed_batches(warehouse.folder) as batches:
        for batch, tables in batches.items():
            folder = warehouse.batch_folder(batch)
            sound = [
                f for table in tables if not checksums.is_damaged(f := folder / f"{table}.parquet", may_remember=True)
            ]
            listed = checksums.read_checksums(folder)
            if any(listed.get(file.name) != checksums.remembered_checksum(file) for file in sound):
                files.append(folder / checksums.FILE)
            spares = (twin(folder) / file.name for file in sound if has_spares and has_spare(file))
            files += filter(checksums.is_damaged, spares)
    return (Finding(f"{file} is damaged or missing.", _COMPACT) for file in files)


def _snapshot(warehouse: Warehouse) -> Iterator[Finding]:
    if (warehouse.folder / "snapshots").exists() and not untouched_snapshot(warehouse):
        yield Finding(f"{warehouse.folder / 'p3.duckdb'} is damaged, missing, or was written to.", _COMPACT)


def _models(warehouse: Warehouse) -> Iterator[Finding]:
    try:
        models = warehouse.rows("SELECT model_id, role, is_current FROM models WHERE NOT is_starter ORDER BY 1")
    except WarehouseError:  # a damaged batch, which has its own finding
        return
    has_checksums = manifest.read_manifest(warehouse.folder).format > 1
    for model in models:
        folder = warehouse.model_folder(model["model_id"])
        listed = checksums.read_checksums(folder)
        bad = [name for name, expected in listed.items() if checksums.checksum(folder / name) != expected]
        if bad or not (listed if has_checksums else folder.is_dir()):
            otherwise = (
                f"`p3 models rollback {model['role']}` goes back to the model before it"
                if model["is_current"]
                else "delete the folder: the model is not in use"
            )
            if model["is_current"] or folder.exists():
                yield Finding(
                    f"{folder / (bad[0] if bad else checksums.FILE)} is damaged or missing.",
                    f"Copy the model's folder back from a backup. Without one, {otherwise}.",
                )
