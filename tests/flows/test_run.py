"""The whole graph as users run it: the command, a real Prefect server and the real models."""

import os
import re
import signal
import subprocess
import sys
from functools import partial

import duckdb
import pytest

from tests.invented_web import Web, sample_stories
from tests.news import contents, corpus, ingest
from tests.processes import processes_in, wait_until
from warehouse.store import Warehouse

COMMAND = [sys.executable, "-m", "p3", "run", "--sample", "--limit", "2"]
QUICK_METHODS = {"P3_SUMMARY_METHODS": "extractive,lead", "P3_STANCE_LIMIT": "1"}
SAMPLE_WAREHOUSE = "p3-sample-warehouse"


def run_sample(folder):
    result = subprocess.run(COMMAND, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    (folder / "flows").mkdir()  # the user's own, which must not be taken for p3's
    for own in ("tasks.py", "flows/__init__.py"):
        (folder / own).write_text("raise SystemExit('not p3')")
    return Warehouse(folder / SAMPLE_WAREHOUSE), run_sample(folder)


def test_the_sample_fills_every_table_of_the_snapshot(sample):
    warehouse, printed = sample
    assert "Rows read 24 = stored 24 + merged as duplicates 0 + rejected 0" in printed
    assert printed.startswith("p3's summary of") and "Open the report" in printed and len(printed.splitlines()) < 30
    with duckdb.connect(warehouse.folder / "p3.duckdb", read_only=True) as snapshot:
        for table in ("events", "articles", "headline_pairs", "stances", "summaries", "flips", "evaluations"):
            assert snapshot.sql(f"FROM {table} LIMIT 1").fetchall(), table
        methods = snapshot.sql(
            "SELECT DISTINCT method FROM evaluations WHERE metric = 'suc_gain' AND method NOT LIKE 'r%'"
        ).fetchall()
        assert sorted(methods) == [("extractive",), ("guided",), ("lead",)]
        assert snapshot.sql("SELECT status FROM runs").fetchall() == [("completed",)]
    assert '"summary_method":' in (warehouse.folder / "report.html").read_text()


def test_no_article_of_the_sample_reads_as_the_other_side_and_most_read_as_their_own(sample):
    """Three of the right's read as even, which docs/stance.md says."""
    rows = sample[0].rows("SELECT side, stance, is_trained_on FROM event_sides WHERE side <> 'center'")
    assert len(rows) == 16 and not any(row["is_trained_on"] for row in rows)
    missed = [row["stance"] for row in rows if row["stance"] != row["side"]]
    assert set(missed) <= {"center"} and len(missed) <= 3


def test_the_closing_lines_do_not_count_what_the_baselines_wrote(sample):
    warehouse, printed = sample
    (shown,) = warehouse.rows("SELECT count(summary) AS summaries, count(flipped) AS flips FROM event_sides")
    assert "{summaries} have a summary, and {flips} a flipped headline".format(**shown) in printed


def test_a_second_run_changes_no_row(sample):
    warehouse, _ = sample
    before = contents(warehouse)
    assert "There is nothing to do" in run_sample(warehouse.folder.parent)
    assert contents(warehouse) == before


@pytest.mark.slow
def test_a_killed_run_leaves_no_server_and_the_next_ends_with_the_same_rows(sample, tmp_path):
    warehouse = Warehouse(tmp_path / SAMPLE_WAREHOUSE)
    with subprocess.Popen(COMMAND, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: warehouse.rows("FROM summaries") or process.poll() is not None, 600)
        finally:
            os.kill(process.pid, signal.SIGKILL)
    wait_until(lambda: not processes_in(tmp_path), 60)
    written = warehouse.rows("SELECT output_id, run_id FROM summaries")

    run_sample(tmp_path)
    assert contents(warehouse, without=["run_id"]) == contents(sample[0], without=["run_id"])
    assert all(row in warehouse.rows("SELECT output_id, run_id FROM summaries") for row in written)
    assert [row["status"] for row in warehouse.rows("FROM runs ORDER BY started_at")] == ["killed", "completed"]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_run_in_the_middle_of_a_stage(warehouse, tmp_path, number):
    ingest(warehouse, corpus(200))
    command = [sys.executable, "-m", "p3", "run", "--only", "score"]
    heed_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heed_sigint) as process:
        next(line for line in process.stderr if line.startswith("Reading stances"))
        process.send_signal(number)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number and "Interrupted" in said and "Traceback" not in said
    assert warehouse.rows("SELECT status FROM runs WHERE flow = 'run in part'") == [{"status": "failed"}]
    wait_until(lambda: not processes_in(tmp_path), 60)


def test_feeds_alone_give_pairs_and_flips_when_allsides_refuses(p3, warehouse, make_site, tmp_path):
    web = Web(make_site)
    web.publish(sample_stories())
    web.refuse(web.allsides)
    (tmp_path / "p3.toml").write_text(web.toml(feeds=True))
    result = p3("run", "--scrape", "--limit", 2, env=QUICK_METHODS)
    assert result.returncode == 0, result.stderr
    assert "403" in result.stderr and "p3 ingest" in result.stderr
    for table in ("events", "headline_pairs", "summaries", "flips"):
        assert warehouse.rows(f"FROM {table}"), table
    assert re.search(r"left +all +(\d+) of \1 ", result.stdout)


def test_a_nightly_run_fetches_only_the_list_and_exits_3_when_it_dries_up(p3, warehouse, make_site, sample, tmp_path):
    # Splits follow URLs, whose ports vary. An event takes the split of a stored copy, so one is sure to be a test.
    ingest(
        warehouse,
        sample[0].rows("SELECT url, headline, text FROM articles WHERE split = 'test' ORDER BY article_id LIMIT 1"),
    )
    web = Web(make_site)
    stories = web.publish(sample_stories())
    (tmp_path / "p3.toml").write_text(web.toml())
    result = p3("run", "--scrape", "--limit", 1, env=QUICK_METHODS)
    assert result.returncode == 0, result.stderr
    titles = warehouse.rows(
        "SELECT title, count(article_id) AS n FROM events LEFT JOIN event_sides USING (event_id) GROUP BY 1"
    )
    assert {row["title"] for row in titles if row["n"] != 1} == {story.title for story in stories}
    assert warehouse.rows("FROM summaries") and warehouse.rows("FROM evaluations WHERE task = 'summarize'")

    web.requests()
    assert p3("scrape").returncode == 0
    assert [path.rpartition("?")[2] for path in web.requests()] == ["page=1"]

    web.refuse(web.allsides)
    result = p3("scrape")
    assert result.returncode == 3 and "lost sources that used to give articles" in result.stderr
