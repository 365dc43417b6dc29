"""The DuckDB file that analysts open while runs go on."""

import json
import secrets
import shutil
from pathlib import Path
from typing import NamedTuple

import xxhash
from duckdb import DuckDBPyConnection

from warehouse.checksums import checksum
from warehouse.dictionary import column_doc
from warehouse.files import move_into_place
from warehouse.schema import TABLES
from warehouse.store import Warehouse, literal
from warehouse.views import VIEWS

# Older DuckDB clients cannot open the default format, and a default row group of long texts takes a gigabyte to write.
_OPTIONS = "STORAGE_VERSION 'v1.2.0', ROW_GROUP_SIZE 8192"
MAX_UPDATES = 60  # after this many updates the file is rebuilt, because replaced rows leave gaps


def publish(warehouse: Warehouse, *, afresh: bool = False) -> Path:
    """Write a new file with every view, and point the link `p3.duckdb` at it.

    Each snapshot has a unique name because DuckDB finds its write-ahead log by file name. If one file were replaced in
    place, a log that an analyst left behind would be replayed onto the new one.

    Article texts make up most of the file, so it starts as a copy of the last snapshot. With `afresh`, or if the schema
    has changed, it is built from scratch and no earlier snapshot is kept.
    """
    snapshots, link = warehouse.folder / "snapshots", warehouse.folder / "p3.duckdb"
    partial, name = snapshots / "partial", f"p3-{secrets.token_hex(6)}.duckdb"
    with warehouse.lock("snapshot"):
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        try:
            afresh = afresh or _note(link.resolve()).layout != _layout()
            updates = 0 if afresh else _copy_if_untouched(link.resolve(), partial / name)
            _write(warehouse, partial / name, is_update=bool(updates))
            (snapshots / f"{name}.json").write_text(json.dumps([_layout(), updates, checksum(partial / name)]))
            move_into_place(partial / name, snapshots / name)
            keep = (name,) if afresh else (name, link.resolve().name)  # a reader may have just followed the link
            (partial / "link").symlink_to(Path("snapshots") / name)
            (partial / "link").replace(link)
        finally:
            shutil.rmtree(partial)
        for old in snapshots.glob("p3-*.duckdb*"):
            if old.is_file() and not old.name.startswith(keep):
                old.unlink()
    return link


def untouched_snapshot(warehouse: Warehouse) -> Path | None:
    """The latest snapshot, unless it is missing or damaged, or an analyst has written to it."""
    file = (warehouse.folder / "p3.duckdb").resolve()
    if not file.is_file() or file.with_name(f"{file.name}.wal").exists():
        return None
    note = _note(file)  # in format 1 it has no checksum, and starts with the file's size
    is_untouched = (
        note.checksum == checksum(file) if note.checksum else note.layout.startswith(f"{file.stat().st_size} ")
    )
    return file if is_untouched else None


class _Note(NamedTuple):
    """What the JSON file beside a snapshot says of it."""

    layout: str = ""
    updates: int = 0
    checksum: str | None = None


def _note(snapshot: Path) -> _Note:
    try:
        return _Note(*json.loads(snapshot.with_name(f"{snapshot.name}.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return _Note()


def _layout() -> str:
    return xxhash.xxh3_64_hexdigest(f"{TABLES} {VIEWS}".encode())


def _copy_if_untouched(last: Path, file: Path) -> int:
    """Returns the number of this update, or 0 where the last snapshot cannot be built on."""
    note = _note(last)
    if note.updates < MAX_UPDATES and last.exists() and checksum(shutil.copyfile(last, file)) == note.checksum:
        return note.updates + 1
    file.unlink(missing_ok=True)
    return 0


def _write(warehouse: Warehouse, file: Path, is_update: bool) -> None:
    with warehouse.connect() as connection:
        connection.execute("SET preserve_insertion_order = false")
        connection.execute(f"ATTACH {literal(file)} AS snapshot ({_OPTIONS})")
        if is_update:
            connection.execute("CREATE TEMP TABLE going AS SELECT run_id FROM snapshot.runs WHERE status = 'running'")
        for name, view in VIEWS.items():
            kind = "TABLE" if view.is_stored else "VIEW"
            if name == "articles" and is_update:
                _update_articles(connection)
            elif view.is_stored:
                connection.execute(f"DROP TABLE IF EXISTS snapshot.{name}; CREATE TABLE snapshot.{name} AS FROM {name}")
            else:
                connection.execute(f"USE snapshot; CREATE OR REPLACE VIEW {name} AS {view.sql}; USE memory")
            comments = [f"COMMENT ON {kind} snapshot.{name} IS {literal(view.doc)}"]
            for column, *_ in connection.execute(f"DESCRIBE snapshot.{name}").fetchall():
                comments.append(f'COMMENT ON COLUMN snapshot.{name}."{column}" IS {literal(column_doc(name, column))}')
            connection.execute("; ".join(["BEGIN", *comments, "COMMIT"]))
        connection.execute("CHECKPOINT snapshot; DETACH snapshot")


def _update_articles(connection: DuckDBPyConnection) -> None:
    """Update only the articles that changed. Texts need no comparing, since a new text comes with a new run_id.

    The exception is a run that was still running at the last snapshot (`going`), so all its articles are written again.
    """
    version = "article_id, run_id, hash(*COLUMNS(* EXCLUDE (text))) AS version"
    connection.execute(
        f"""CREATE TEMP TABLE versions AS SELECT {version} FROM articles;
            DELETE FROM snapshot.articles WHERE run_id IN (SELECT run_id FROM going) OR article_id IN (
                SELECT article_id FROM (SELECT {version} FROM snapshot.articles EXCEPT FROM versions));
            CREATE TEMP TABLE wanted AS FROM versions ANTI JOIN snapshot.articles USING (article_id)"""
    )
    insert = "INSERT INTO snapshot.articles FROM articles SEMI JOIN wanted USING (article_id) WHERE run_id >= ?"
    connection.execute(insert, connection.execute("SELECT min(run_id) FROM wanted").fetchall()[0])  # skips older texts
