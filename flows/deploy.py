"""Register the deployments of prefect.yaml, and run them on one machine."""

import datetime as dt
import logging
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import yaml
from cronsim import CronSim
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.exceptions import ObjectAlreadyExists
from prefect.flows import load_flow_from_entrypoint
from prefect.workers.process import ProcessWorker

from flows.server import STARTUP_SECONDS, watchdog
from p3core.errors import InputError
from warehouse.store import Warehouse

log = logging.getLogger(__name__)

FILE = Path(__file__).with_name("prefect.yaml")
ON_THE_GPU = ("train", "generate")
# The parameters by which the other deployments hand those two the stages that can use a GPU.
_HANDING_OVER = {"weekly": {"train_by": "p3-train/train"}} | {
    name: {"generate_by": "p3-generate/generate"} for name in ("nightly", "new-dump", "backfill")
}
SECONDS_TO_STOP = 20  # that a worker and its runs get, before they are killed
_PREFECT = [sys.executable, "-P", "-m", "prefect"]


def deploy(file: Path | None = None, pool: str | None = None, gpu_pool: str | None = None) -> list[dict[str, Any]]:
    """Register the deployments for the current folder, and create any missing work pool. Returns the deployments."""
    try:
        described = yaml.safe_load((file or FILE).read_bytes())
        deployments = [_placed(each, pool, gpu_pool) for each in described["deployments"]]
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise InputError(f"{file} is not like p3's prefect.yaml ({error!r})") from error
    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise InputError(f"no Prefect server answers at {client.api_url}")
        for name in {each["work_pool"]["name"] for each in deployments}:
            template = ProcessWorker.get_default_base_job_template()
            with suppress(ObjectAlreadyExists):
                client.create_work_pool(WorkPoolCreate(name=name, type="process", base_job_template=template))
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "prefect.yaml").write_text(yaml.safe_dump(described | {"deployments": deployments}))
        command = [*_PREFECT, "--no-prompt", "deploy", "--all"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise InputError(f"Prefect refused the deployments: {(result.stdout + result.stderr)[-1000:]}")
    return deployments


def _placed(deployment: dict[str, Any], pool: str | None, gpu_pool: str | None) -> dict[str, Any]:
    own, parameters = deployment["work_pool"], deployment["parameters"] | {"folder": str(Path.cwd())}
    own = own | {"name": pool or own["name"]}
    if gpu_pool and deployment["name"] in ON_THE_GPU:
        variables = own["job_variables"]
        own = {"name": gpu_pool, "job_variables": variables | {"env": variables["env"] | {"P3_RUNNER__GPU": "true"}}}
    if gpu_pool:
        parameters |= _HANDING_OVER.get(deployment["name"], {})
    return deployment | {"work_pool": own, "parameters": parameters}


@contextmanager
def own_server(port: int) -> Iterator[None]:
    """Run a Prefect server on loopback, with its user interface. The caller has set PREFECT_API_URL to it."""
    command = [*_PREFECT, "server", "start", "--host", "127.0.0.1", "--port", str(port), "--analytics-off"]
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL) as server,
        watchdog(server.pid),
        get_client(sync_client=True) as client,
    ):
        deadline = time.monotonic() + STARTUP_SECONDS
        while client.api_healthcheck():
            if server.poll() is not None or time.monotonic() > deadline:
                raise InputError(f"Prefect's server did not start on port {port}. If that is taken, give --port")
            time.sleep(0.5)
        yield


def serve(warehouse: Warehouse, file: Path | None) -> None:
    """Register the deployments, start the runs that were missed, and work until stopped. Each queue has a worker."""
    deployments = deploy(file)
    with get_client(sync_client=True) as client:
        for deployment in deployments:
            if schedules := active_crons(deployment):
                _catch_up(client, warehouse, deployment, schedules)
    pool = deployments[0]["work_pool"]["name"]
    with ExitStack() as stack:
        workers = []
        for queue in sorted({each["work_pool"].get("work_queue_name") or "default" for each in deployments}):
            workers.append(stack.enter_context(_worker(pool, queue)))
        while all(worker.poll() is None for worker in workers):
            time.sleep(1)


@contextmanager
def _worker(pool: str, queue: str) -> Iterator["subprocess.Popen[bytes]"]:
    """Prefect's worker does not pass SIGTERM on to its runs, so the signal goes to its whole process group."""
    command = [*_PREFECT, "worker", "start", "--pool", pool, "--work-queue", queue, "--limit", "1"]
    # The worker stops by sending itself SIGINT, which it would ignore if it inherited that from a background job.
    heed_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    environment = os.environ | {"PYTHONSAFEPATH": "1"}
    with subprocess.Popen(command, env=environment, process_group=0, preexec_fn=heed_sigint) as worker:
        try:
            with watchdog(-worker.pid):
                yield worker
        finally:
            with suppress(subprocess.TimeoutExpired):
                worker.wait(SECONDS_TO_STOP)
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)


def active_crons(deployment: dict[str, Any]) -> list[dict[str, str]]:
    """The schedules that p3 catches up on. The missed runs of any other kind are left to Prefect."""
    return [each for each in deployment.get("schedules") or [] if "cron" in each and each.get("active", True)]


def is_due(schedules: list[dict[str, str]], last_started: dt.datetime | None, now: dt.datetime) -> bool:
    """Whether a time of these cron schedules has passed since the start of the last run that finished."""
    if last_started is None:
        return True
    since = last_started.replace(tzinfo=dt.UTC)
    times = (next(CronSim(s["cron"], since.astimezone(ZoneInfo(s.get("timezone", "UTC"))))) for s in schedules)
    return any(each <= now for each in times)


def _catch_up(
    client: SyncPrefectClient, warehouse: Warehouse, deployment: dict[str, Any], schedules: list[dict[str, str]]
) -> None:
    """One run replaces all that were missed, because each run does whatever is left to do."""
    name, now = deployment["name"], dt.datetime.now(dt.UTC)
    flow = load_flow_from_entrypoint(deployment["entrypoint"]).name
    registered = client.read_deployment_by_name(f"{flow}/{name}")
    own = DeploymentFilter.model_validate({"id": {"any_": [registered.id]}})
    late = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": ["SCHEDULED"]}}, "expected_start_time": {"before_": now}}
    )
    for missed in client.read_flow_runs(deployment_filter=own, flow_run_filter=late):
        client.delete_flow_run(missed.id)
    sql = "SELECT max(started_at) AS at FROM runs WHERE flow = ? AND status IN ('completed', 'degraded')"
    if is_due(schedules, warehouse.rows(sql, flow.removeprefix("p3-"))[0]["at"], now):
        log.info("The %s run is due, and starts now", name)
        client.create_flow_run_from_deployment(registered.id)
