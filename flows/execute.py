"""Run a request's stages as Prefect tasks. Every flow does its work through `execute`."""

import ctypes
import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, cast

from prefect import allow_failure, flow
from prefect.futures import PrefectConcurrentFuture
from prefect.runtime import flow_run
from prefect.task_runners import ThreadPoolTaskRunner

from flows.graph import GPU, GRAPH, LIGHT, edges
from flows.handover import hand_over
from flows.reporting import leave_artifacts, logs_sent_to_prefect, report_killed
from flows.request import Outcome, Request, Work
from flows.requirements import missing_models
from flows.unchanged import inputs_hash
from p3core.errors import DegradedError
from p3core.inference.pretrained import checkpoint
from tasks.collect.outlets import apply_ratings, report_own_labels
from tasks.common.prefect_task import as_task
from tasks.common.settings import Settings
from tasks.common.workers import workers
from tasks.publish.tallies import row_counts
from warehouse.runs import failure_recorded, recorded_run
from warehouse.store import Warehouse

log = logging.getLogger(__name__)

SECONDS_TO_STOP = 5  # that an interrupted run waits for its stages
# These run after the run's last row is in the table `runs`, so that the snapshot shows how the run ended.
_AFTER_THE_RECORD = ("publish", "export")
_at_work: dict[int, Work] = {}  # by the id of each thread that is running a stage


def execute(settings: Settings, request: Request) -> Outcome:
    """If a stage fails, the stages that do not depend on it still run, and then its error is raised."""
    warehouse, inputs = Warehouse(settings.warehouse), inputs_hash(settings, request)
    uses_gpu = not request.gpu_deployment and any(GRAPH[name].load is GPU for name in request.stages)
    with logs_sent_to_prefect(), ExitStack() as runners:
        with recorded_run(warehouse, request.flow, flow_run.id) as run:
            report_killed(run)
            with workers(settings.runner) if uses_gpu else nullcontext():
                for name in missing_models(settings, request):  # now, so that the run does not fail hours later
                    as_task(checkpoint, "download", task_run_name="download {name}")(name)
                if request.minutes is not None:
                    run.deadline = time.monotonic() + 60 * request.minutes
                apply_ratings(run, settings)
                tasks = _Tasks(work := Work(run, settings, request), runners)
                errors = tasks.run([name for name in request.stages if name not in _AFTER_THE_RECORD])
            report_own_labels(warehouse, settings)
            run.failures, run.inputs_hash = errors, None if run.has_work_left else inputs
        with failure_recorded(run):
            if late := tasks.run([name for name in request.stages if name in _AFTER_THE_RECORD]):
                raise late[0]
    outcome = _outcome(work)
    leave_artifacts(warehouse, outcome)
    if errors:
        if "publish" in request.stages:
            log.info("The results of the stages that finished are published")
        raise errors[0]
    if outcome.lost_sources:
        raise DegradedError(outcome.lost_sources, outcome)
    return outcome


def as_flow(request: Request) -> Any:
    """The flow that a command starts. The deployments' flows are in `flows.scheduled`."""
    return flow(name=f"p3-{request.flow.split()[0]}", validate_parameters=False)(execute)


class _Tasks:
    """The stages of one run. Heavy ones have a task runner, whose size is their limit, and so do those handed over."""

    def __init__(self, work: Work, runners: ExitStack) -> None:
        self._work, self._runners, self._edges = work, runners, edges(work.request.stages)
        limit = work.settings.runner.heavy_stages
        self._light, self._heavy, self._handing_over = (
            runners.enter_context(ThreadPoolTaskRunner[Any](size)) for size in (len(GRAPH), limit, limit)
        )
        self._futures: dict[str, PrefectConcurrentFuture[Any]] = {}

    def run(self, names: list[str]) -> list[Exception]:
        """Returns the errors of the stages that failed. Prefect leaves those that depend on them as NotReady."""
        with self._stopped_when_interrupted():
            for name in (name for name in GRAPH if name in names):
                self._submit(name)
            for name in names:
                self._futures[name].wait()
        states = {name: future.state for name, future in self._futures.items() if name in names}
        if skipped := [name for name, state in states.items() if state.is_pending()]:
            log.warning("Skipped because an earlier stage failed: %s", ", ".join(skipped))
        return [cast(Exception, state.result(raise_on_failure=False)) for state in states.values() if state.is_failed()]

    def _submit(self, name: str) -> None:
        stage, parents = GRAPH[name], [self._futures[parent] for parent in self._edges[name]]
        is_handed_over = stage.load is GPU and bool(self._work.request.gpu_deployment)
        runner = self._handing_over if is_handed_over else self._light if stage.load is LIGHT else self._heavy
        task = as_task(_run_stage, name, description=stage.does, task_run_name=name, on_failure=[_log_failure])
        parameters = {"name": name, "work": self._work, "is_handed_over": is_handed_over}
        wait_for: list[Any] = [allow_failure(each) if stage.survives_failure else each for each in parents]
        self._futures[name] = runner.submit(task, parameters, wait_for)

    @contextmanager
    def _stopped_when_interrupted(self) -> Iterator[None]:
        """Ctrl-C and SIGTERM reach only the main thread, so this passes them on to the stages' threads."""
        try:
            yield
        except BaseException:
            self._work.is_interrupted = True
            started = [each.wrapped_future for each in self._futures.values() if not each.wrapped_future.cancel()]
            for thread in [thread for thread, work in _at_work.copy().items() if work is self._work]:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt))
            if wait(started, SECONDS_TO_STOP).not_done:  # one is inside a library, which does not see the interrupt
                self._runners.pop_all()  # closing a task runner would wait for it
            raise


def _run_stage(name: str, work: Work, is_handed_over: bool) -> None:
    _at_work[threading.get_ident()] = work
    try:
        if work.is_interrupted:
            raise KeyboardInterrupt
        hand_over(name, work) if is_handed_over else GRAPH[name].run(work)
    finally:
        del _at_work[threading.get_ident()]


def _log_failure(task: Any, task_run: object, state: Any) -> None:
    log.error("The stage %s failed: %s", task.name, state.result(raise_on_failure=False))


def _outcome(work: Work) -> Outcome:
    request, outcome = work.request, Outcome(work.run.run_id, lost_sources=work.run.lost_sources)
    outcome.has_collected = bool(work.counts)
    for counts in work.counts:
        outcome.counts.add(counts)
    trials = {"evaluate-summaries": request.summary_trials, "evaluate-flips": request.flip_trials}
    outcome.datasets = list({each.dataset: None for name in request.stages for each in trials.get(name, ())})
    outcome.rows = row_counts(work.warehouse)
    return outcome
