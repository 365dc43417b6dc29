"""prefect.yaml on a real Prefect server and worker, as `p3 serve` starts them. All news comes from loopback."""

import datetime as dt
import json
import os
import signal
import subprocess
import sys
import time
import uuid

import pytest
import requests
import yaml
from cronsim import CronSim

from flows import selections
from flows.deploy import FILE, _placed, active_crons, is_due
from flows.execute import as_flow
from flows.folder import taking_turns
from tasks.collect.scrape.scope import Scope, Sources
from tasks.common.configuration import load_settings
from tasks.common.settings import Settings
from tests.invented_web import Web, sample_stories
from tests.news import corpus, write_jsonl
from tests.processes import free_port, processes_in, wait_until
from warehouse.runs import is_any_alive

SETTINGS = 'limit = 2\nstance_limit = 2\ngroup = false\nsummary_methods = ["extractive"]\nflip_methods = ["copy"]\n'


@pytest.mark.parametrize(("last", "expected"), [(None, True), ("2024-03-01 06:59", True), ("2024-03-01 07:01", False)])
def test_a_run_is_due_once_its_time_has_passed_in_its_own_zone(last, expected):
    schedules, now = [{"cron": "0 2 * * *", "timezone": "America/New_York"}], dt.datetime(2024, 3, 2, 6, tzinfo=dt.UTC)
    assert is_due(schedules, last and dt.datetime.fromisoformat(last), now) is expected


def test_only_active_cron_schedules_are_caught_up_on():
    nightly = {"cron": "0 2 * * *"}
    assert active_crons({"schedules": [nightly, nightly | {"active": False}, {"interval": 3600}]}) == [nightly]
    assert active_crons({"schedules": None}) == []


def test_with_a_gpu_pool_only_training_and_generating_go_to_it():
    placed = {each["name"]: _placed(each, None, "big") for each in yaml.safe_load(FILE.read_text())["deployments"]}
    on_gpu = {name: each["work_pool"] for name, each in placed.items() if each["work_pool"]["name"] == "big"}
    assert on_gpu.keys() == {"train", "generate"}
    assert all(pool["job_variables"]["env"]["P3_RUNNER__GPU"] == "true" for pool in on_gpu.values())
    assert placed["nightly"]["parameters"]["generate_by"] == "p3-generate/generate"
    assert placed["weekly"]["parameters"]["train_by"] == "p3-train/train"


def test_the_feeds_are_read_at_least_hourly_in_a_queue_of_their_own():
    deployments = {each["name"]: each for each in yaml.safe_load(FILE.read_text())["deployments"]}
    times = CronSim(deployments["feeds"]["schedules"][0]["cron"], dt.datetime(2024, 3, 1))
    assert [next(times) for _ in range(24)][-1] <= dt.datetime(2024, 3, 2)
    assert [name for name, each in deployments.items() if "work_queue_name" in each["work_pool"]] == ["feeds"]


def test_a_killed_night_leaves_no_slot_taken(warehouse):
    assert not any("concurrency_limit" in each for each in yaml.safe_load(FILE.read_text())["deployments"])
    code = f"""from flows.folder import Settings, taking_turns
with taking_turns(Settings({str(warehouse.folder)!r}), "nightly"): input("held")"""
    turn = taking_turns(Settings(str(warehouse.folder)), "nightly")
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as night:
        assert night.stdout.read(4) == b"held"
        with pytest.raises(TimeoutError):
            turn.acquire(0)
        night.kill()
    with turn.acquire(5):
        assert turn.is_locked


