"""Bringing a warehouse that an earlier p3 wrote up to this format. The first command that writes to it does that.

A new table or column needs no step here. A step may be killed at any point, so it must be safe to run twice.
"""

from collections.abc import Callable
from pathlib import Path

from warehouse.checksums import read_checksums, write_checksums
from warehouse.errors import WarehouseError
from warehouse.files import BATCHES, twin
from warehouse.manifest import Manifest
from warehouse.schema import FORMAT_VERSION, TABLES
from warehouse.spares import copy_batch


def _add_spares_and_checksums(folder: Path, manifest: Manifest) -> None:
    for batch in (folder / BATCHES / name for name in manifest.batches):
        copy_batch(batch, twin(batch))
    for model in folder.glob("models/[!.]*"):
        if not read_checksums(model):
            write_checksums(model)


# By the format that each starts from.
MIGRATIONS: dict[int, Callable[[Path, Manifest], None]] = {1: _add_spares_and_checksums}


def migrate(folder: Path, manifest: Manifest) -> Manifest:
    """Returns the manifest to write. The caller holds the commit lock."""
    columns = [f"{name}.{column.name}" for name, table in TABLES.items() for column in table.own_columns]
    if manifest.format == FORMAT_VERSION and (unknown := sorted(set(manifest.columns) - set(columns))):
        raise WarehouseError(
            f"{folder} has the column {unknown[0]}, which a newer p3 added. This p3 can read the warehouse, but would "
            "lose that column if it wrote to it. Upgrade p3."
        )
    for version in range(manifest.format, FORMAT_VERSION):
        MIGRATIONS[version](folder, manifest)
    return manifest._replace(format=FORMAT_VERSION, columns=columns)
