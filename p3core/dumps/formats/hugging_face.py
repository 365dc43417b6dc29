"""Hugging Face data sets: a folder written by `save_to_disk`, or hf:NAME[:CONFIG]. Each split is a table."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from p3core.dumps.formats.arrow import BATCH_ROWS, arrow_rows
from p3core.dumps.table import Table
from p3core.errors import InputError


@dataclass(frozen=True)
class SavedDataset:
    origin: str


def is_saved_dataset(folder: Path) -> bool:
    return (folder / "dataset_dict.json").is_file() or all(
        (folder / name).is_file() for name in ("state.json", "dataset_info.json")
    )


def read_dataset(dataset: SavedDataset) -> Iterator[Table]:
    import datasets

    # The library would report the name of each data set that it loads, to count its downloads. It reads the variable
    # once, on import, which a notebook may have done already.
    if "HF_UPDATE_DOWNLOAD_COUNTS" not in os.environ:
        datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    with _naming_failure(dataset.origin):
        if dataset.origin.startswith("hf:"):
            name, _, config = dataset.origin.removeprefix("hf:").partition(":")
            loaded = datasets.load_dataset(name, config or None, streaming=True)
        else:
            loaded = datasets.load_from_disk(dataset.origin)
    for split, rows in loaded.items() if isinstance(loaded, dict) else [("", loaded)]:
        origin = f"{dataset.origin}/{split}" if split else dataset.origin
        yield Table(origin, arrow_rows(origin, _batches(origin, rows), rows.features and rows.features.arrow_schema))


def _batches(origin: str, rows: Any) -> Iterator[Any]:
    with _naming_failure(origin):
        yield from rows.with_format("arrow").iter(BATCH_ROWS)


@contextmanager
def _naming_failure(origin: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub, the network and each file format raise their own kinds
        raise InputError(f"{origin}: the data set cannot be loaded: {error}") from error
