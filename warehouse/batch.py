"""A batch: rows for any number of tables, written aside until they are committed together."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.schema import TABLES
from warehouse.store import Row, Warehouse

_ARROW_TYPES = {
    "VARCHAR": pa.string(),
    "VARCHAR[]": pa.list_(pa.string()),
    "BOOLEAN": pa.bool_(),
    "BIGINT": pa.int64(),
    "UBIGINT": pa.uint64(),
    "UBIGINT[]": pa.list_(pa.uint64()),
    "DOUBLE": pa.float64(),
    "DATE": pa.date32(),
    "TIMESTAMP": pa.timestamp("us"),
    "BLOB": pa.binary(),
}


def arrow_schema(table: str) -> pa.Schema:
    """A stored table's columns, without `run_id`."""
    return pa.schema((column.name, _ARROW_TYPES[column.type]) for column in TABLES[table].own_columns)


def to_arrow(table: str, rows: Sequence[Row] | pa.Table) -> pa.Table:
    schema = arrow_schema(table)
    if isinstance(rows, pa.Table):
        return rows.select(schema.names).cast(schema)
    if rows and (unknown := rows[0].keys() - set(schema.names)):
        raise KeyError(f"{table} has no column {sorted(unknown)}")
    return pa.Table.from_pylist(list(rows), schema)


class Batch:
    def __init__(self, warehouse: Warehouse, run_id: str, folder: Path) -> None:
        self.warehouse, self.run_id, self.folder = warehouse, run_id, folder
        self.counts: dict[str, int] = {}
        self._writers: dict[str, pq.ParquetWriter] = {}

    def add(self, table: str, rows: Sequence[Row] | pa.Table, *, run_id: str | None = None) -> None:
        """Write rows, which replace any stored rows with the same key. A column that is left out is null."""
        if not len(rows):
            return
        data = to_arrow(table, rows).append_column("run_id", pa.repeat(run_id or self.run_id, len(rows)))
        if table not in self._writers:
            self._writers[table] = pq.ParquetWriter(self.folder / f"{table}.parquet", data.schema, compression="zstd")
        self._writers[table].write_table(data)
        self.counts[table] = self.counts.get(table, 0) + len(data)

    def add_changed(self, table: str, rows: Sequence[Row] | pa.Table) -> None:
        """Like `add`, but skip rows that are already stored unchanged, so that they keep their `run_id`."""
        if not len(rows):
            return
        offered = to_arrow(table, rows)
        sql = f"FROM offered EXCEPT SELECT {', '.join(offered.column_names)} FROM stored_{table}"
        with self.warehouse.connect(sql) as connection:
            connection.register("offered", offered)
            self.add(table, connection.sql(sql).to_arrow_table())

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()
