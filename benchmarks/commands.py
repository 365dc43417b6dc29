"""Time p3's commands as users call them, with their peak memory, on a dump and on ten times as much.

    python benchmarks/commands.py DUMP [--times 10]

The larger dump repeats the articles under new URLs with their words reordered, so that none is a duplicate. Ingest runs
without grouping, which benchmarks/grouping.py times. Its time is the run's own, from the ledger to the published
snapshot, so Prefect's start is not in it.
"""

import argparse
import datetime as dt
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from p3core.dumps import read_dump
from p3core.records import Article
from warehouse.store import Warehouse


def run(*arguments):
    """Seconds, and the peak memory in MB of the command's largest process."""
    started = time.perf_counter()
    command = subprocess.Popen([sys.executable, "-m", "p3", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        sys.exit(f"p3 {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def report(name, seconds, megabytes):
    print(f"{name:44} {seconds:7.2f} s {megabytes:6.0f} MB", flush=True)


def time_quick(name, *arguments):
    runs = [run(*arguments) for _ in range(5)]
    report(name, statistics.median(seconds for seconds, _ in runs), max(memory for _, memory in runs))


def time_warehouse(dump, folder):
    _, megabytes = run("ingest", dump, "--no-group", "--warehouse", folder)
    (row,) = Warehouse(folder).rows("SELECT started_at, (SELECT count(*) FROM articles) AS n FROM runs")
    seconds = (folder / "p3.duckdb").stat().st_mtime - row["started_at"].replace(tzinfo=dt.UTC).timestamp()
    report(f"ingest of {row['n']:,} articles", seconds, megabytes)
    time_quick(
        "  query: articles by side", "query", "SELECT side, count(*) FROM articles GROUP BY 1", "--warehouse", folder
    )
    time_quick("  status", "status", "--warehouse", folder)


def enlarge(dump, times, folder):
    folder.mkdir()
    for copy in range(times):
        rows = []
        for article in filter(lambda record: isinstance(record, Article) and record.text, read_dump(dump)):
            words = article.text.split(" ")
            text = " ".join(word for start in range(copy + 1) for word in words[start :: copy + 1])
            url = f"https://news.example/{copy}/{len(rows)}"
            named = {"outlet": article.outlet, "rating": article.rating, "date": article.date, "url": url}
            rows.append(named | {"headline": f"{article.headline} {copy}", "text": text})
        pq.write_table(pa.Table.from_pylist(rows), folder / f"part-{copy}.parquet", row_group_size=5000)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump")
    parser.add_argument("--times", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        article = next(record for record in read_dump(arguments.dump) if isinstance(record, Article))
        (scratch / "article.txt").write_text(article.text)
        (scratch / "headline.txt").write_text(article.headline)
        time_quick("--help", "--help")
        time_quick("stance of one article", "stance", scratch / "article.txt")
        report("stance of the whole dump", *run("stance", arguments.dump, "--json"))
        time_quick("summarize one article", "summarize", scratch / "article.txt")
        time_quick("flip one headline", "flip", scratch / "headline.txt", "--to", "left")
        time_warehouse(arguments.dump, scratch / "small")
        if arguments.times > 1:
            # In a process of its own: a child's peak memory would else count this one's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(enlarge, arguments.dump, arguments.times, scratch / "dump").result()
            time_warehouse(scratch / "dump", scratch / "large")
