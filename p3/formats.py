"""A query's result on standard output, in each format of `p3 query`."""

import csv
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from duckdb import DuckDBPyConnection

from p3.terminal import print_json, print_table, say
from p3core.errors import InputError

MAX_TABLE_ROWS = 200
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_table(connection: DuckDBPyConnection, sql: str) -> None:
    names, stream = _execute(connection, sql)
    rows = list(islice(stream, MAX_TABLE_ROWS + 1))
    print_table(names, rows[:MAX_TABLE_ROWS])
    if len(rows) > MAX_TABLE_ROWS:
        say(f"These are the first {MAX_TABLE_ROWS} rows. --format csv, jsonl or parquet gives them all.")


def write_csv(connection: DuckDBPyConnection, sql: str) -> None:
    """A text that a spreadsheet would run as a formula gets an apostrophe before it."""
    names, rows = _execute(connection, sql)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for row in chain([names], rows):
        writer.writerow(f"'{c}" if isinstance(c, str) and c.startswith(_STARTS_A_FORMULA) else c for c in row)


def write_jsonl(connection: DuckDBPyConnection, sql: str) -> None:
    names, rows = _execute(connection, sql)
    _refuse_repeated(names)
    for row in rows:
        print_json(dict(zip(names, row, strict=True)))


def write_parquet(connection: DuckDBPyConnection, sql: str) -> None:
    import pyarrow.parquet as pq

    if sys.stdout.isatty():
        raise InputError("Parquet is not for a terminal: add `> FILE.parquet`")
    batches = connection.sql(sql).to_arrow_reader(10_000)
    _refuse_repeated(batches.schema.names)
    with pq.ParquetWriter(sys.stdout.buffer, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


def _execute(connection: DuckDBPyConnection, sql: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    result = connection.execute(sql)
    return [column[0] for column in result.description], chain.from_iterable(iter(lambda: result.fetchmany(1000), []))


def _refuse_repeated(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"the result has several columns named {repeated[0]}: rename or leave out all but one")


WRITERS: dict[str, Callable[[DuckDBPyConnection, str], None]] = {
    "table": write_table,
    "csv": write_csv,
    "jsonl": write_jsonl,
    "parquet": write_parquet,
}
