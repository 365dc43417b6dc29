"""What Prefect shows of a run, on a real server."""

import datetime as dt
import logging
import subprocess
import sys
import threading
import time
from dataclasses import replace
from uuid import UUID

import duckdb
import pytest

from flows import scheduled, selections
from flows.deploy import deploy
from flows.execute import as_flow
from flows.graph import GRAPH
from flows.request import Request
from p3 import Pipeline
from p3core.errors import InputError, ModelError, UnreachableError
from tasks.collect.ingest import Dumps
from tasks.common.settings import OutletSettings, RunnerSettings, Settings
from tasks.corpus.selection import Selection
from tests.news import corpus, ingest, row, write_jsonl
from tests.processes import wait_until
from warehouse.runs import Run, recorded_run

QUICK = {"group": False, "stance_limit": 0, "summary_methods": ("extractive",), "flip_methods": ("copy",)}


@pytest.fixture(scope="module")
def client(tmp_path_factory):

    from prefect.client.orchestration import get_client
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=180), get_client(sync_client=True) as client:
        yield client


@pytest.fixture
def stage_does(monkeypatch):
    """Gives a stage other work."""
    return lambda name, work: monkeypatch.setitem(GRAPH, name, GRAPH[name]._replace(run=work))


def run_flow(warehouse, request, **settings):
    return as_flow(request)(Settings(str(warehouse.folder), **QUICK | settings), request, return_state=True)


def of_last_run(warehouse):
    from prefect.client.schemas.filters import FlowRunFilter

    (last,) = warehouse.rows("FROM runs ORDER BY started_at DESC LIMIT 1")
    return last, FlowRunFilter(id={"any_": [UUID(last["flow_run_id"])]})


def test_prefect_has_the_declared_edges_and_a_failed_flip_leaves_the_rest_to_publish(
    client, warehouse, tmp_path, monkeypatch, stage_does
):
    def break_down(self, requests):
        logging.getLogger("p3core.flip").warning("The flipper is about to fail")
        raise ModelError("the flipper broke")

    monkeypatch.setattr("p3core.flip.copy.Copy.is_baseline", False)
    monkeypatch.setattr("p3core.flip.copy.Copy.__call__", break_down)
    for slow in ("analyse", "evaluate-stance"):
        stage_does(slow, lambda work: None)
    request = selections.run(Selection(6), Dumps((str(write_jsonl(tmp_path / "a.jsonl", corpus(2))),)))
    state = run_flow(warehouse, request)
    run, its_own = of_last_run(warehouse)
    assert state.is_failed() and (run["status"], run["error"]) == ("failed", "the flipper broke")
    with duckdb.connect(warehouse.folder / "p3.duckdb", read_only=True) as snapshot:
        assert snapshot.execute("SELECT count(*), (SELECT status FROM runs) FROM summaries").fetchall() == [
            (6, "failed")
        ]
    assert '"summary_method":' in (warehouse.folder / "report.html").read_text()

    def all_reported():
        found = client.read_task_runs(flow_run_filter=its_own)
        tasks = [task for task in found if not task.name.startswith("download")]  # on a machine without the models
        is_settled = all(task.state.is_final() or task.state_name == "NotReady" for task in tasks)
        return is_settled and len(tasks) == len(request.stages) and tasks

    tasks = wait_until(all_reported, 60)
    name_of = {task.id: task.name for task in tasks}
    assert {task.name: {name_of[each.id] for each in task.task_inputs.get("wait_for", ())} for task in tasks} == {
        "ingest": set(),
        "group": {"ingest"},
        "split": {"group"},
        "topics": {"group"},
        "score": {"split"},
        "analyse": {"score", "topics"},
        "summarize": {"split"},
        "evaluate-summaries": {"summarize"},
        "evaluate-stance": {"split"},
        "flip": {"split"},
        "evaluate-flips": {"flip"},
        "compact": {"analyse", "evaluate-summaries", "evaluate-stance", "evaluate-flips"},
        "report": {"compact"},
        "publish": {"report"},
    }
    unfinished = {task.name: task.state_name for task in tasks if not task.state.is_completed()}
    assert unfinished == {"flip": "Failed", "evaluate-flips": "NotReady"}
    warnings = wait_until(lambda: [log for log in client.read_logs() if "about to fail" in log.message], 60)
    assert {(name_of[log.task_run_id], log.level) for log in warnings} == {("flip", logging.WARNING)}


