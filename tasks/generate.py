"""Write the summaries and flips that are missing, committing each few articles."""

import json
from collections.abc import Callable

from p3core.flip.method import OTHER_SIDE, Flipper, Request
from p3core.hashing import digest
from p3core.progress import progress
from p3core.summarize.method import Summarizer
from tasks.corpus import ARTICLES, with_texts
from tasks.methods import flippers, summarizers
from tasks.selection import Selection
from tasks.settings import Settings
from tasks.step import step
from warehouse.runs import Run
from warehouse.store import IN_LIST, Row


@step
def summarize_articles(run: Run, settings: Settings, selection: Selection) -> None:
    for method in summarizers(run.warehouse, settings).values():

        def write(jobs: list[Row], method: Summarizer = method) -> list[Row]:
            outputs = method([job["text"] for job in with_texts(run.warehouse, jobs)])
            return [{"summary": text, "reason": why, "is_fallback": bool(text and why)} for text, why in outputs]

        jobs = _jobs(run, selection.for_method(method.is_baseline), "text_hash AS input_hash", "true")
        _generate(run, "summaries", method, jobs, write)


@step
def flip_headlines(run: Run, settings: Settings, selection: Selection) -> None:
    for method in flippers(run.warehouse, settings).values():

        def write(jobs: list[Row], method: Flipper = method) -> list[Row]:
            outputs = method([Request(job["headline"], job["from_side"], job["to_side"]) for job in jobs])
            return [{"flipped": text, "reason": why} for text, why in outputs]

        columns = "headline_hash AS input_hash, headline, side AS from_side"
        condition = "side IN ('left', 'right') AND headline IS NOT NULL"
        jobs = _jobs(run, selection.for_method(method.is_baseline), columns, condition)
        _generate(run, "flips", method, [job | {"to_side": OTHER_SIDE[job["from_side"]]} for job in jobs], write)


def _jobs(run: Run, article_ids: list[str], columns: str, condition: str) -> list[Row]:
    sql = f"""SELECT article_id, {columns} FROM {ARTICLES}
              JOIN (SELECT unnest($1::VARCHAR[]) AS article_id, generate_subscripts($1::VARCHAR[], 1) AS place)
              USING (article_id) WHERE {condition} ORDER BY place"""
    return run.warehouse.rows(sql, article_ids)


def _generate(
    run: Run, table: str, method: Summarizer | Flipper, jobs: list[Row], write: Callable[[list[Row]], list[Row]]
) -> None:
    """Make each job's output current. A job holds its row's input columns; `write` gives the others."""
    made_by = {"method": method.name, "model_id": method.model_id, "settings": json.dumps(method.settings)}
    made_by_id = {digest(job, made_by): job for job in jobs}
    current = {row["output_id"] for row in run.warehouse.rows(f"SELECT output_id FROM {table}")}
    todo = {output_id: job for output_id, job in made_by_id.items() if output_id not in current}
    # Back at earlier settings, their outputs are committed again rather than written again.
    sql = f"SELECT * EXCLUDE (run_id) FROM all_{table} WHERE output_id {IN_LIST}"
    with run.batch() as batch:
        batch.add(table, earlier := run.warehouse.rows(sql, list(todo)))
    for row in earlier:
        del todo[row["output_id"]]

    # Batches are cut in the jobs' order, so a run that resumes decodes the same batches as one that was not stopped.
    rows = [job | made_by | {"output_id": key, "is_baseline": method.is_baseline} for key, job in todo.items()]
    with progress(f"{table.capitalize()}, {method.name}", len(jobs), len(jobs) - len(rows)) as advance:
        for start in range(0, len(rows), method.batch_size):
            chunk = rows[start : start + method.batch_size]
            written = [row | output for row, output in zip(chunk, write(chunk), strict=True)]
            with run.batch() as batch:
                batch.add(table, written)
            advance(len(chunk))
