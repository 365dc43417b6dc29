"""Scoring outputs, and storing the scores. An output is its row, with `input`, `output` and its article's `side`."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from p3core.metrics import Scores
from p3core.metrics.fluency import Fluency
from p3core.metrics.rouge import rouge
from p3core.progress import progress
from p3core.sequences import in_batches
from tasks.common.methods import Methods
from tasks.common.settings import Settings
from tasks.generate.kinds import OutputKind
from tasks.generate.outputs import planned
from warehouse.batch import arrow_schema
from warehouse.runs import Run
from warehouse.store import IN_LIST, Row

STANCE_SCORERS = {"judge": "judge", "self-graded": "guide"}  # and the role of each one's model
_COSTLY_AT_ONCE = 16


class Scorer(NamedTuple):
    name: str
    model_id: str | None
    score: Callable[[Sequence[str], Sequence[str]], Scores]  # of inputs and outputs


def stored_outputs(methods: Methods, kind: OutputKind, name: str, jobs: list[Row], sample: list[Row]) -> list[Row]:
    """Those of the sample's outputs that exist, each with its article's row."""
    rows = planned(methods, kind, name, jobs)
    sql = f"""SELECT *, {kind.output_column} AS output FROM all_{kind.table} LEFT JOIN timings USING (output_id)
              WHERE output_id {IN_LIST}"""
    found = {row["output_id"]: row for row in methods.warehouse.rows(sql, [row["output_id"] for row in rows])}
    return [
        article | found[row["output_id"]] | {"input": article[kind.input_column]}
        for row, article in zip(rows, sample, strict=True)
        if row["output_id"] in found
    ]


def score_rows(outputs: list[Row], scores: Scores, scorer: str, model_id: str | None = None) -> Iterator[Row]:
    for metric, values in scores.items():
        for output, value in zip(outputs, values, strict=True):
            yield output | {"metric": metric, "scorer": scorer, "scorer_model_id": model_id, "value": value}


def scored(outputs: list[Row], scorer: Scorer) -> list[Row]:
    found = scorer.score(column(outputs, "input"), column(outputs, "output")) if outputs else {}
    return list(score_rows(outputs, found, scorer.name, scorer.model_id))


def scored_once(run: Run, outputs: list[Row], scorer: Scorer) -> list[Row]:
    """For a slow scorer: its stored scores are used again, and new ones are committed as they come."""
    by_id = {output["output_id"]: output for output in outputs}
    sql = f"FROM scores WHERE scorer = ? AND scorer_model_id = ? AND output_id {IN_LIST}"
    done = {row["output_id"] for row in run.warehouse.rows(sql, scorer.name, scorer.model_id, list(by_id))}
    todo = [output for output_id, output in by_id.items() if output_id not in done]
    with progress(f"Scoring, {scorer.name}", len(by_id), len(done)) as advance:
        for chunk in in_batches(todo, _COSTLY_AT_ONCE):
            with run.batch() as batch:
                batch.add("scores", as_stored(scored(chunk, scorer)))
            advance(len(chunk))
    found = run.warehouse.rows(sql, scorer.name, scorer.model_id, list(by_id))
    order = {output_id: place for place, output_id in enumerate(by_id)}  # intervals are resampled by place
    return [by_id[row["output_id"]] | row for row in sorted(found, key=lambda row: order[row["output_id"]])]


def rouge_scores(outputs: list[Row], source: str, reference_of: Callable[[Row], str | None]) -> Iterator[Row]:
    rows = [row for row in outputs if row["output"] and reference_of(row)]
    found = rouge([reference_of(row) or "" for row in rows], column(rows, "output"))
    return score_rows(rows, found, f"reference:{source}")


def seconds_and_fluency(run: Run, settings: Settings, outputs: list[Row]) -> Iterator[Row]:
    timed = [row for row in outputs if row.get("seconds") is not None]
    yield from score_rows(timed, {"seconds": [row["seconds"] for row in timed]}, "clock")
    if reader := settings.fluency_model:
        written = [row for row in outputs if row["output"]]
        yield from scored_once(run, written, Scorer("language model", reader, Fluency(reader)))


def as_stored(scores: list[Row]) -> list[Row]:
    """The scores as rows of the table `scores`. Seconds are left out, because `timings` has them."""
    names = arrow_schema("scores").names
    return [{name: score[name] for name in names} for score in scores if score["metric"] != "seconds"]


def column(rows: list[Row], name: str) -> list[str]:
    return [row[name] or "" for row in rows]