@pytest.mark.parametrize("limit", [1, 2])
def test_branches_overlap_and_heavy_stages_share_their_limit(client, warehouse, stage_does, limit):
    together, running, most = threading.Barrier(limit + 1), [], []

    def heavy(work):
        running.append(work)
        most.append(len(running))
        if len(most) <= limit:
            together.wait(60)  # which breaks unless the light stage and `limit` heavy ones are all running
        time.sleep(0.2)
        running.pop()

    stage_does("topics", lambda work: together.wait(60))
    for name in (names := ("score", "evaluate-stance", "flip")):
        stage_does(name, heavy)
    state = run_flow(warehouse, Request("test", ("topics", *names)), runner=RunnerSettings(heavy_stages=limit))
    assert state.is_completed() and max(most) == limit and len(most) == 3


@pytest.mark.parametrize(("error", "attempts"), [(UnreachableError, 3), (InputError, 1)])
def test_only_a_transient_error_is_retried(client, warehouse, monkeypatch, stage_does, error, attempts):
    def fail(work):
        calls.append(error)
        raise error

    calls = []
    monkeypatch.setattr("tasks.common.prefect_task.RETRY_SECONDS", [0, 0])
    stage_does("split", fail)
    assert run_flow(warehouse, Request("test", ("split",))).is_failed() and len(calls) == attempts


def test_a_missing_model_fails_a_run_before_its_first_stage(client, warehouse, tmp_path):
    request = selections.run(Selection(1), Dumps((str(write_jsonl(tmp_path / "a.jsonl", corpus(1))),)))
    state = run_flow(warehouse, request, summary_methods=("plain",), summary_model="no/such/model")
    assert state.is_failed() and "no/such/model" in state.message and not warehouse.rows("FROM articles")


def test_the_next_run_tells_prefect_of_one_that_was_killed(client, warehouse, tmp_path):
    from prefect.states import Running

    dead = client.create_flow_run(scheduled.feeds, state=Running())
    warehouse.create()
    with Run(warehouse).batch() as batch:
        killed = {"flow": "feeds", "status": "running", "started_at": dt.datetime.min, "flow_run_id": str(dead.id)}
        batch.add("runs", [killed])
    Pipeline(warehouse.folder, group=False).ingest(write_jsonl(tmp_path / "a.jsonl", corpus(1)))
    assert client.read_flow_run(dead.id).state.is_crashed()
    artifacts = {each.key: each.data for each in client.read_artifacts(flow_run_filter=of_last_run(warehouse)[1])}
    assert '{"what": "articles", "count": 3}' in artifacts["p3-counts"]


def test_a_run_that_reads_no_news_applies_the_ratings_in_the_settings(client, warehouse, monkeypatch):
    ingest(warehouse, [row(1), row(2, rating=None)])
    monkeypatch.setattr("tasks.collect.outlets.log.warning", (said := []).append)
    run_flow(warehouse, Request("run", ()), outlets={"Left Herald": OutletSettings("center")})
    assert warehouse.rows("SELECT rating FROM articles ORDER BY url") == [{"rating": "left"}, {"rating": "center"}]
    assert "1 of its articles keep their dump's label" in said[0]


def test_a_run_is_skipped_only_while_nothing_has_changed(client, warehouse, tmp_path, stage_does):
    def is_skipped(**settings):
        return Pipeline(warehouse.folder, **settings).run(dump, only=["ingest", "split"]).had_nothing_to_do

    dump = write_jsonl(tmp_path / "a.jsonl", corpus(1))
    stage_does("publish", lambda work: None)
    assert [is_skipped(), is_skipped(), is_skipped(limit=5)] == [False, True, False]
    write_jsonl(dump, corpus(2))
    assert not is_skipped(limit=5) and len(warehouse.rows("FROM articles")) == 6
    with recorded_run(warehouse, "feeds"):
        pass
    stage_does("split", lambda work: setattr(work.run, "has_work_left", True))
    assert [is_skipped(limit=5), is_skipped(limit=5)] == [False, False]


def test_a_run_is_not_skipped_once_its_report_has_been_written_over(client, warehouse):
    def is_skipped():
        return Pipeline(warehouse.folder).run(only="report").had_nothing_to_do

    ingest(warehouse, corpus(1))
    assert [is_skipped(), is_skipped()] == [False, True]
    time.sleep(0.1)  # a file's clock is coarse
    (warehouse.folder / "report.html").write_text("only last week")
    assert not is_skipped()


def test_an_article_waits_for_its_event_before_it_gets_a_split(client, warehouse, tmp_path):
    dump = write_jsonl(tmp_path / "a.jsonl", [row(1), row(2, event_id="e")])
    Pipeline(warehouse.folder).run(dump, only=["ingest", "split"])
    assert [each["split"] is None for each in warehouse.rows("FROM articles ORDER BY url")] == [True, False]


