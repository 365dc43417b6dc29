"""Where a warehouse keeps its files, and writes that survive a crash."""

import os
from pathlib import Path

BATCHES, SPARES = "batches", "spares"
REPORT = "report.html"
ERASURE_PLAN = "erasing.json"  # it is there only while `p3 forget` has not finished


def twin(folder: Path) -> Path:
    """The folder of a batch's spare copy, or the folder of a spare copy's batch."""
    return folder.parents[1] / (BATCHES if folder.parent.name == SPARES else SPARES) / folder.name


def sync(path: Path) -> None:
    """Flush a file, or a folder and all in it, to the disk."""
    for entry in (*path.rglob("*"), path):
        sync_entry(entry)


def sync_entry(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_into_place(finished: Path, target: Path) -> None:
    """Make a finished file or folder appear at `target`, whole or not at all."""
    sync(finished)
    target.parent.mkdir(exist_ok=True)
    finished.replace(target)
    sync_entry(target.parent)
