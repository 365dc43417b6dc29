"""Write the summaries and flips that are missing, committing each few articles."""

import json
import logging
import time
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import Any

from p3core.errors import ModelError
from p3core.flip.method import Request
from p3core.inference.methods import Method
from p3core.inference.selection import NO_ANSWER, Output
from p3core.progress import progress
from p3core.records import OTHER_SIDE
from p3core.sequences import in_batches
from p3core.text.hashing import digest
from tasks.common.methods import Methods, OutputTable
from tasks.common.settings import Settings
from tasks.common.step import step
from tasks.common.workers import spread
from tasks.corpus.articles import ARTICLES, with_texts
from warehouse.runs import Run
from warehouse.store import IN_LIST, Row

log = logging.getLogger(__name__)

FAILED = "the method failed on it"
# An output that says nothing of its article, as memory ran out or a model gave no answer, is tried again by each run.
_IS_SETTLED = f"NOT coalesce(starts_with(reason, '{FAILED}') OR reason = '{NO_ANSWER}', false)"


@step
def summarize_articles(run: Run, settings: Settings, article_ids: list[str], regenerate: bool = False) -> None:
    jobs = _jobs(run, article_ids, "text_hash AS input_hash", "true")
    _by_every_method(run, settings, "summaries", settings.summary_methods, jobs, regenerate)


@step
def flip_headlines(run: Run, settings: Settings, article_ids: list[str], regenerate: bool = False) -> None:
    rows = _jobs(run, article_ids, "headline_hash, headline, side", "side IN ('left', 'right') AND headline NOT NULL")
    _by_every_method(run, settings, "flips", settings.flip_methods, list(map(flip_job, rows)), regenerate)


def flip_job(article: Row) -> Row:
    sides = {"from_side": article["side"], "to_side": OTHER_SIDE[article["side"]]}
    return (
        {name: article[name] for name in ("article_id", "headline")} | {"input_hash": article["headline_hash"]} | sides
    )


def _jobs(run: Run, article_ids: list[str], columns: str, condition: str) -> list[Row]:
    sql = f"""SELECT article_id, {columns} FROM {ARTICLES}
              JOIN (SELECT unnest($1::VARCHAR[]) AS article_id, generate_subscripts($1::VARCHAR[], 1) AS place)
              USING (article_id) WHERE {condition} ORDER BY place"""
    return run.warehouse.rows(sql, article_ids)


def _by_every_method(
    run: Run, settings: Settings, table: OutputTable, names: Sequence[str], jobs: list[Row], regenerate: bool
) -> None:
    """The quickest first, so that a time budget starves none. Baselines run only where they are evaluated."""
    methods = Methods(run.warehouse, settings)
    for name in sorted(names, key=lambda name: -methods.named(table, name).batch_size):
        if not (method := methods.named(table, name)).is_baseline:
            kept = set() if regenerate else _made_before_a_promotion(run, table, method, jobs)
            generate(run, methods, table, name, [job for job in jobs if job["article_id"] not in kept])


def _made_before_a_promotion(run: Run, table: OutputTable, method: Method, jobs: list[Row]) -> set[str]:
    """The articles whose current output is this method's as it is now, but for which of the trained models it used."""
    trained = {row["model_id"] for row in run.warehouse.rows("SELECT model_id FROM models")}

    def blanked(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: blanked(each) for key, each in value.items()}
        return list(map(blanked, value)) if isinstance(value, list) else None if value in trained else value

    @cache
    def besides_models(model_id: str | None, settings: str) -> Any:
        return blanked([model_id, json.loads(settings)])

    now = besides_models(method.model_id, json.dumps(method.settings))
    sql = f"""SELECT article_id, model_id, settings FROM {table}
              WHERE method = ? AND article_id {IN_LIST} AND {_IS_SETTLED}"""
    rows = run.warehouse.rows(sql, method.name, [job["article_id"] for job in jobs])
    return {row["article_id"] for row in rows if besides_models(row["model_id"], row["settings"]) == now}