def test_a_download_is_tried_again(client, warehouse, monkeypatch):
    def download(name):
        calls.append(name)
        raise UnreachableError("no answer")

    calls = []
    monkeypatch.setattr("tasks.common.prefect_task.RETRY_SECONDS", [0, 0])
    monkeypatch.setattr("p3core.inference.pretrained.download", download)
    assert run_flow(warehouse, Request("test", ("group",)), group=True, event_encoder="nobody/nothing").is_failed()
    assert calls == ["nobody/nothing"] * 3


def test_the_api_evaluates_each_dump_as_what_it_is_for(client, warehouse, tmp_path):
    rows = [{"article": each["text"], "highlights": each["headline"]} for each in corpus(2)]
    dumps = [write_jsonl(tmp_path / name, rows) for name in ("a.jsonl", "b.jsonl")]
    pipeline = Pipeline(warehouse.folder, summary_methods=["lead"], limit=3)
    assert pipeline.evaluate(dumps, quick=True).datasets == ["a.jsonl", "b.jsonl"]
    figures = pipeline.query("SELECT DISTINCT task, dataset, n FROM evaluations WHERE method = 'lead' ORDER BY 2")
    assert figures.to_numpy().tolist() == [["summarize", "a.jsonl", 3], ["summarize", "b.jsonl", 3]]


def test_a_night_exports_last_and_fails_if_it_cannot(client, warehouse, tmp_path, monkeypatch):
    night = selections.nightly
    monkeypatch.setattr(
        selections, "nightly", lambda settings: replace(night(settings), stages=night(settings).stages[-3:])
    )
    monkeypatch.chdir(tmp_path)
    ingest(warehouse, corpus(1))
    (tmp_path / "p3.toml").write_text('[export]\nto = "tables"\ntables = ["events"]')
    (tmp_path / "tables").write_text("a file is in the folder's way")
    assert scheduled.nightly(str(tmp_path), return_state=True).is_failed()
    assert (warehouse.folder / "report.html").exists() and (warehouse.folder / "p3.duckdb").exists()
    (failed,) = warehouse.rows("FROM runs WHERE status = 'failed'")
    assert "events.parquet could not be written to tables" in failed["error"]
    (tmp_path / "tables").unlink()
    scheduled.nightly(str(tmp_path))
    assert warehouse.rows("SELECT title FROM 'tables/events.parquet'") == [{"title": "Event 0"}]


@pytest.fixture
def worker(client, tmp_path, monkeypatch):
    """Registers the deployments for the test's folder, and gives the command that starts a worker for them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PREFECT_API_URL", str(client.api_url))
    no_sources = "[scrape]\nallsides = false\ndefault_feeds = false"  # in case a nightly run falls due
    (tmp_path / "p3.toml").write_text(f'summary_methods = ["extractive"]\n{no_sources}')
    deploy()
    return [sys.executable, "-m", "prefect", "worker", "start", "--pool", "p3", "--work-queue", "default"]


def test_a_worker_runs_the_train_deployment(client, warehouse, worker):
    ingest(warehouse, corpus(40))
    asked = {"models": ["pointer-generator"], "minutes": 0}
    run = client.create_flow_run_from_deployment(client.read_deployment_by_name("p3-train/train").id, parameters=asked)
    subprocess.run([*worker, "--run-once"], check=True, timeout=300)
    assert client.read_flow_run(run.id).state.is_completed()
    trained = warehouse.rows("SELECT role FROM models WHERE is_current AND NOT is_starter")
    assert trained == [{"role": "pointer-generator"}]


@pytest.mark.slow
def test_only_the_stages_that_can_use_a_gpu_are_handed_to_its_deployments(warehouse, worker, tmp_path, stage_does):
    ingest(warehouse, [row(day, date=f"2024-03-0{day}", event_id=day) for day in (1, 2, 3)])
    ran_here = []
    for name in ("score", "analyse", "evaluate-stance"):
        stage_does(name, lambda work, name=name: ran_here.append(name))
    with subprocess.Popen(worker) as process:
        try:
            asked = {"scrape": False, "only": ("score", "summarize"), "generate_by": "p3-generate/generate"}
            scheduled.backfill(str(tmp_path), dt.date(2024, 3, 1), dt.date(2024, 3, 2), **asked)
            scheduled.weekly(str(tmp_path), "p3-train/train")
        finally:
            process.kill()
    assert warehouse.rows("SELECT flow FROM summaries JOIN runs USING (run_id)") == [{"flow": "generate"}] * 2
    assert warehouse.rows("FROM runs WHERE flow = 'train stance' AND status = 'completed'")
    assert ran_here == ["score", "score", "analyse", "evaluate-stance"]
