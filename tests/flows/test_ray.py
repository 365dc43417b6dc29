"""The Ray runner, on a real cluster of two workers on loopback. One of them declares a GPU that it does not have."""

import os
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from threading import Thread

import pytest

from p3core.errors import ModelError
from tasks.settings import RunnerSettings
from tasks.workers import workers
from tests.news import contents, corpus, ingest, write_jsonl
from tests.processes import free_port, wait_until
from warehouse.store import Warehouse

SETTINGS = {
    "P3_SUMMARY_METHODS": "guided:plain:google-t5/t5-small,extractive",
    "P3_SUMMARY_WORDS": "15",
    "P3_GROUP": "false",
}


def test_a_missing_gpu_is_said_at_once(monkeypatch):
    monkeypatch.setattr("p3core.pretrained.device", lambda: "cpu")
    with pytest.raises(ModelError, match="has none"), workers(RunnerSettings(gpu=True)):
        pass


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The settings that name it, and a function that adds a worker."""
    pytest.importorskip("prefect_ray", reason="needs the extra `ray`")
    home, address = tmp_path_factory.mktemp("home"), f"127.0.0.1:{free_port()}"
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # without it, a head asks cloud metadata services where it is
    caches = {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")}  # noqa: PTH111
    local = {"HOME": str(home), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", **caches}
    nodes = []

    def start(*options):
        command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--node-ip-address=127.0.0.1"]
        sizes = ["--object-store-memory=100000000", "--disable-usage-stats"]
        environment = os.environ | local | {"PYTHONUNBUFFERED": "1"}
        nodes.append(
            subprocess.Popen(
                [*command, *sizes, *options], env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
            )
        )
        assert any("This command will now block" in line for line in nodes[-1].stdout)
        return nodes[-1]

    try:
        start("--head", f"--port={address.partition(':')[2]}", "--num-cpus=0", "--include-dashboard=false")
        settings = local | SETTINGS | {"P3_RUNNER__KIND": "ray", "P3_RUNNER__ADDRESS": address}
        yield settings, lambda *options: start(f"--address={address}", "--num-cpus=1", *options)
    finally:
        for node in nodes:
            with suppress(ProcessLookupError):
                os.killpg(node.pid, 9)


def tasks_of(settings):
    """Each finished task's name, and whether its node declares a GPU."""
    code = """
import ray, sys
from ray._private.state import state
from ray.core.generated.gcs_pb2 import TaskEvents
ray.init(sys.argv[1])
has_gpu = {node["NodeID"]: "GPU" in node["Resources"] for node in ray.nodes()}
for event in map(TaskEvents.FromString, state._connect_and_get_accessor().get_task_events()):
    if event.state_updates.node_id:
        print(event.task_info.name, has_gpu[event.state_updates.node_id.hex()])"""
    found = subprocess.run(
        [sys.executable, "-c", code, settings["P3_RUNNER__ADDRESS"]],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=True,
    )
    return [tuple(line.split()) for line in found.stdout.splitlines()]


@pytest.mark.slow
def test_a_cluster_gives_the_rows_of_threads_also_when_a_worker_is_killed_and_uses_the_gpus_worker(
    cluster, p3, tmp_path
):
    settings, add_worker = cluster
    run = ("run", write_jsonl(tmp_path / "news.jsonl", corpus(12)), "--limit", 36, "--warehouse")
    doomed, on_gpu = add_worker(), settings | {"P3_RUNNER__GPU": "true"}
    refused = p3(*run, "none", env=on_gpu)
    assert refused.returncode == 1 and "no worker with a GPU" in refused.stderr

    add_worker("--num-gpus=1")
    on_ray = Warehouse(tmp_path / "ray")

    def kill_a_worker_in_the_middle():
        wait_until(lambda: on_ray.rows("FROM summaries WHERE method LIKE 'guided%'"), 300)
        os.killpg(doomed.pid, 9)

    (killer := Thread(target=kill_a_worker_in_the_middle)).start()
    for name, environment in (("ray", settings), ("threads", SETTINGS)):
        result = p3(*run, name, env=environment)
        assert result.returncode == 0, result.stderr
    killer.join()
    assert contents(on_ray, ["run_id"]) == contents(Warehouse(tmp_path / "threads"), ["run_id"])
    before = tasks_of(settings)
    assert {("decode", "True"), ("decode", "False")} <= set(before) and doomed.poll() == -9

    add_worker()
    ingest(Warehouse(tmp_path / "gpu"), corpus(20))
    on_gpu |= {"P3_FLIP_METHODS": "reframe", "P3_SUMMARY_METHODS": "guided:plain:google-t5/t5-small"}
    for command in (("train", "pointer-generator", "--minutes", 0), ("run", "--limit", 16)):
        result = p3(*command, "--warehouse", "gpu", env=on_gpu)
        assert result.returncode == 0, result.stderr
    assert set(Counter(tasks_of(settings)) - Counter(before)) == {("train_baseline", "True"), ("decode", "True")}
