"""The list of live batches, and the claim by which a reader keeps those that it saw from being deleted."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from warehouse.errors import WarehouseError
from warehouse.files import move_into_place
from warehouse.schema import FORMAT_VERSION

Batches = dict[str, dict[str, int]]  # batch id -> table -> rows, oldest first
FILE = "manifest.json"


class Manifest(NamedTuple):
    batches: Batches
    generation: int = 0  # it rises whenever batches leave the list


def read_manifest(folder: Path) -> Manifest:
    if not (folder / FILE).exists():
        return Manifest({})
    try:
        stored = json.loads((folder / FILE).read_bytes())
        if stored["format"] != FORMAT_VERSION:
            raise WarehouseError(
                f"{folder} has format version {stored['format']}, and this p3 reads version {FORMAT_VERSION}. "
                "Upgrade p3 to open it."
            )
        return Manifest({batch["id"]: batch["tables"] for batch in stored["batches"]}, stored.get("generation", 0))
    except (ValueError, KeyError, TypeError) as error:
        raise WarehouseError(f"{folder / FILE} is not a p3 manifest ({error!r})") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """The caller holds the commit lock."""
    (folder / "locks").mkdir(exist_ok=True)
    _claim_file(folder, manifest.generation).touch()
    listed = [{"id": batch, "tables": tables} for batch, tables in manifest.batches.items()]
    new = folder / "manifest.new"
    new.write_text(json.dumps({"format": FORMAT_VERSION, "generation": manifest.generation, "batches": listed}))
    move_into_place(new, folder / FILE)


@contextmanager
def claimed_batches(folder: Path) -> Iterator[Batches]:
    """The live batches, whose files stay until the block ends. It needs no right to write."""
    while True:
        generation = read_manifest(folder).generation
        with _locked(_claim_file(folder, generation), fcntl.LOCK_SH):
            if (manifest := read_manifest(folder)).generation == generation:
                yield manifest.batches
                return


def end_old_generations(folder: Path, *, wait: bool) -> bool:
    """Whether no reader has a claim on batches that have left the manifest. None can get one any more."""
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
