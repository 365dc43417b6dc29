"""The warehouse folder, its manifest, and queries over the batches that the manifest lists."""

import errno
import glob
import re
import tempfile
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from warehouse.checksums import refuse_damaged, write_checksums
from warehouse.errors import WarehouseError, refuse_url
from warehouse.files import BATCHES, SPARES, move_into_place, sync, twin
from warehouse.manifest import FILE, Batches, Manifest, claimed_batches, copies, read_manifest, write_manifest
from warehouse.migrations import migrate
from warehouse.schema import TABLES, Table
from warehouse.spares import copy_batch
from warehouse.views import VIEWS

if TYPE_CHECKING:
    from filelock import BaseFileLock

Row = dict[str, Any]

IN_LIST = "IN (SELECT unnest(?::VARCHAR[]))"  # for a parameter that is a list of strings, however long
MEMORY_LIMIT = "800MB"  # DuckDB spills to disk beyond it
MERGED = "merged-"  # the id prefix of a compacted batch, in which every key is unique
_ASKS_FOR_CATALOG = re.compile(r"\b(show|information_schema|duckdb_\w+|pg_\w+|sqlite_\w+|pragma\w*)\b", re.IGNORECASE)
_FAULTS_OF_A_QUERY = (duckdb.ParserException, duckdb.CatalogException, duckdb.ConversionException)


