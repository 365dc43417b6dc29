"""forget, export, models and status, as users call them."""

import datetime as dt
import json
import signal
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from flows.folder import settings_in
from p3core.errors import InputError
from tasks.collect.scrape import scrape_sources
from tasks.collect.scrape.scope import Scope
from tasks.common.configuration import load_settings
from tasks.common.models import register_starters
from tasks.common.settings import Settings
from tasks.evaluate.flips import evaluate_flips
from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trace import trace_summaries
from tasks.evaluate.trial import Trial
from tasks.upkeep.health import ailment
from tests.invented_web import Web, sample_stories
from tests.news import corpus, everything_stored, ingest, row, score_nonsense
from tests.processes import wait_until
from warehouse.runs import Run, now, recorded_run
from warehouse.snapshot import publish
from warehouse.store import Warehouse


def test_a_forgotten_outlet_leaves_no_trace_and_is_not_ingested_again_until_that_is_undone(p3, warehouse):
    ingest(warehouse, corpus(30))
    with recorded_run(warehouse, "test") as run:
        register_starters(run)
        score_nonsense(run)
        evaluate_summaries(run, Settings(), Trial(methods=("lead",), is_thorough=False))
        evaluate_flips(run, Settings(), Trial(methods=("copy",), is_thorough=False))
        trace_summaries(run, Settings())
    publish(warehouse)
    gone = warehouse.rows("SELECT article_id, url, headline, left(text, 60) FROM articles WHERE side = 'left'")
    gone += warehouse.rows("SELECT output_id FROM summaries JOIN articles USING (article_id) WHERE side = 'left'")
    assert p3("forget", "--outlet", "left herald", "--dry-run").stdout == "30 stored articles match\n"
    assert p3("forget", "--outlet", "left herald", input="").stdout == "Removed 30 articles\n"
    stored = everything_stored(warehouse)
    assert len(gone) > 30 and not [value for each in gone for value in each.values() if value in stored]
    assert len(warehouse.rows("FROM stances")) == 60 and warehouse.rows("FROM summary_trust")

    assert ingest(warehouse, corpus(31)).rejected == 31
    assert p3("forget", "--outlet", "Left Herald", "--undo").returncode == 0
    assert ingest(warehouse, corpus(31)).stored == 31


def test_a_forgotten_url_loses_its_pages_and_is_not_fetched_again(p3, warehouse, make_site, tmp_path, monkeypatch):
    web = Web(make_site)
    web.publish(sample_stories()[:2])
    (tmp_path / "p3.toml").write_text(web.toml(feeds=True))
    monkeypatch.chdir(tmp_path)

    def scrape():
        with recorded_run(warehouse, "scrape") as run:
            scrape_sources(run, load_settings(), Scope())

    scrape()
    first, *others = warehouse.rows("FROM articles ORDER BY right(url, 4)")
    assert p3("forget", "--url", f"{first['url']}?utm_source=mail", input="").stdout == "Removed 1 articles\n"
    web.requests()
    scrape()
    assert not [path for path in web.requests() if first["url"].endswith(path)]
    assert len(warehouse.rows("FROM articles")) == len(others) and first["url"] not in everything_stored(warehouse)


