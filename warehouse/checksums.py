"""Detects damaged files. Each batch and model folder has a list of its files' checksums."""

import errno
import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import xxhash

from warehouse.errors import WarehouseError
from warehouse.files import twin

FILE = "checksums.json"


def write_checksums(folder: Path) -> None:
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != FILE)
    (folder / FILE).write_text(json.dumps({str(file.relative_to(folder)): checksum(file) for file in files}))


def read_checksums(folder: Path) -> dict[str, str]:
    """By file name. It is empty where the list itself is missing or damaged."""
    try:
        return dict(json.loads((folder / FILE).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def checksum(file: Path) -> str | None:
    """None where the file is missing, or the disk cannot read it."""
    total = xxhash.xxh3_64()
    try:
        with file.open("rb") as opened:
            while block := opened.read(1 << 20):
                total.update(block)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.EIO):
            return None
        raise
    return total.hexdigest()


def remembered_checksum(file: Path) -> str | None:
    """Like `checksum`, but cached in this process until the file changes."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return _checksum_of_version(file, status.st_ino, status.st_size, status.st_ctime_ns)


def is_damaged(file: Path, *, may_remember: bool = False) -> bool:
    """Whether a batch's file or its spare is damaged.

    A checksum list can be damaged too, so either copy's may match.
    """
    if (found := (remembered_checksum if may_remember else checksum)(file)) is None:
        return True
    if found == (own := read_checksums(file.parent).get(file.name)):
        return False
    listed = {own, read_checksums(twin(file.parent)).get(file.name)} - {None}
    return found not in listed if listed else not _is_readable(file)


def refuse_damaged(files: Iterable[Path], *, may_remember: bool = False) -> None:
    for file in files:
        if is_damaged(file, may_remember=may_remember):
            raise WarehouseError(
                f"{file} is damaged or missing. Other tables can still be read. `p3 doctor` shows what can be "
                "restored, and `p3 compact --drop-damaged` restores it."
            )


@lru_cache(maxsize=4096)
def _checksum_of_version(file: Path, *version: int) -> str | None:
    return checksum(file)


def _is_readable(file: Path) -> bool:
    """Whether the Parquet file can be read in full, which is the only check left if its checksum is lost."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(file) as opened:
            for rows in opened.iter_batches(1024):
                rows.validate(full=True)
    except (pa.ArrowException, OSError):
        return False
    return True
