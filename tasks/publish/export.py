"""Write the analysts' tables for other tools: one Parquet file each, under its name, in a folder or object store."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from p3core.errors import InputError
from warehouse.runs import now
from warehouse.store import Warehouse, literal
from warehouse.views import VIEWS

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

MANIFEST = "_manifest.json"  # Spark, Hive and Arrow pass over a name that starts so
_OPTIONS = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 8192"  # a default group of long texts takes a gigabyte


def view_named(table: str) -> str:
    if (name := "paired_corpus" if table.lower() == "pairs" else table.lower()) not in VIEWS:
        raise InputError(f"there is no table {table!r}. The tables are {', '.join(VIEWS)}")
    return name


def export_tables(warehouse: Warehouse, address: str, tables: Sequence[str]) -> dict[str, int]:
    """Write the tables from one moment of the warehouse, and then a manifest. Returns each table's number of rows."""
    names = list(dict.fromkeys(map(view_named, tables)))
    storage, folder = _storage_at(address)
    with warehouse.lock("export"), tempfile.TemporaryDirectory(prefix="p3-") as staging:
        files = {name: Path(staging) / f"{name}.parquet" for name in names}
        with warehouse.connect(" ".join(names)) as connection:
            connection.execute("SET preserve_insertion_order = false")  # so that texts stream past
            rows = {
                name: connection.execute(f"COPY {name} TO {literal(file)} ({_OPTIONS})").fetchall()[0][0]
                for name, file in files.items()
            }
        manifest = Path(staging) / MANIFEST
        manifest.write_text(json.dumps({"written_at": f"{now():%Y-%m-%dT%H:%M:%SZ}", "rows": rows}, indent=2))
        for file in (*files.values(), manifest):
            try:
                _put(storage, file, folder)
            except Exception as error:  # each storage's library has errors of its own
                raise OSError(f"{file.name} could not be written to {address}: {error}") from error
    return rows


def _storage_at(address: str) -> tuple["AbstractFileSystem", str]:
    from fsspec.core import url_to_fs

    try:
        return url_to_fs(address)
    except (ImportError, ValueError) as error:  # these name the package to install, or the unknown protocol
        raise InputError(f"p3 cannot write to {address}: {error}") from error
    except Exception as error:  # some connect at once
        raise OSError(f"{address} cannot be reached: {error}") from error


def _put(storage: "AbstractFileSystem", file: Path, folder: str) -> None:
    """A reader gets the old file or the new one, whole."""
    target = f"{folder.rstrip('/')}/{file.name}"
    if storage.async_impl:  # an object store: it replaces an object at once, and `makedirs` would create a bucket
        storage.put_file(str(file), target)
        return
    partial = f"{folder.rstrip('/')}/.{file.name}.partial"
    storage.makedirs(folder, exist_ok=True)
    storage.put_file(str(file), partial)
    storage.mv(partial, target)
