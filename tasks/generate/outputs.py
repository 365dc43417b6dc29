"""Write the summaries and flips that are missing, and commit them a batch at a time."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, partial
from itertools import takewhile
from typing import Any

from p3core.errors import ModelError
from p3core.inference.methods import Method
from p3core.inference.selection import NO_ANSWER, Output
from p3core.progress import progress
from p3core.sequences import in_batches
from p3core.text.hashing import digest
from tasks.common.methods import Methods
from tasks.common.models import register_starters
from tasks.common.settings import Settings
from tasks.common.workers import spread
from tasks.generate.kinds import OutputKind
from warehouse.runs import Run
from warehouse.store import IN_LIST, Row, Warehouse

log = logging.getLogger(__name__)

FAILED = "the method failed on it"
# An output that is missing because memory ran out or a model gave no answer is tried again by each run.
_IS_SETTLED = f"NOT coalesce(starts_with(reason, '{FAILED}') OR reason = '{NO_ANSWER}', false)"


def write_outputs(
    run: Run,
    settings: Settings,
    kind: OutputKind,
    article_ids: list[str],
    regenerate: bool = False,
    most: int | None = None,
) -> None:
    """With `regenerate`, outputs that an earlier model wrote are written again by the current one."""
    register_starters(run)
    methods = Methods(run.warehouse, settings)
    for name, jobs in jobs_by_method(methods, kind, article_ids, regenerate, most):
        generate(run, methods, kind, name, jobs)


def jobs_by_method(
    methods: Methods, kind: OutputKind, article_ids: list[str], regenerate: bool, most: int | None
) -> Iterator[tuple[str, list[Row]]]:
    """The quickest method comes first, so that each gets some of a time budget. Baselines are left to evaluations."""
    jobs, names = kind.jobs(methods.warehouse, article_ids)[:most], kind.method_names(methods.settings)
    for name in sorted(names, key=lambda name: -kind.method(methods, name).batch_size):
        if not (method := kind.method(methods, name)).is_baseline:
            kept = set() if regenerate else _made_before_a_promotion(methods.warehouse, kind, method, jobs)
            yield name, [job for job in jobs if job["article_id"] not in kept]


def _made_before_a_promotion(warehouse: Warehouse, kind: OutputKind, method: Method, jobs: list[Row]) -> set[str]:
    """The articles that already have this method's output, with the same settings but perhaps by an earlier model."""
    trained = {row["model_id"] for row in warehouse.rows("SELECT model_id FROM models")}

    def blanked(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: blanked(each) for key, each in value.items()}
        return list(map(blanked, value)) if isinstance(value, list) else None if value in trained else value

    @cache
    def besides_models(model_id: str | None, settings: str) -> Any:
        return blanked([model_id, json.loads(settings)])

    now = besides_models(method.model_id, json.dumps(method.settings))
    sql = f"""SELECT article_id, model_id, settings FROM {kind.table}
              WHERE method = ? AND article_id {IN_LIST} AND {_IS_SETTLED}"""
    rows = warehouse.rows(sql, method.name, [job["article_id"] for job in jobs])
    return {row["article_id"] for row in rows if besides_models(row["model_id"], row["settings"]) == now}


def planned(methods: Methods, kind: OutputKind, name: str, jobs: list[Row]) -> list[Row]:
    """Each job's row, with every column except the output itself. A job may bring its own `text`."""
    method = kind.method(methods, name)
    made_by = {"method": method.name, "model_id": method.model_id, "settings": json.dumps(method.settings)}
    return [
        job | made_by | {"output_id": digest(_stored(job), made_by), "is_baseline": method.is_baseline} for job in jobs
    ]


