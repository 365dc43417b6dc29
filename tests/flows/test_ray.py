"""The Ray runner, on a real cluster of two workers on loopback. One of them declares a GPU that it does not have."""

import json
import os
import secrets
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import pytest

from p3core.errors import ModelError
from tasks.common.settings import RunnerSettings
from tasks.common.workers import workers
from tests.news import contents, corpus, ingest, write_jsonl
from tests.processes import wait_until
from warehouse.store import Warehouse

SETTINGS = {
    "P3_SUMMARY_METHODS": "guided:plain:google-t5/t5-small,extractive",
    "P3_SUMMARY_WORDS": "15",
    "P3_GROUP": "false",
}


def test_a_gpu_that_torch_cannot_use_is_said_at_once(monkeypatch):
    monkeypatch.setattr("p3core.inference.pretrained.device", lambda: "cuda")
    monkeypatch.setattr("p3core.inference.pretrained.torch_device", lambda: "cpu")
    with pytest.raises(ModelError, match="torch cannot use"), workers(RunnerSettings(gpu=True)):
        pass


def test_a_missing_gpu_is_said_at_once(monkeypatch):
    monkeypatch.setattr("p3core.inference.pretrained.device", lambda: "cpu")
    with pytest.raises(ModelError, match="has none"), workers(RunnerSettings(gpu=True)):
        pass


@pytest.fixture
def cluster(tmp_path_factory):
    """The settings that name it, and a function that gives it a command of ray_cluster.py."""
    if not find_spec("prefect_ray"):
        pytest.skip("needs the extra `ray`")
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # without it, a head asks cloud metadata services where it is
    local = {"HOME": str(home), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    local |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
    local["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    command = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
    with subprocess.Popen(
        command, env=os.environ | local, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as host:

        def ask(line):
            print(line, file=host.stdin, flush=True)
            return next(json.loads(said.removeprefix("answer ")) for said in host.stdout if said.startswith("answer "))

        yield local | SETTINGS | {"P3_RUNNER__KIND": "ray", "P3_RUNNER__ADDRESS": ask("address")}, ask
        host.communicate()


@pytest.mark.slow
def test_a_cluster_gives_the_rows_of_threads_also_when_a_worker_is_killed(cluster, p3, tmp_path):
    (settings, ask), on_ray = cluster, Warehouse(tmp_path / "ray")
    dump = write_jsonl(tmp_path / "news.jsonl", corpus(16))

    def kill_a_worker_in_the_middle():
        wait_until(lambda: time.sleep(2) or on_ray.rows("FROM summaries WHERE method LIKE 'guided%'"), 400)
        ask("kill the first")
        return len(on_ray.rows("FROM summaries WHERE method LIKE 'guided%'"))

    ask("add")
    ask("add")
    with ThreadPoolExecutor(1) as pool:
        written_by_then = pool.submit(kill_a_worker_in_the_middle)
        for name, environment in (("ray", settings), ("threads", SETTINGS)):
            stages = [f"--only={stage}" for stage in ("ingest", "split", "summarize")]
            result = p3("run", dump, *stages, "--limit", 48, "--warehouse", name, env=environment)
            assert result.returncode == 0, result.stderr
    assert written_by_then.result() < 40 and ["decode", False] in ask("tasks")
    assert contents(on_ray, ["run_id"]) == contents(Warehouse(tmp_path / "threads"), ["run_id"])


@pytest.mark.slow
def test_training_and_decoding_land_on_the_worker_that_declares_a_gpu(cluster, p3, warehouse):
    settings, ask = cluster
    settings |= {
        "P3_RUNNER__GPU": "true",
        "P3_SUMMARY_METHODS": "plain:google-t5/t5-small",
        "P3_FLIP_METHODS": "pointer-generator",
    }
    ingest(warehouse, corpus(40))
    train = ("train", "pointer-generator", "--minutes", 0)
    ask("add")
    refused = p3(*train, env=settings)
    assert refused.returncode == 1 and "no worker with a GPU" in refused.stderr

    ask("add with a GPU")
    for command in (train, ("run", "--only=evaluate-summaries", "--only=evaluate-flips", "--limit", 2)):
        result = p3(*command, env=settings)
        assert result.returncode == 0, result.stderr
    assert set(map(tuple, ask("tasks"))) == {("train_baseline", True), ("decode", True)}