def literal(text: object) -> str:
    """A SQL string literal, for the places where DuckDB takes no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def is_among_few(ids: Iterable[str]) -> str:
    """A condition on `article_id`. DuckDB tests it before it unpacks the other columns, which it does not do for IN."""
    return f"contains({literal(' '.join(['', *ids, '']))}, ' ' || article_id || ' ')"


def read_parquet(files: list[Path], table: Table | None = None) -> str:
    """The SQL that reads exactly these files, whatever characters their paths hold.

    Given a table, it reads that table's columns by name. A column that is newer than a file is null in its rows.
    """
    paths = ", ".join(literal(glob.escape(str(file))) for file in files)
    if table is None:
        return f"read_parquet([{paths}], hive_partitioning = false)"
    columns = ", ".join(
        f"'{c.name}': {{name: '{c.name}', type: '{c.type}', default_value: NULL}}" for c in table.columns
    )
    return f"read_parquet([{paths}], hive_partitioning = false, schema = MAP {{{columns}}})"


def current_rows(table: Table, files: list[Path]) -> str:
    """The SQL for the latest row of each key in these files.

    It compares only keys, so texts are never all in memory.
    """
    if not files:
        nulls = ", ".join(f"NULL::{column.type} AS {column.name}" for column in table.columns)
        return f"SELECT {nulls}, NULL::BIGINT AS commit_order WHERE false"
    key, order = ", ".join(table.key), "((file_index::BIGINT << 32) + file_row_number)"
    if not files[0].parent.name.startswith(MERGED):
        source = read_parquet(files, table)
        replaced = f"SELECT {order} AS _at FROM {source} QUALIFY _at < max(_at) OVER (PARTITION BY {key})"
        return f"SELECT *, {order} AS commit_order FROM {source} WHERE {order} NOT IN ({replaced})"
    # Most rows are in the first file, and need only be compared with the few after it.
    first = f"SELECT *, file_row_number - {len(files) << 32} AS commit_order FROM {read_parquet(files[:1], table)} old"
    if len(files) == 1:
        return first
    same = " AND ".join(f"old.{name} IS NOT DISTINCT FROM new.{name}" for name in table.key)
    later = f"(SELECT {key} FROM {read_parquet(files[1:], table)}) new"
    return f"{first} ANTI JOIN {later} ON {same} UNION ALL BY NAME {current_rows(table, files[1:])}"


class Warehouse:
    """A folder that need not exist yet: until the first run it reads as empty."""

    def __init__(self, folder: Path | str) -> None:
        refuse_url(folder, "the warehouse")
        self.folder = Path(folder).expanduser().absolute()
        self.manifest = self.folder / FILE

    def exists(self) -> bool:
        return any(map(Path.exists, copies(self.folder)))

    def create(self) -> None:
        """Make the folder a warehouse of this format. A folder that holds other files is refused."""
        found = {path.name for path in self.folder.glob("[!.]*")} - {"locks", "manifest.new", SPARES}
        if self.folder.is_file() or (found and not self.exists()):
            raise WarehouseError(f"{self.folder} is not empty and has no manifest.json, so it is not a p3 warehouse")
        with self.lock("commit"):
            write_manifest(self.folder, migrate(self.folder, read_manifest(self.folder)))

    def lock(self, name: str) -> "BaseFileLock":
        """A lock among processes, which the system frees when its holder dies."""
        from filelock import FileLock

        return FileLock(self.folder / "locks" / name)

    def batches(self) -> Batches:
        return read_manifest(self.folder).batches

    def commit(self, staged: Path, tables: dict[str, int], replaced: Sequence[str] = ()) -> None:
        """Atomically add the batch in the folder `staged`, as the latest batch or in place of the `replaced` ones."""
        write_checksums(staged)
        sync(staged)  # the slow part, before others have to wait
        copy_batch(staged, spare := staged.with_name(f"{staged.name}.spare"))
        with self.lock("commit"):
            move_into_place(staged, folder := self.batch_folder(staged.name))
            twin(folder).parent.mkdir(exist_ok=True)
            spare.replace(twin(folder))
            before = read_manifest(self.folder)
            listed = {staged.name if batch in replaced else batch: own for batch, own in before.batches.items()}
            after = before._replace(
                batches=listed | {staged.name: tables}, generation=before.generation + bool(replaced)
            )
            write_manifest(self.folder, after)

    def batch_folder(self, batch: str) -> Path:
        return self.folder / BATCHES / batch

    def files(self, table: str, batches: Batches) -> list[Path]:
        return [self.batch_folder(batch) / f"{table}.parquet" for batch, tables in batches.items() if table in tables]

    def model_folder(self, model_id: str) -> Path:
        return self.folder / "models" / model_id

    @contextmanager
    def connect(self, sql: str | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection that sees the batches that are live now. Given `sql`, only the views that it uses are created.

        DuckDB does not notice a flipped bit in a file, so the checksums of those views' files are verified first.
        """
        named = names_read(" ".join(VIEWS) if sql is None else sql)
        needed = {f"stored_{name}" for name in TABLES} | VIEWS.keys()
        needed = needed if sql is None or _ASKS_FOR_CATALOG.search(sql) else named
        with claimed_batches(self.folder) as batches, tempfile.TemporaryDirectory(prefix="p3-") as spill:
            files = {name: self.files(name, batches) for name in TABLES if f"stored_{name}" in needed}
            refuse_damaged((f for name in files if f"stored_{name}" in named for f in files[name]), may_remember=True)
            definitions = {f"stored_{name}": current_rows(TABLES[name], own) for name, own in files.items()}
            definitions |= {name: view.sql for name, view in VIEWS.items() if name in needed}
            config = {"autoinstall_known_extensions": "false", "memory_limit": MEMORY_LIMIT, "temp_directory": spill}
            with duckdb.connect(config=dict(config)) as connection:
                try:
                    connection.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
                    for name, definition in definitions.items():
                        connection.execute(f"CREATE VIEW {name} AS {definition}")
                    yield connection
                except (duckdb.Error, OSError) as error:
                    if "No space left" in str(error):
                        raise OSError(errno.ENOSPC, str(error)) from error
                    if not isinstance(error, _FAULTS_OF_A_QUERY):
                        refuse_damaged(file for own in files.values() for file in own)
                    raise

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return [row for chunk in self.chunks(sql, *parameters) for row in chunk]

    def chunks(self, sql: str, *parameters: object, size: int = 1000) -> Generator[list[Row], None, None]:
        """The result of a query, streamed `size` rows at a time."""
        with self.connect(sql) as connection:
            result = connection.execute(sql, parameters)
            names = [column[0] for column in result.description]
            while chunk := result.fetchmany(size):
                yield [dict(zip(names, row, strict=True)) for row in chunk]

    @contextmanager
    def scratch_copy(self) -> Iterator["Warehouse"]:
        """A throwaway warehouse that starts with this one's rows. What is committed to it never reaches this one."""
        with claimed_batches(self.folder) as batches, tempfile.TemporaryDirectory(prefix="p3-") as folder:
            copy = Warehouse(folder)
            (copy.folder / BATCHES).mkdir()
            for batch in batches:
                copy.batch_folder(batch).symlink_to(self.batch_folder(batch))
            (copy.folder / "models").symlink_to(self.folder / "models")
            write_manifest(copy.folder, Manifest(batches))
            yield copy


def fetch_rows(connection: duckdb.DuckDBPyConnection, sql: str, *parameters: object) -> list[Row]:
    result = connection.execute(sql, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def pin(connection: duckdb.DuckDBPyConnection, view: str, sql: str) -> None:
    """Put the rows of a query in a view's place, on this connection. The views that read it then read those."""
    connection.execute(f"CREATE TABLE pinned AS {sql}; DROP VIEW {view}; ALTER TABLE pinned RENAME TO {view}")


def names_read(sql: str) -> set[str]:
    """All the words in a query and in the views that it reads, which include every table and view that it needs."""
    names = _words(sql)
    for name, view in reversed(VIEWS.items()):
        if name in names:
            names |= _words(view.sql)
    return names


def _words(sql: str) -> set[str]:
    return set(re.findall(r"\w+", sql.lower()))