def test_exports_are_whole_and_keep_text_as_text(p3, warehouse, tmp_path):
    import datasets
    from huggingface_hub import DatasetCard

    ingest(warehouse, [*corpus(250), row(999, headline="=cmd()")])
    assert p3("export", "articles", "--out", "a.csv").returncode == p3("export", "pairs").returncode == 0
    assert ",'=cmd()," in (tmp_path / "a.csv").read_text() and len((tmp_path / "a.csv").read_text().splitlines()) == 752
    pairs = pq.read_table(tmp_path / "paired_corpus.parquet").to_pylist()
    assert {pair["left_text"] for pair in pairs} == {each["text"] for each in corpus(250)[::3]}
    assert p3("export", "pairs", "--format", "hf").returncode == 0
    saved = datasets.load_from_disk(tmp_path / "paired_corpus")
    assert set(saved) == {"train", "validation", "test"} and sum(saved.num_rows.values()) == 250
    told = {each["url"]: each["text"] for each in corpus(250)}
    for pair in saved["test"]:
        assert pair["center_text"] == told[pair["left_url"].replace("left", "center")]
        assert (pair["left_rating"], pair["right_rating"], pair["center_is_excerpt"]) == ("left", "right", False)
    card = DatasetCard.load(tmp_path / "paired_corpus" / "README.md")
    assert card.data.language == ["en"] and f"| test | {len(saved['test'])} |" in card.text
    assert all(f"| `{column}` |" in card.text for column in saved["test"].column_names)
    with Run(warehouse).batch() as batch:
        batch.add("flips", [{"output_id": "a", "flipped": "b"}])
    assert p3("export", "all_flips", "--out", "f.jsonl").returncode == 0
    assert json.loads((tmp_path / "f.jsonl").read_text())["is_machine_written"] is True


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        ([("nightly", "completed", 25)], None),
        ([("nightly", "completed", 27), ("compact", "completed", 1)], "no run has finished since"),
        ([("nightly", "completed", 25), ("nightly", "running", 1)], "ended as killed"),
        ([("nightly", "degraded", 2)], "ended as degraded"),
        ([("nightly", "failed", 3), ("run", "completed", 2)], None),
        ([("nightly", "failed", 3), ("ingest", "completed", 2)], "ended as failed"),
        ([("nightly", "degraded", 3), ("backfill", "completed", 2), ("run", "completed", 1)], "ended as degraded"),
        ([("nightly", "degraded", 25), ("nightly", "completed", 1)], None),
        ([("nightly", "completed", 27), ("backfill", "completed", 1)], "no run has finished since"),
        ([("nightly", "failed", 3), ("scrape", "completed", 2), ("feeds", "completed", 1)], "ended as failed"),
        ([("nightly", "completed", 3), ("feeds", "failed", 1)], "the last feeds"),
        ([("ingest", "failed", 3), ("scrape", "completed", 2)], None),
    ],
)
def test_an_old_killed_or_degraded_run_is_an_ailment(warehouse, runs, message):
    for flow, status, hours in runs:
        with Run(warehouse).batch() as batch:
            then = now() - dt.timedelta(hours=hours)
            batch.add("runs", [{"flow": flow, "status": status, "started_at": then, "ended_at": then}])
    found = ailment(warehouse, dt.timedelta(hours=26))
    assert message in found.message if message else found is None


def test_status_and_models_answer_with_their_exit_codes(p3, warehouse):
    assert p3("status", "--max-age", "26h").returncode == 1
    ingest(warehouse, corpus(1))
    with recorded_run(warehouse, "test") as run:
        register_starters(run)
    assert p3("status", "--max-age", "26h").returncode == 0
    assert "starter-guide" in p3("models").stdout
    result = p3("models", "promote", "guide-nothing")
    assert result.returncode == 2 and "`p3 models` lists them" in result.stderr


def test_a_typo_in_the_settings_leaves_a_failed_run_that_status_shows(p3, tmp_path, monkeypatch):
    with recorded_run(Warehouse(tmp_path / "news"), "run"):
        pass
    (tmp_path / "p3.toml").write_text('warehouse = "news"\nlimit = = 5\n')
    assert p3("run").returncode == 2
    result = p3("status", "--max-age", "26h")
    assert result.returncode == 1 and "failed" in result.stdout and "ended as failed: p3.toml" in result.stderr
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(InputError):
        settings_in(str(tmp_path), "nightly")
    assert "the last nightly" in ailment(Warehouse("news"), dt.timedelta(hours=26)).message


@pytest.mark.parametrize(
    "arguments",
    [
        ["query", "FROM runs", "--warehouse", "s3://news/p3"],
        ["export", "articles", "--out", "gs://news/a.csv"],
        ["review", "export", "--out", "https://news.example/sheets"],
    ],
)
def test_a_url_is_refused_as_a_path(p3, tmp_path, arguments):
    result = p3(*arguments)
    assert result.returncode == 2 and f"{arguments[-1]} is a URL" in result.stderr and not list(tmp_path.iterdir())


ENDLESS = "SET threads = 1; COPY (SELECT 1) TO 'started.csv'; SELECT sum(hash(range)) FROM range(10000000000000)"
WITH_AN_ENDLESS_MERGE = f"""
import duckdb, warehouse.compaction
from p3.cli import main
warehouse.compaction.compact = lambda run: duckdb.connect().execute({ENDLESS!r})
main()"""


@pytest.mark.parametrize(
    "arguments", [["-m", "p3", "query", ENDLESS], ["-c", WITH_AN_ENDLESS_MERGE, "compact"]], ids=["query", "compact"]
)
def test_ctrl_c_is_one_line_even_where_duckdb_turns_it_into_an_error(warehouse, tmp_path, arguments):
    warehouse.create()
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=_hear_ctrl_c) as process:
        wait_until((tmp_path / "started.csv").exists, 60)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read().splitlines()
    assert process.returncode == 130 and len(said) == 1 and said[0].startswith("p3: Interrupted")


def _hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
