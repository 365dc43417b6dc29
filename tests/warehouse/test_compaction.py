import errno
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import duckdb
import pytest

from tests.news import contents, corpus, ingest
from warehouse.compaction import compact
from warehouse.runs import recorded_run
from warehouse.snapshot import publish
from warehouse.store import Warehouse


def add(warehouse, table, *rows):
    with recorded_run(warehouse, "test") as run, run.batch() as batch:
        batch.add(table, rows)


def merge(warehouse, max_bytes=None):
    with recorded_run(warehouse, "compact") as run:
        return compact(run, max_bytes)


def test_merging_changes_no_row_and_later_rows_still_win(warehouse):
    ingest(warehouse, corpus(5))
    figure = {"task": "stance", "dataset": "test", "model_id": None}
    for value in (3, 1, 2):  # the latest is current by its order alone, and the last two have one key
        add(warehouse, "evaluations", figure | {"sample_id": str(value > 2), "value": value})
    before = contents(warehouse)
    for max_bytes in (20_000, None):
        assert merge(warehouse, max_bytes) > 1 and contents(warehouse) == before
    assert {path.name for path in (warehouse.folder / "batches").iterdir()} == set(warehouse.batches())
    assert len(warehouse.batches()) == 2  # the merged one, and the end of the run that merged
    for value in (4, 5):
        add(warehouse, "evaluations", figure | {"sample_id": "True", "value": value})
        merge(warehouse, 12_000)
        assert [row["value"] for row in warehouse.rows("FROM evaluations")] == [value]
        assert len(warehouse.rows("FROM all_evaluations")) == 2


def test_a_reader_keeps_its_batches_through_a_compaction(warehouse):
    ingest(warehouse, corpus(2))
    with warehouse.connect() as reader:
        merge(warehouse)
        assert len(reader.execute("FROM articles").fetchall()) == 6
    merge(warehouse)
    assert len(list((warehouse.folder / "batches").iterdir())) == 2


def test_a_full_disk_is_named_and_what_was_committed_stays(tmp_path, p3):
    small = tmp_path / "p3-warehouse"
    small.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300k", "tmpfs", small], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        ingest(warehouse := Warehouse(small), corpus(2))
        with pytest.raises(OSError) as raised:
            ingest(warehouse, corpus(1000))
        assert raised.value.errno == errno.ENOSPC
        result = p3("compact")  # its snapshot does not fit
        assert result.returncode == 1 and "The disk is full" in result.stderr and "Traceback" not in result.stderr
        assert len(warehouse.rows("FROM articles")) == 6
        assert warehouse.rows("FROM runs ORDER BY started_at")[1]["status"] == "failed"
    finally:
        subprocess.run(["umount", small], check=True)


WORKER = """
import os, secrets, sys
from warehouse.compaction import compact
from warehouse.runs import recorded_run, Warehouse
from warehouse.snapshot import publish

warehouse, job = Warehouse(sys.argv[1]), sys.argv[2]
import pyarrow.parquet
os.write(1, b"ready\\n")
while True:
    with recorded_run(warehouse, job) as run:
        for _ in range(5 if job == "write" else 0):
            key = secrets.token_hex(8)
            with run.batch() as batch:
                batch.add("events", [{"event_id": key}, {"event_id": "shared"}])
                batch.add("event_articles", [{"event_id": key, "article_id": "a"}])
            os.write(1, key.encode() + b"\\n")
        if job == "compact":
            compact(run)
    if job == "compact":
        publish(warehouse)
"""
_GAP = """SELECT (SELECT count(*) FROM events WHERE event_id <> 'shared') - (SELECT count(*) FROM event_articles),
                 (SELECT count(*) - count(DISTINCT event_id) FROM events)"""


@pytest.mark.parametrize("kills", [6, pytest.param(50, marks=pytest.mark.slow)])
def test_kills_beside_two_writers_a_compaction_and_a_reader_lose_and_double_nothing(warehouse, kills):
    def start(job):
        process = subprocess.Popen(
            [sys.executable, "-c", WORKER, warehouse.folder, job], stdout=subprocess.PIPE, text=True
        )
        assert process.stdout.readline() == "ready\n"
        return process

    def kill(process):
        assert process.poll() is None
        os.kill(process.pid, 9)
        return process.communicate()[0].split()

    def read_all_the_while():
        gaps = set()
        while not done.wait(0.02):
            with warehouse.connect(_GAP) as connection, duckdb.connect(link.resolve(), read_only=True) as snapshot:
                gaps |= {each.execute(_GAP).fetchone() for each in (connection, snapshot)}
        return gaps

    warehouse.create()
    jobs, chance, committed, done, link = (
        ["write", "write", "compact"],
        random.Random(0),
        [],
        Event(),
        publish(warehouse),
    )
    with ThreadPoolExecutor(1) as pool:
        reader, processes = pool.submit(read_all_the_while), list(map(start, jobs))
        try:
            for number in range(kills):
                time.sleep(chance.random())
                committed += kill(processes[number % 3])
                processes[number % 3] = start(jobs[number % 3])
        finally:
            done.set()
            committed += [key for process in processes for key in kill(process)]
        assert reader.result() == {(0, 0)}
    assert len(committed) > kills and set(committed) <= {row["event_id"] for row in warehouse.rows("FROM events")}
    assert any(batch.startswith("merged-") for batch in warehouse.batches())