def planned(methods: Methods, table: OutputTable, name: str, jobs: list[Row]) -> list[Row]:
    """Each job's row, but for the output itself. A job holds its row's input columns, and may bring its `text`."""
    method = methods.named(table, name)
    made_by = {"method": method.name, "model_id": method.model_id, "settings": json.dumps(method.settings)}
    return [
        job | made_by | {"output_id": digest(_stored(job), made_by), "is_baseline": method.is_baseline} for job in jobs
    ]


def generate(run: Run, methods: Methods, table: OutputTable, name: str, jobs: list[Row]) -> None:
    """Make each job's output current."""
    if not jobs:
        return
    todo = {row["output_id"]: row for row in planned(methods, table, name, jobs)}
    sql = f"SELECT output_id, {_IS_SETTLED} AS is_settled FROM all_{table} WHERE output_id {IN_LIST}"
    stored = run.warehouse.rows(sql, list(todo))
    # Back at earlier settings, their outputs are committed again rather than written again.
    sql = f"""SELECT * EXCLUDE (run_id) FROM all_{table} WHERE output_id {IN_LIST}
              AND article_id IN (SELECT article_id FROM stored_articles)
              AND output_id NOT IN (SELECT output_id FROM {table})"""
    with run.batch() as batch:
        batch.add(table, run.warehouse.rows(sql, list(todo)) if stored else [])
    for row in stored:
        if row["is_settled"]:
            del todo[row["output_id"]]
        else:
            todo[row["output_id"]]["has_failed"] = True

    # Batches are cut in the jobs' order, so a run that resumes decodes the same batches as one that was not stopped.
    rows, size = list(todo.values()), methods.named(table, name).at_once
    chunks = takewhile(lambda _: not run.is_out_of_time, in_batches(rows, size))
    calls, left = ((methods, table, name, chunk) for chunk in chunks), len(rows)
    with progress(f"{table.capitalize()}, {name}", len(jobs), len(jobs) - len(rows)) as advance:
        for written, seconds in spread(decode, calls, is_neural=methods.named(table, name).model_id is not None):
            with run.batch() as batch:
                batch.add(table, written)
                batch.add("timings", [{"output_id": row["output_id"], "seconds": seconds} for row in written])
                failures = (row for row in written if (row["reason"] or "").startswith((FAILED, NO_ANSWER)))
                batch.add("rejects", [_reject(row) for row in failures])
            advance(len(written))
            left -= len(written)
    if left:
        log.info("The time is up: %s %s by %s wait for the next run", f"{left:,}", table, name)


def decode(methods: Methods, table: OutputTable, name: str, rows: list[Row]) -> tuple[list[Row], float]:
    """The rows with their outputs, and the seconds that each took."""
    if table == "summaries" and "text" not in rows[0]:
        rows = [
            row | {"text": found["text"]} for row, found in zip(rows, with_texts(methods.warehouse, rows), strict=True)
        ]
    started = time.perf_counter()
    outputs = _outputs(methods, table, name, rows)
    seconds = (time.perf_counter() - started) / len(rows)
    columns = (
        {"summary": text, "is_fallback": bool(text and why)} if table == "summaries" else {"flipped": text}
        for text, why in outputs
    )
    return [_stored(r) | own | {"reason": o.reason} for r, own, o in zip(rows, columns, outputs, strict=True)], seconds


def _outputs(methods: Methods, table: OutputTable, name: str, rows: list[Row]) -> list[Output]:
    """A bad article costs only its own output. Where all fail, and several of them anew, the fault is not theirs."""

    def write(some: list[Row]) -> list[Output]:
        if table == "summaries":
            return methods.summarizer(name)([row["text"] for row in some])
        return methods.flipper(name)([Request(row["headline"], row["from_side"], row["to_side"]) for row in some])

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
    return {name: value for name, value in job.items() if name not in ("text", "has_failed")}


def _reject(row: Row) -> Row:
    log.warning("%s, article %s: %s", row["method"], row["article_id"], row["reason"])
    return {"origin": f"article {row['article_id']}", "position": 1, "reason": f"{row['method']}: {row['reason']}"}
