"""The warehouse folder, its manifest, and queries over the batches that the manifest lists."""

import glob
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from warehouse.errors import WarehouseError
from warehouse.files import move_into_place
from warehouse.schema import FORMAT_VERSION, TABLES, Table
from warehouse.views import VIEWS

if TYPE_CHECKING:
    from filelock import BaseFileLock

Row = dict[str, Any]
Batches = dict[str, dict[str, int]]  # batch id -> table -> rows, oldest first

IN_LIST = "IN (SELECT unnest(?::VARCHAR[]))"  # for a parameter that is a list of strings, however long
MEMORY_LIMIT = "800MB"  # DuckDB spills to disk beyond it
_ASKS_FOR_CATALOG = re.compile(r"\b(show|information_schema|duckdb_\w+|pg_\w+|sqlite_\w+|pragma\w*)\b", re.IGNORECASE)


def literal(text: object) -> str:
    """A SQL string literal, for the places where DuckDB takes no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def read_parquet(files: list[Path]) -> str:
    """The SQL that reads exactly these files, whatever characters their paths hold."""
    paths = ", ".join(literal(glob.escape(str(file))) for file in files)
    return f"read_parquet([{paths}], hive_partitioning = false)"


class Warehouse:
    """A folder that need not exist yet: until the first run it reads as empty."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.manifest = self.folder / "manifest.json"

    def exists(self) -> bool:
        return self.manifest.exists()

    def create(self) -> None:
        """Make the folder a warehouse, unless it is one. A folder that holds other files is refused."""
        found = {path.name for path in self.folder.glob("[!.]*")} - {"locks", "manifest.new"}
        if self.folder.is_file() or (found and not self.exists()):
            raise WarehouseError(f"{self.folder} is not empty and has no manifest.json, so it is not a p3 warehouse")
        with self.lock("commit"):
            self._write_manifest(self.batches())

    def lock(self, name: str) -> "BaseFileLock":
        """A lock among processes, which the system frees when its holder dies."""
        from filelock import FileLock

        return FileLock(self.folder / "locks" / name)

    def batches(self) -> Batches:
        if not self.exists():
            return {}
        try:
            manifest = json.loads(self.manifest.read_bytes())
            if manifest["format"] != FORMAT_VERSION:
                raise WarehouseError(
                    f"{self.folder} has format version {manifest['format']}, and this p3 reads version "
                    f"{FORMAT_VERSION}. Upgrade p3 to open it."
                )
            return {batch["id"]: batch["tables"] for batch in manifest["batches"]}
        except (ValueError, KeyError, TypeError) as error:
            raise WarehouseError(f"{self.manifest} is not a p3 manifest ({error!r})") from error

    def commit(self, staged: Path, tables: dict[str, int]) -> None:
        """Make the batch in the folder `staged` live, in all its tables at once."""
        with self.lock("commit"):
            move_into_place(staged, self.folder / "batches" / staged.name)
            self._write_manifest({**self.batches(), staged.name: tables})

    def model_folder(self, model_id: str) -> Path:
        return self.folder / "models" / model_id

    @contextmanager
    def connect(self, sql: str | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection that sees the batches live now. Given `sql`, only what that names is set up."""
        batches = self.batches()
        definitions = {f"stored_{name}": self._current_rows(table, batches) for name, table in TABLES.items()}
        definitions |= {name: view.sql for name, view in VIEWS.items()}
        needed = set(definitions) if sql is None or _ASKS_FOR_CATALOG.search(sql) else _words(sql)
        for name, view in reversed(VIEWS.items()):
            if name in needed:
                needed |= _words(view.sql)
        with tempfile.TemporaryDirectory(prefix="p3-") as spill:
            config = {"autoinstall_known_extensions": "false", "memory_limit": MEMORY_LIMIT, "temp_directory": spill}
            with duckdb.connect(config=dict(config)) as connection:
                connection.execute("SET enable_progress_bar = false")
                for name, definition in definitions.items():
                    if name in needed:
                        connection.execute(f"CREATE VIEW {name} AS {definition}")
                yield connection

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return [row for chunk in self.chunks(sql, *parameters) for row in chunk]

    def chunks(self, sql: str, *parameters: object, size: int = 1000) -> Iterator[list[Row]]:
        """The result of a query, streamed `size` rows at a time."""
        with self.connect(sql) as connection:
            result = connection.execute(sql, parameters)
            names = [column[0] for column in result.description]
            while chunk := result.fetchmany(size):
                yield [dict(zip(names, row, strict=True)) for row in chunk]

    @contextmanager
    def scratch_copy(self) -> Iterator["Warehouse"]:
        """A throwaway warehouse that starts with this one's rows. What is committed to it never reaches this one."""
        with tempfile.TemporaryDirectory(prefix="p3-") as folder:
            copy, batches = Warehouse(folder), self.batches()
            (copy.folder / "batches").mkdir()
            for batch in batches:
                (copy.folder / "batches" / batch).symlink_to(self.folder / "batches" / batch)
            copy._write_manifest(batches)
            yield copy

    def _current_rows(self, table: Table, batches: Batches) -> str:
        files = [self.folder / "batches" / b / f"{table.name}.parquet" for b in batches if table.name in batches[b]]
        if not files:
            nulls = ", ".join(f"NULL::{column.type} AS {column.name}" for column in table.columns)
            return f"SELECT {nulls}, NULL::BIGINT AS commit_order WHERE false"
        source, order = read_parquet(files), "((file_index::BIGINT << 32) + file_row_number)"
        # Only keys are compared, so texts stream past without being held in memory.
        replaced = f"""SELECT {order} AS n FROM {source}
                       QUALIFY n < max(n) OVER (PARTITION BY {", ".join(table.key)})"""
        return f"SELECT *, {order} AS commit_order FROM {source} WHERE {order} NOT IN ({replaced})"

    def _write_manifest(self, batches: Batches) -> None:
        new = self.manifest.with_suffix(".new")
        listed = [{"id": batch, "tables": tables} for batch, tables in batches.items()]
        new.write_text(json.dumps({"format": FORMAT_VERSION, "batches": listed}))
        move_into_place(new, self.manifest)


def _words(sql: str) -> set[str]:
    return set(re.findall(r"\w+", sql.lower()))
