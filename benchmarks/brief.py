"""How long `p3 search` and `p3 brief` take on a large warehouse, which is made of copies of a real one's articles."""

import argparse
import math
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa

from warehouse.compaction import compact
from warehouse.runs import recorded_run
from warehouse.schema import TABLES
from warehouse.store import Warehouse

_ONCE = ("outlets", "models", "current_models")
_REPEATED = ("articles", "events", "event_articles", "splits", "article_topics", "story_events", "stances")
_IDS = ("article_id", "event_id", "story_id")
COMMANDS = (["search", '"border wall" -mexico'], ["brief", "immigration"], ["brief", "ukraine OR zelensky*"])


def enlarge(source: Warehouse, target: Warehouse, articles: int) -> None:
    copies = math.ceil(articles / source.rows("SELECT count(*) AS n FROM stored_articles")[0]["n"])
    with recorded_run(target, "benchmark") as run, source.connect() as connection:
        with run.batch() as batch:
            for table in (*_ONCE, *_REPEATED):
                ids = [each.name for each in TABLES[table].columns if each.name in _IDS]
                for copy in range(copies if table in _REPEATED else 1):
                    new_ids = ", ".join(f"md5({name} || {copy})[:16] AS {name}" for name in ids)
                    renamed = f" REPLACE ({new_ids})" if ids else ""
                    for chunk in connection.sql(f"SELECT *{renamed} FROM stored_{table}").to_arrow_reader(2048):
                        batch.add(table, pa.Table.from_batches([chunk]))
        compact(run)


def timed(command: list[str]) -> str:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, "-m", "p3", *command], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"{time.perf_counter() - start:.1f} s, {cpu:.1f} s of CPU"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Warehouse, help="a warehouse with topics, stories and stances")
    parser.add_argument("large", type=Warehouse, help="where the large one is kept. It is made if it is not there")
    parser.add_argument("--articles", type=int, default=300_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if not arguments.large.exists():
        enlarge(arguments.source, arguments.large, arguments.articles)
    print(arguments.large.rows("SELECT count(*) AS articles FROM articles")[0])
    with tempfile.TemporaryDirectory() as folder:
        for words in COMMANDS * arguments.repeats:
            out = ["--out", str(Path(folder) / "brief")] * (words[0] == "brief")
            print(*words, timed([*words, *out, "--warehouse", str(arguments.large.folder)]), sep="\t")
