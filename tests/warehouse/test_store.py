import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

from tasks.common.settings import OutletSettings, Settings
from tests.news import corpus, ingest
from warehouse.dictionary import dictionary
from warehouse.errors import WarehouseError
from warehouse.runs import Run, recorded_run
from warehouse.snapshot import publish
from warehouse.store import Warehouse
from warehouse.views import VIEWS


def add_event(warehouse, event_id, title="t"):
    with Run(warehouse).batch() as batch:
        batch.add("events", [{"event_id": event_id, "title": title}])
        batch.add("event_articles", [{"event_id": event_id, "article_id": "a"}])


def titles(warehouse):
    return {row["event_id"]: row["title"] for row in warehouse.rows("FROM events")}


def test_a_folder_that_does_not_exist_reads_as_empty_and_is_not_made(warehouse):
    assert all(warehouse.rows(f"FROM {name}") == [] for name in VIEWS)
    assert not warehouse.folder.exists()


def test_the_latest_row_of_a_key_wins_across_and_within_batches(warehouse):
    add_event(warehouse, "a", "first")
    add_event(warehouse, "b", "other")
    with Run(warehouse).batch() as batch:
        batch.add("events", [{"event_id": "a", "title": "second"}, {"event_id": "a", "title": "third"}])
    assert titles(warehouse) == {"a": "third", "b": "other"}
    assert len(warehouse.rows("FROM events")) == 2


def test_a_batch_that_raises_stores_nothing(warehouse):
    with pytest.raises(ZeroDivisionError), recorded_run(warehouse, "test") as run, run.batch() as batch:
        batch.add("events", [{"event_id": "a"}])
        raise ZeroDivisionError("half way")
    assert titles(warehouse) == {}
    assert warehouse.rows("SELECT status, error FROM runs") == [{"status": "failed", "error": "half way"}]
    assert not list((warehouse.folder / "running").iterdir())


def test_an_unchanged_row_keeps_its_run_id(warehouse):
    add_event(warehouse, "a")
    add_event(warehouse, "b")
    run = Run(warehouse)
    with run.batch() as batch:
        batch.add_changed("events", [{"event_id": "a", "title": "t"}, {"event_id": "b", "title": "new"}])
    assert warehouse.rows("SELECT event_id FROM events WHERE run_id = ?", run.run_id) == [{"event_id": "b"}]


def test_overlapping_writers_lose_nothing_and_readers_see_whole_batches(warehouse):
    add_event(warehouse, "first")
    gap = "SELECT (SELECT count(*) FROM events) - (SELECT count(*) FROM event_articles) AS gap"
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(add_event, warehouse, str(number)) for number in range(40)]
        gaps = {warehouse.rows(gap)[0]["gap"] for _ in range(10)}
        for write in writes:
            write.result()
    assert gaps == {0}
    assert len(titles(warehouse)) == 41


def test_a_killed_run_is_marked_and_its_half_batch_is_cleared(warehouse):
    script = f"""
import os
from warehouse.runs import recorded_run, Warehouse
with recorded_run(Warehouse({str(warehouse.folder)!r}), "doomed") as run, run.batch() as batch:
    batch.add("events", [{{"event_id": "a"}}])
    os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    with recorded_run(warehouse, "outer"), recorded_run(warehouse, "inner"):
        statuses = {row["flow"]: row["status"] for row in warehouse.rows("FROM runs")}
    assert statuses == {"doomed": "killed", "outer": "running", "inner": "running"}
    assert titles(warehouse) == {}
    assert not list((warehouse.folder / "running").iterdir())


def test_it_opens_after_a_move_to_an_awkward_path(warehouse, tmp_path):
    add_event(warehouse, "a")
    publish(warehouse)
    moved = Warehouse(warehouse.folder.rename(tmp_path / "it's [1] a*b title=x"))
    add_event(moved, "b")
    assert titles(moved) == {"a": "t", "b": "t"}
    with duckdb.connect(moved.folder / "p3.duckdb", read_only=True) as snapshot:
        assert snapshot.execute("SELECT event_id FROM events").fetchall() == [("a",)]
    assert publish(moved).exists()


def test_a_newer_format_is_refused_by_name(warehouse):
    warehouse.create()
    warehouse.manifest.write_text(json.dumps({"format": 99, "batches": []}))
    with pytest.raises(WarehouseError, match="format version 99"):
        warehouse.rows("FROM events")


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(WarehouseError, match="not a p3 warehouse"):
        Warehouse(tmp_path).create()
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_the_snapshot_has_every_view_with_comments(warehouse):
    warehouse.create()
    with duckdb.connect(publish(warehouse), read_only=True) as snapshot:
        views = "SELECT view_name, comment FROM duckdb_views() WHERE NOT internal"
        tables = dict(snapshot.execute(f"SELECT table_name, comment FROM duckdb_tables() UNION {views}").fetchall())
        bare = snapshot.execute("FROM duckdb_columns() WHERE NOT internal AND comment IS NULL").fetchall()
    assert tables == {name: view.doc for name, view in VIEWS.items()}
    assert bare == []


def test_an_analyst_who_writes_and_stays_connected_blocks_nothing(warehouse):
    add_event(warehouse, "a")
    with duckdb.connect(publish(warehouse).resolve()) as analyst:
        analyst.execute("DELETE FROM events")
        for event_id in "bc":
            add_event(warehouse, event_id)
            link = publish(warehouse)
        with duckdb.connect(link, read_only=True) as snapshot:
            assert snapshot.execute("SELECT count(*) FROM events").fetchone() == (3,)
    assert len(list((warehouse.folder / "snapshots").glob("*.duckdb"))) == 2


def test_a_snapshot_built_on_the_last_equals_one_written_afresh(warehouse):
    def articles(file):
        with duckdb.connect(file.resolve(), read_only=True) as snapshot:
            return snapshot.execute("FROM articles ORDER BY 1").fetchall()

    ingest(warehouse, [each | {"is_excerpt": True, "rating": None} for each in corpus(3)])
    publish(warehouse)
    ingest(warehouse, corpus(5)[3:], settings=Settings(outlets={"Left Herald": OutletSettings("right")}))
    with recorded_run(warehouse, "test") as run:
        for text in ("first", "second"):  # the same run writes an article before and after a snapshot
            with run.batch() as batch:
                batch.add("articles", [{"article_id": "a", "text": text}])
            updated = articles(link := publish(warehouse))
    assert json.loads(link.resolve().with_suffix(".duckdb.json").read_text())[1] == 2
    assert updated == articles(publish(warehouse, afresh=True)) and "second" in str(updated)


def test_the_data_dictionary_is_current():
    assert (Path(__file__).parents[2] / "docs" / "dictionary.md").read_text() == dictionary() + "\n"


def test_a_run_that_must_be_alone_waits_for_the_others_and_then_makes_them_wait(warehouse):
    order = []

    def run(name, alone=False):
        with recorded_run(warehouse, name, alone=alone):
            order.append(f"{name} starts")
            if alone:
                pool.submit(run, "later")
                time.sleep(0.5)
            order.append(f"{name} ends")

    with ThreadPoolExecutor(2) as pool:
        with recorded_run(warehouse, "first"):
            waiting = pool.submit(run, "alone", True)
            time.sleep(0.2)
            run("beside")
        waiting.result()
    assert order == [f"{name} {what}" for name in ("beside", "alone", "later") for what in ("starts", "ends")]
