"""Time every command and the Python API as users call them, with peak memory, on a dump and on ten times as much.

    python benchmarks/commands.py DUMP [--times 10]

The larger dump repeats the articles under new URLs with their words reordered, so that none is a duplicate. Ingest runs
without grouping, which benchmarks/grouping.py times. The times of ingest, train, run and evaluate include Prefect's
start. Those two generate by the methods that need no neural model, since summaries.py and flips.py time the others.
`scrape` is in fetching.py, and the nightly flow of `serve` and `deploy` in nights.py.
"""

import argparse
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


def run(*arguments, env=None):
    """Seconds, and the peak memory in MB of the command's largest process."""
    started, program = time.perf_counter(), [] if arguments[0] == "-c" else ["-m", "p3"]
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "env": os.environ | (env or {})}
    command = subprocess.Popen([sys.executable, *program, *map(str, arguments)], **quiet)
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        sys.exit(f"p3 {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def report(name, *arguments, repeats=1, env=None):
    seconds, megabytes = zip(*(run(*arguments, env=env) for _ in range(repeats)), strict=True)
    print(f"{name:44} {statistics.median(seconds):7.2f} s {max(megabytes):6.0f} MB", flush=True)


def time_warehouse(dump, folder):
    env = {"P3_WAREHOUSE": str(folder), "P3_GROUP": "false"}
    env |= {"P3_SUMMARY_METHODS": "extractive,lead", "P3_FLIP_METHODS": "copy"}
    report("ingest", "ingest", dump, env=env)
    (found,) = Warehouse(folder).rows("SELECT count(*) AS n, min(outlet) AS outlet FROM articles")
    print(f"  with {found['n']:,} articles")
    report("  query: articles by side", "query", "SELECT side, count(*) FROM articles GROUP BY 1", repeats=5, env=env)
    for command in (
        ("run",),
        ("evaluate", "--task", "summarize", "--quick"),
        ("train", "stance", "--role", "guide"),
        ("status",),
        ("models",),
        ("report",),
        ("review", "export", "--out", folder.with_suffix(".review")),
        ("export", "articles", "--out", folder.with_suffix(".parquet")),
        ("compact",),
        ("forget", "--outlet", found["outlet"]),
    ):
        report(f"  {command[0]}", *command, env=env)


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
        report("--help", "--help", repeats=5)
        report("stance of one article", "stance", scratch / "article.txt", repeats=3)
        report("small stance of the whole dump", "stance", arguments.dump, "--small", "--json")
        report("summarize one article", "summarize", scratch / "article.txt")
        report("flip one headline", "flip", scratch / "headline.txt", "--to", "left")
        report("flip one article", "flip", scratch / "article.txt", "--article", "--to", "left")
        texts = f"[open({str(scratch / 'article.txt')!r}).read()]"
        for call in (
            f"stance({texts})",
            f"stance({texts} * 5000, small=True)",
            f"summarize({texts} * 200, method='extractive')",
        ):
            report(f"Python: p3.{call.replace(texts, 'texts')}"[:44], "-c", f"import p3; p3.{call}")
        time_warehouse(arguments.dump, scratch / "small")
        if arguments.times > 1:
            # In a process of its own: a child's peak memory would else count this one's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(enlarge, arguments.dump, arguments.times, scratch / "dump").result()
            time_warehouse(scratch / "dump", scratch / "large")
