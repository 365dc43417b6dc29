"""The list of live batches, and the locks ("claims") that keep a batch from being deleted while it is being read."""

import fcntl
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import xxhash

from warehouse.errors import WarehouseError
from warehouse.files import BATCHES, SPARES, move_into_place
from warehouse.schema import FORMAT_VERSION

Batches = dict[str, dict[str, int]]  # batch id -> table -> rows, oldest first
FILE = "manifest.json"


class Manifest(NamedTuple):
    batches: Batches
    generation: int = 0  # it rises whenever batches leave the list
    format: int = FORMAT_VERSION
    columns: Sequence[str] = ()  # as table.column: the columns known to the p3 version that last wrote


def copies(folder: Path) -> tuple[Path, Path]:
    """The manifest, and the spare that is read in its place while it is damaged or missing."""
    return folder / FILE, folder / SPARES / FILE


def read_manifest(folder: Path) -> Manifest:
    if not any(map(Path.exists, copies(folder))):
        return Manifest({})
    if not (manifest := next(filter(None, map(_read, copies(folder))), None)):
        raise WarehouseError(
            f"{folder / FILE} is damaged, or is not a p3 manifest, and there is no sound spare copy of it. The rows in "
            f"{folder / BATCHES} are untouched. Restore the warehouse from a backup."
        )
    if manifest.format > FORMAT_VERSION:
        raise WarehouseError(
            f"{folder} has format version {manifest.format}, and this p3 reads up to version {FORMAT_VERSION}. "
            "Upgrade p3 to open it."
        )
    return manifest


def is_sound(file: Path) -> bool:
    return _read(file) is not None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """The caller holds the commit lock. The spare comes first, so that it never lacks a batch that was committed."""
    for name in ("locks", SPARES):
        (folder / name).mkdir(exist_ok=True)
    _claim_file(folder, manifest.generation).touch()
    stored = manifest._asdict() | {"batches": [{"id": name, "tables": own} for name, own in manifest.batches.items()]}
    text, new = json.dumps(stored | {"checksum": _checksum(stored)}), folder / "manifest.new"
    first, spare = copies(folder)
    new.write_text(text)
    new.replace(spare)
    new.write_text(text)
    move_into_place(new, first)


def _read(file: Path) -> Manifest | None:
    try:
        stored = dict(json.loads(file.read_bytes()))
        version, listed = int(stored["format"]), stored.pop("checksum", None)
        if version > FORMAT_VERSION and listed in (None, _checksum(stored)):
            return Manifest({}, format=version)
        if version < 1 or listed != (_checksum(stored) if version > 1 or listed else None):  # format 1 has none
            return None
        batches = {batch["id"]: batch["tables"] for batch in stored["batches"]}
        return Manifest(batches, stored.get("generation", 0), version, stored.get("columns", ()))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


def _checksum(stored: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(stored).encode())


@contextmanager
def claimed_batches(folder: Path) -> Iterator[Batches]:
    """The live batches, whose files cannot be deleted until the block ends. It needs no write access."""
    while True:
        generation = read_manifest(folder).generation
        with _locked(_claim_file(folder, generation), fcntl.LOCK_SH):
            if (manifest := read_manifest(folder)).generation == generation:
                yield manifest.batches
                return


def end_old_generations(folder: Path, *, wait: bool) -> bool:
    """Whether no reader is still using batches that have left the manifest. New readers can no longer claim those."""
    current = _claim_file(folder, read_manifest(folder).generation)
    for file in set(current.parent.glob("readers-*")) - {current}:
        try:
            with _locked(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB)):
                file.unlink()
        except BlockingIOError:
            return False
    return True


def _claim_file(folder: Path, generation: int) -> Path:
    return folder / "locks" / f"readers-{generation}"


@contextmanager
def _locked(file: Path, how: int) -> Iterator[None]:
    try:
        opened = file.open("rb" if how == fcntl.LOCK_SH else "r+b")
    except FileNotFoundError:  # its generation has just ended, or this is a copy that no run has written to
        yield
        return
    with opened:
        fcntl.flock(opened, how)
        yield
