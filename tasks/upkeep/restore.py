"""Reading a damaged file's rows back from the snapshot, where the file has no sound spare copy."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from p3core.corpus.fingerprints import fingerprint
from p3core.corpus.words import hash_words
from p3core.text.hashing import text_digest
from warehouse.batch import arrow_schema, to_arrow
from warehouse.checksums import is_damaged
from warehouse.schema import TABLES
from warehouse.snapshot import untouched_snapshot
from warehouse.store import MERGED, Row, Warehouse, current_rows, literal
from warehouse.views import VIEWS

# Where the snapshot shows a stored table's rows, if not under its name or under all_ and its name.
_SHOWN_BY = {
    "articles": "SELECT a.*, nullif(a.rating, o.rating) AS label FROM articles a LEFT JOIN outlets o USING (outlet)",
    "splits": "FROM articles WHERE split IS NOT NULL",
    "outlets": """SELECT *, CASE WHEN rating_source = 'p3.toml' THEN 'settings'
                                 WHEN rating_source <> 'its articles'' labels' THEN 'table' ELSE 'dump' END AS tier
                  FROM outlets""",
    "current_models": "FROM models WHERE is_current",
    "reference_summaries": "FROM reference_summaries WHERE source <> 'event'",
}


def is_in_snapshot(warehouse: Warehouse, file: Path) -> bool:
    """Whether the snapshot shows the file's table, and was taken after the run that wrote the file had ended.

    An earlier snapshot is never used: it could undo a correction, or bring back what was forgotten.
    """
    if not (snapshot := untouched_snapshot(warehouse)):
        return False
    run_id = file.parent.name.removeprefix(MERGED).rpartition("-")[0]
    try:
        with _opened(warehouse, snapshot) as connection:
            source = _source(connection, file.stem)
            connection.execute(f"SELECT max(hash(*COLUMNS(*))) FROM ({source})")  # reads every value
            has_key = set(TABLES[file.stem].key) <= set(connection.sql(source).columns)
            ended = connection.execute("FROM runs WHERE run_id = ? AND status <> 'running'", [run_id]).fetchall()
    except duckdb.Error:
        return False
    return has_key and bool(ended)


def write_from_snapshot(warehouse: Warehouse, file: Path, target: Path) -> int:
    """Write a replacement for `file`: the snapshot's rows that are missing from the table's undamaged files."""
    table, snapshot = TABLES[file.stem], untouched_snapshot(warehouse)
    files = warehouse.files(table.name, warehouse.batches())
    place = files.index(file)
    earlier, later = ([each for each in part if not is_damaged(each)] for part in (files[:place], files[place:]))
    schema, count = arrow_schema(table.name).append(pa.field("run_id", pa.string())), 0
    with _opened(warehouse, snapshot) as connection, pq.ParquetWriter(target, schema, compression="zstd") as writer:
        source = _source(connection, table.name)
        shown = [name for name in connection.sql(source).columns if name in schema.names]
        key, whole = f"hash({', '.join(table.key)})", f"hash({', '.join(n for n in shown if n != 'label')})"
        sql = f"""SELECT {", ".join(shown)} FROM ({source})
                  WHERE {key} NOT IN (SELECT {key} FROM ({current_rows(table, later)}))
                  AND {whole} NOT IN (SELECT {whole} FROM ({current_rows(table, earlier)}))"""
        is_articles = table.name == "articles"  # their order does not matter, and sorting would load all the texts
        for chunk in connection.sql(sql if is_articles else f"{sql} ORDER BY run_id").to_arrow_reader(2048):
            rows = [_with_hashes(row) if is_articles else row for row in chunk.drop_columns("run_id").to_pylist()]
            writer.write_table(to_arrow(table.name, rows).append_column("run_id", chunk["run_id"]))
            count += len(rows)
    return count


def _source(connection: duckdb.DuckDBPyConnection, table: str) -> str:
    sql = _SHOWN_BY.get(table) or f"FROM {f'all_{table}' if f'all_{table}' in VIEWS else table}"
    is_renamed = table in ("articles", "events") and "source_topic" in connection.sql(sql).columns  # not in format 1
    return f"SELECT * REPLACE (source_topic AS topic) FROM ({sql})" if is_renamed else sql


@contextmanager
def _opened(warehouse: Warehouse, snapshot: Path | None) -> Iterator[duckdb.DuckDBPyConnection]:
    with warehouse.connect("") as connection:
        connection.execute(f"ATTACH {literal(snapshot)} AS snapshot (READ_ONLY); USE snapshot")
        yield connection


def _with_hashes(article: Row) -> Row:
    headline, text = article["headline"], article["text"]
    return article | {
        "text_hash": text_digest(text),
        "headline_hash": text_digest(headline) if headline else None,
        "fingerprints": fingerprint(hash_words(headline or ""), hash_words(text or "")),
    }