def unwritten(warehouse: Warehouse, kind: OutputKind, rows: list[Row]) -> list[Row]:
    """The planned rows that have no output yet. Those that were tried before and failed are marked `has_failed`."""
    todo = {row["output_id"]: row for row in rows}
    sql = f"SELECT output_id, {_IS_SETTLED} AS is_settled FROM all_{kind.table} WHERE output_id {IN_LIST}"
    for row in warehouse.rows(sql, list(todo)) if todo else ():
        if row["is_settled"]:
            del todo[row["output_id"]]
        else:
            todo[row["output_id"]] = todo[row["output_id"]] | {"has_failed": True}
    return list(todo.values())


def generate(run: Run, methods: Methods, kind: OutputKind, name: str, jobs: list[Row]) -> None:
    """Make each job's output the current one, and write it if it is missing."""
    if not jobs:
        return
    method, wanted = kind.method(methods, name), planned(methods, kind, name, jobs)
    # When the settings go back to earlier ones, the outputs from then are committed again, not written again.
    sql = f"""SELECT * EXCLUDE (run_id) FROM all_{kind.table} WHERE output_id {IN_LIST}
              AND article_id IN (SELECT article_id FROM stored_articles)
              AND output_id NOT IN (SELECT output_id FROM {kind.table})"""
    with run.batch() as batch:
        batch.add(kind.table, run.warehouse.rows(sql, [row["output_id"] for row in wanted]))
    if not (rows := unwritten(run.warehouse, kind, wanted)):
        return

    # Batches are cut in the jobs' order, so a run that resumes decodes the same batches as one that was not stopped.
    chunks = takewhile(lambda _: not run.is_out_of_time, in_batches(rows, method.at_once))
    results = spread(decode, ((methods, kind, name, chunk) for chunk in chunks), method.model_id is not None)
    left = len(rows)
    with progress(f"Writing {kind.table} with {name}", len(jobs), len(jobs) - left) as advance, closing(results):
        for written, seconds in results:
            failures = [row for row in written if (row["reason"] or "").startswith((FAILED, NO_ANSWER))]
            with run.batch() as batch:
                batch.add(kind.table, written)
                batch.add("timings", [{"output_id": row["output_id"], "seconds": seconds} for row in written])
                batch.add("rejects", [_reject(row) for row in failures])
            if failures:
                run.has_work_left = True
            advance(len(written))
            left -= len(written)
            if run.is_out_of_time:
                break
    if left:
        log.info("The time is up: %s %s by %s are left for the next run", f"{left:,}", kind.table, name)


def decode(methods: Methods, kind: OutputKind, name: str, rows: list[Row]) -> tuple[list[Row], float]:
    """The rows with their outputs, and the seconds that each took."""
    rows, started = kind.with_inputs(methods.warehouse, rows), time.perf_counter()
    outputs = _outputs(partial(kind.write, methods, name), rows)
    seconds = (time.perf_counter() - started) / len(rows)
    return [_stored(row) | kind.columns(output) for row, output in zip(rows, outputs, strict=True)], seconds


def _outputs(write: Callable[[list[Row]], list[Output]], rows: list[Row]) -> list[Output]:
    """One bad article loses only its own output. If every article fails, the method is at fault and the stage fails."""

    def attempt(some: list[Row]) -> list[Output] | Exception:
        try:
            return write(some)
        except (ModelError, OSError, MemoryError, ImportError):
            raise
        except Exception as error:
            return error

    if not isinstance(together := attempt(rows), Exception):
        return together
    alone = [attempt([row]) for row in rows]
    if sum("has_failed" not in row for row in rows) > 1 and all(isinstance(each, Exception) for each in alone):
        raise together
    return [Output(None, f"{FAILED}: {each!r:.200}") if isinstance(each, Exception) else each[0] for each in alone]


def _stored(job: Row) -> Row:
    read = ("text", "headline") if "text" in job else ()  # only a flip stores its headline
    return {name: value for name, value in job.items() if name not in (*read, "has_failed")}


def _reject(row: Row) -> Row:
    log.warning("%s, article %s: %s", row["method"], row["article_id"], row["reason"])
    return {"origin": f"article {row['article_id']}", "position": 1, "reason": f"{row['method']}: {row['reason']}"}
