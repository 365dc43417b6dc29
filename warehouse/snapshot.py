"""The DuckDB file that analysts open while runs go on."""

import secrets
import shutil
from pathlib import Path

from warehouse.files import move_into_place
from warehouse.schema import TABLES
from warehouse.store import Warehouse, literal
from warehouse.views import DERIVED_COLUMNS, VIEWS

# Older DuckDB clients cannot open the default format, and a default row group of long texts takes a gigabyte to write.
_OPTIONS = "STORAGE_VERSION 'v1.2.0', ROW_GROUP_SIZE 8192"


def column_doc(view: str, column: str) -> str:
    table = TABLES.get(view.removeprefix("all_"))
    stored = {each.name: each.doc for each in table.columns} if table else {}
    return stored.get(column) or DERIVED_COLUMNS[column]


def publish(warehouse: Warehouse) -> Path:
    """Copy every view into a new file, and point the link `p3.duckdb` at it.

    Each snapshot has a name of its own because DuckDB finds a write-ahead log by file name: replacing one file in
    place would have a log that an analyst left behind replayed onto the new one.
    """
    snapshots, link = warehouse.folder / "snapshots", warehouse.folder / "p3.duckdb"
    with warehouse.lock("snapshot"):
        partial = snapshots / "partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        name = f"p3-{secrets.token_hex(6)}.duckdb"
        _write(warehouse, partial / name)
        move_into_place(partial / name, snapshots / name)
        keep = {name, link.resolve().name}  # a reader may have just followed the link to the one before
        (partial / "link").symlink_to(Path("snapshots") / name)
        (partial / "link").replace(link)
        shutil.rmtree(partial)
        for old in snapshots.glob("p3-*.duckdb*"):
            if old.is_file() and old.name.removesuffix(".wal") not in keep:
                old.unlink()
    return link


def _write(warehouse: Warehouse, file: Path) -> None:
    with warehouse.connect() as connection:
        connection.execute("SET preserve_insertion_order = false")
        connection.execute(f"ATTACH {literal(file)} AS snapshot ({_OPTIONS})")
        connection.execute("BEGIN")
        for name, view in VIEWS.items():
            connection.execute(f"CREATE TABLE snapshot.{name} AS FROM {name}")
            connection.execute(f"COMMENT ON TABLE snapshot.{name} IS {literal(view.doc)}")
            for column, *_ in connection.execute(f"DESCRIBE snapshot.{name}").fetchall():
                doc = literal(column_doc(name, column))
                connection.execute(f'COMMENT ON COLUMN snapshot.{name}."{column}" IS {doc}')
        connection.execute("COMMIT")
        connection.execute("DETACH snapshot")
