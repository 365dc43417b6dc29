"""Writes warehouse.tar.xz: a warehouse of format 1, and the rows that its own p3 showed.

It runs only against p3 0.1.0, which is commit a76bbdd. In a checkout of that, run `PYTHONPATH=. python write.py`.
The news is the package's sample, and enough nonsense from tests/news.py to train a bag-of-words stance model.
"""

import json
import shutil
import tarfile
from pathlib import Path

from tasks.forget import forget, request_for
from tasks.ingest import Dumps, ingest_dumps
from tasks.models import promote
from tasks.report import write_report
from tasks.selection import newest_articles
from tasks.settings import Settings
from tasks.splits import split_articles
from tasks.stances import score_stances
from tasks.trace import trace_summaries
from tasks.train_stance import train_stance

from tasks.analyse import analyse_wording
from tasks.evaluate.flips import evaluate_flips
from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trial import Trial
from tasks.generate import flip_headlines, summarize_articles
from tests.news import corpus, row, write_jsonl
from warehouse.compaction import compact
from warehouse.runs import recorded_run
from warehouse.snapshot import publish
from warehouse.store import Warehouse
from warehouse.views import VIEWS

settings, warehouse = Settings(summary_methods=("lead",), flip_methods=("copy",)), Warehouse("p3-warehouse")
shutil.copy("p3/sample/news.jsonl", "news.jsonl")
write_jsonl(Path("nonsense.jsonl"), [*corpus(10), row(98), row(99, rating="purple")])

with recorded_run(warehouse, "ingest") as run:
    ingest_dumps(run, settings, Dumps(("nonsense.jsonl",)))
    split_articles(run)
with recorded_run(warehouse, "forget", alone=True) as run:
    forget(run, request_for(warehouse, settings, [], [row(98)["url"]]))
with recorded_run(warehouse, "run") as run:
    ingest_dumps(run, settings, Dumps(("news.jsonl",)))
    split_articles(run)
    train_stance(run, only_missing=False, roles=["stance"])
    promote(run, warehouse.rows("SELECT model_id FROM models WHERE NOT is_starter")[0]["model_id"])
    score_stances(run)
    compact(run)
    analyse_wording(run)
    articles = newest_articles(run, 24)
    flip_headlines(run, settings, articles, False)
    summarize_articles(run, settings, articles, False)
    evaluate_flips(run, settings, Trial(is_thorough=False))
    evaluate_summaries(run, settings, Trial(is_thorough=False))
    trace_summaries(run, settings)
    write_report(warehouse)
publish(warehouse)

Path("rows.json").write_text(json.dumps({name: warehouse.rows(f"FROM {name}") for name in VIEWS}, default=str))
with tarfile.open("warehouse.tar.xz", "w:xz") as archive:
    for name in ("p3-warehouse", "rows.json"):
        archive.add(name)
