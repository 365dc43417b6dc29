"""Writes that survive a crash."""

import os
from pathlib import Path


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
