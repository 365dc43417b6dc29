"""Telling a batch that the disk has damaged from a sound one."""

import json
from collections.abc import Iterable
from pathlib import Path

import xxhash

from warehouse.errors import WarehouseError

FILE = "checksums.json"


def write_checksums(batch: Path) -> None:
    (batch / FILE).write_text(json.dumps({file.name: _checksum(file) for file in batch.glob("*.parquet")}))


def is_damaged(file: Path) -> bool:
    try:
        return json.loads((file.parent / FILE).read_bytes())[file.name] != _checksum(file)
    except (FileNotFoundError, ValueError, KeyError):
        return not file.exists()  # without its checksum, a file that is there gets the benefit of the doubt


def refuse_damaged(files: Iterable[Path]) -> None:
    if damaged := next(filter(is_damaged, files), None):
        raise WarehouseError(
            f"{damaged} is damaged or missing. Other tables can still be read. Restore it from a backup, or give up "
            "its batch's rows with `p3 compact --drop-damaged`."
        )


def _checksum(file: Path) -> str:
    total = xxhash.xxh3_64()
    with file.open("rb") as opened:
        while block := opened.read(1 << 20):
            total.update(block)
    return total.hexdigest()
