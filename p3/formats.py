"""A query's result in each format: on standard output for `p3 query`, and in a file for `p3 export`."""

import io
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from duckdb import DuckDBPyConnection

from p3.terminal import print_json, print_table, say
from p3core.errors import InputError
from p3core.text import spreadsheets

MAX_TABLE_ROWS = 200
_BATCH_ROWS = 5000


def write_table(connection: DuckDBPyConnection, sql: str, _: BinaryIO) -> None:
    names, stream = _execute(connection, sql)
    rows = list(islice(stream, MAX_TABLE_ROWS + 1))
    print_table(names, rows[:MAX_TABLE_ROWS])
    if len(rows) > MAX_TABLE_ROWS:
        say(f"These are the first {MAX_TABLE_ROWS} rows. --format csv, jsonl or parquet gives them all.")


def write_csv(connection: DuckDBPyConnection, sql: str, out: BinaryIO) -> None:
    names, rows = _execute(connection, sql)
    text = io.TextIOWrapper(out, "utf-8", newline="")
    try:
        spreadsheets.write_csv(text, chain([names], rows))
    finally:
        text.detach()


def write_jsonl(connection: DuckDBPyConnection, sql: str, out: BinaryIO) -> None:
    names, rows = _execute(connection, sql)
    _refuse_repeated(names)
    for row in rows:
        print_json(dict(zip(names, row, strict=True)), out)


def write_parquet(connection: DuckDBPyConnection, sql: str, out: BinaryIO) -> None:
    import pyarrow.parquet as pq

    if out.isatty():
        raise InputError("Parquet is not for a terminal: add `> FILE.parquet`")
    batches = connection.sql(sql).to_arrow_reader(_BATCH_ROWS)
    _refuse_repeated(batches.schema.names)
    with pq.ParquetWriter(out, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


WRITERS: dict[str, Callable[[DuckDBPyConnection, str, BinaryIO], None]] = {
    "table": write_table,
    "csv": write_csv,
    "jsonl": write_jsonl,
    "parquet": write_parquet,
}


def export(connection: DuckDBPyConnection, table: str, target: Path, form: str | None) -> None:
    """Write the file whole or not at all. Without `form`, the file's suffix gives the format."""
    suffix = target.suffix.lower().removeprefix(".")
    if not form and suffix not in ("csv", "jsonl", "parquet"):
        raise InputError(f"{target} does not end in .csv, .jsonl or .parquet, so its format is not known")
    if target.is_dir() or (form == "hf" and target.exists()):
        raise InputError(f"{target} exists, and p3 replaces no folder")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".p3-", dir=target.parent) as folder:
        partial = Path(folder) / "partial"
        if form == "hf":
            from p3.data_set import write_data_set

            write_data_set(connection, table, partial, _BATCH_ROWS)
        else:
            with partial.open("wb") as out:
                WRITERS[form or suffix](connection, f"FROM {table}", out)
        partial.replace(target)


def _execute(connection: DuckDBPyConnection, sql: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    result = connection.execute(sql)
    return [column[0] for column in result.description], chain.from_iterable(iter(lambda: result.fetchmany(1000), []))


def _refuse_repeated(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"the result has several columns named {repeated[0]}: rename or leave out all but one")