def test_a_proxys_password_is_in_nothing_that_prefect_stores(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("P3_FETCH__PROXY", "http://ida:hunter2@127.0.0.1:3128")
    parameters = {"settings": load_settings(), "request": selections.scrape(Scope(), Sources.ALL)}
    stored = json.dumps(as_flow(parameters["request"]).serialize_parameters(parameters))
    assert "http://127.0.0.1:3128" in stored and "hunter2" not in stored + repr(parameters)
    assert "hunter2" in parameters["settings"].fetch.allowing([]).proxy.with_password


@pytest.mark.slow
def test_serve_catches_up_and_each_deployment_ends_green_until_a_source_dries_up(make_site, warehouse, tmp_path):
    web, port = Web(make_site), free_port()
    web.publish(sample_stories()[:3])
    (tmp_path / "p3.toml").write_text(SETTINGS + 'export.to = "tables"\n' + web.toml())
    (tmp_path / "tasks.py").write_text("raise SystemExit('not p3')")

    def api(path, body=None):
        while (answer := requests.post(f"http://127.0.0.1:{port}/api/{path}", json=body or {})).status_code == 503:
            assert server.poll() is None  # its SQLite is busy, and Prefect's own client would ask again too
        answer.raise_for_status()
        return answer.content and answer.json()

    def ended(count):
        def found():
            time.sleep(2)
            assert server.poll() is None
            final = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
            heavy = {"name": {"any_": ["nightly", "weekly", "new-dump", "backfill", "generate", "train"]}}
            runs = api("flow_runs/filter", {"flow_runs": final, "deployments": heavy, "sort": "START_TIME_ASC"})
            return len(runs) >= count and [(run["state"]["type"], run["state"]["message"]) for run in runs]

        return wait_until(found, 900)

    def trigger(name, **parameters):
        (deployment,) = api("deployments/filter", {"deployments": {"name": {"any_": [name]}}})
        api(f"deployments/{deployment['id']}/create_flow_run", {"parameters": parameters})

    environment, held = os.environ | {"PREFECT_WORKER_QUERY_SECONDS": "2"}, warehouse.lock("train")
    with subprocess.Popen(
        [sys.executable, "-m", "p3", "serve", "--port", str(port)], cwd=tmp_path, env=environment
    ) as server:
        try:
            wait_until(lambda: warehouse.rows("FROM runs") or server.poll() is not None, 200)
            trigger("new-dump", path=str(write_jsonl(tmp_path / "a.jsonl", corpus(2))))
            arrived = {"path": str(write_jsonl(tmp_path / "b.jsonl", corpus(3)))}
            event = {"event": "p3.dump.arrived", "resource": {"prefect.resource.id": "test"}, "payload": arrived}
            api("events", [event | {"id": str(uuid.uuid4()), "occurred": dt.datetime.now(dt.UTC).isoformat()}])
            trigger("backfill", since="2024-03-01", until="2024-03-03")
            trigger("generate")
            trigger("backfill", since="2024-03-01", until="2024-03-03", plan=True)
            trigger("train", models=["stance", "summarizer"], minutes=0)
            assert [state for state, _ in ended(8)] == ["COMPLETED"] * 8, ended(8)
            flows = sorted(row["flow"] for row in warehouse.rows("FROM runs WHERE status = 'completed'"))
            assert "feeds" in flows
            assert [flow for flow in flows if flow != "feeds"] == [
                "backfill",
                "generate",
                "nightly",
                "run",
                "run",
                "train stance summarizer",
                "weekly",
            ]
            assert len(warehouse.rows("FROM summaries JOIN articles USING (article_id) WHERE url LIKE 'https%'")) == 9
            assert (tmp_path / "tables" / "event_sides.parquet").exists()
            assert {"p3-counts", "p3-plan"} <= {artifact["key"] for artifact in api("artifacts/filter")}

            web.refuse(web.allsides)
            trigger("nightly")
            state, message = ended(9)[-1]
            assert state == "FAILED" and "lost sources that used to give articles" in message

            held.acquire()  # so that a run is under way when the signal comes
            trigger("train", models=["pointer-generator"])
            wait_until(lambda: time.sleep(1) or warehouse.rows("FROM runs WHERE flow LIKE '%pointer%'"), 200)
        finally:
            server.send_signal(signal.SIGTERM)
    wait_until(lambda: not processes_in(tmp_path), 60)
    assert server.returncode == 0 and not is_any_alive(warehouse)
