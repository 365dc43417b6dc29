"""Time a night on a large warehouse that has a year of nights behind it.

    python -m benchmarks.nights WAREHOUSE [--nights 365]

It adds invented articles to WAREHOUSE, so give it a copy. Each earlier night commits as many batches as a real one and
ends with the nightly compaction. After the last Sunday's full compaction come six more nights. The timed one is the
nightly flow itself, with 200 articles from a file in place of the scrape, and the methods that need no neural model.
"""

import argparse
import datetime as dt
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.news import SIDE_WORDS, prose, row, write_jsonl
from warehouse.compaction import RECENT_BYTES, compact
from warehouse.runs import recorded_run
from warehouse.store import Warehouse

BATCHES_A_NIGHT, ARTICLES = 20, 200


def earlier_night(warehouse, night):
    with recorded_run(warehouse, "nightly") as run:
        for part in range(BATCHES_A_NIGHT):
            ids = [f"{run.run_id}-{part}-{n}" for n in range(ARTICLES // BATCHES_A_NIGHT)]
            with run.batch() as batch:
                batch.add(
                    "summaries", [{"output_id": each, "article_id": each, "summary": prose(night)} for each in ids]
                )
                batch.add("timings", [{"output_id": each, "seconds": 1} for each in ids])
        compact(run, RECENT_BYTES)


def timed_night(folder, day):
    """In a process of its own, for its peak memory."""
    from flows import scheduled
    from flows.server import prefect_server
    from tasks.collect import scrape
    from tasks.collect.ingest import Dumps, ingest_dumps

    rows = [
        row(f"{day}-{n}", side, date=day, event_id=f"{day}-{n}", text=prose((day, n, side), side, 60))
        for n in range(ARTICLES // 3 + 1)
        for side in SIDE_WORDS
    ]
    dumps = Dumps((str(write_jsonl(Path(folder) / "night.jsonl", rows[:ARTICLES])),))
    scrape.scrape_sources = lambda run, settings, *_: ingest_dumps(run, settings, dumps)
    with prefect_server():
        started = time.perf_counter()
        scheduled.nightly(folder)
        seconds = time.perf_counter() - started
    print(f"a night {seconds:.1f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse")
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--timed", type=int, default=2, help="nights")
    arguments = parser.parse_args()
    warehouse = Warehouse(arguments.warehouse)
    for night in range(arguments.nights):
        earlier_night(warehouse, night)
        if night == arguments.nights - 7:
            subprocess.run([sys.executable, "-m", "p3", "compact", "--warehouse", warehouse.folder], check=True)
    print(
        f"{warehouse.rows('SELECT count(*) AS n FROM articles')[0]['n']:,} articles, {len(warehouse.batches())} batches"
    )
    with tempfile.TemporaryDirectory() as folder:
        settings = 'summary_methods = ["extractive", "lead"]\nflip_methods = ["copy"]\ngroup = false\n'
        (Path(folder) / "p3.toml").write_text(f"warehouse = {json.dumps(str(warehouse.folder))}\n{settings}")
        newest = warehouse.rows("SELECT max(date) AS day FROM articles")[0]["day"]
        for later in range(1, arguments.timed + 1):  # the first also makes up whatever the warehouse lacks
            code = (
                f"from benchmarks.nights import timed_night; timed_night({folder!r}, '{newest + dt.timedelta(later)}')"
            )
            subprocess.run([sys.executable, "-c", code], check=True, env=os.environ)
    event = warehouse.rows("SELECT min(event_id) AS id FROM events")[0]["id"]
    for sql in ("FROM event_sides", "FROM event_articles JOIN articles USING (article_id)"):
        started, query = time.perf_counter(), f"{sql} WHERE event_id = '{event}'"
        subprocess.run(
            [sys.executable, "-m", "p3", "query", query, "--warehouse", warehouse.folder],
            check=True,
            capture_output=True,
        )
        print(f"p3 query {time.perf_counter() - started:.2f} s: {query}")
