"""Score the sample's outputs, and store each method's figures."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence

from p3core.cards import Model
from p3core.hashing import digest
from p3core.metrics.figures import figures
from p3core.metrics.rouge import rouge
from p3core.metrics.stance import Scores, stance_flipped, stance_kept
from p3core.stance.model import load_stance
from tasks.figures import store_figures
from tasks.models import model_in_use
from tasks.selection import Selection
from tasks.settings import Settings
from tasks.step import step
from warehouse.batch import arrow_schema
from warehouse.runs import Run
from warehouse.store import IN_LIST, Row, Warehouse

log = logging.getLogger(__name__)

SCORERS = {"judge": "judge", "self-graded": "guide"}  # and the role of each one's model
_IN_SAMPLE = f"article_id {IN_LIST}"
_SUMMARIES = f"""
    SELECT output_id, article_id, method, model_id, settings, side, headline, text AS input, summary AS output
    FROM summaries JOIN articles USING (article_id) WHERE {_IN_SAMPLE} ORDER BY article_id, method"""
_FLIPS = f"""
    SELECT output_id, article_id, method, model_id, settings, side, f.headline AS input, flipped AS output, to_side
    FROM flips f JOIN articles USING (article_id) WHERE {_IN_SAMPLE} AND from_side = side ORDER BY article_id, method"""
_SUMMARY_REFERENCES = f"SELECT article_id, source, summary AS reference FROM reference_summaries WHERE {_IN_SAMPLE}"
_FLIP_REFERENCES = f"""
    SELECT article_id, 'pair' AS source, arg_max(other, (similarity, other)) AS reference
    FROM (SELECT left_article_id AS article_id, right_headline AS other, similarity FROM headline_pairs
          UNION ALL SELECT right_article_id, left_headline, similarity FROM headline_pairs)
    WHERE {_IN_SAMPLE} GROUP BY article_id"""


@step
def evaluate_outputs(
    run: Run, settings: Settings, selection: Selection, tasks: Sequence[str] = ("summarize", "flip")
) -> None:
    warehouse, sample = run.warehouse, selection.sample
    scorers = {name: model_in_use(warehouse, settings, role) for name, role in SCORERS.items()}
    if not sample:
        log.info("Summaries and flips are not evaluated: no test article is long enough and new to the models")
    score_columns = arrow_schema("scores").names
    about = {"sample_id": digest(sample), "n_left_out": selection.n_left_out}
    with run.batch() as batch:
        for task in tasks:
            found = list((_summary_scores if task == "summarize" else _flip_scores)(warehouse, sample, scorers))
            batch.add_changed("scores", [{name: row[name] for name in score_columns} for row in found])
            store_figures(batch, task, "test", [row | about for row in figures(found)])


def _summary_scores(warehouse: Warehouse, sample: list[str], scorers: dict[str, Model]) -> Iterator[Row]:
    outputs = warehouse.rows(_SUMMARIES, sample)
    headlines = [{"article_id": r["article_id"], "source": "headline", "reference": r["headline"]} for r in outputs]
    references = [*warehouse.rows(_SUMMARY_REFERENCES, sample), *(row for row in headlines if row["reference"])]
    yield from _rouge_scores(outputs, references)
    for scorer, model in scorers.items():
        found = stance_kept(load_stance(model), _column(outputs, "input"), _column(outputs, "output"))
        yield from _score_rows(outputs, found, scorer, model.model_id)


def _flip_scores(warehouse: Warehouse, sample: list[str], scorers: dict[str, Model]) -> Iterator[Row]:
    outputs = warehouse.rows(_FLIPS, sample)
    yield from _rouge_scores(outputs, warehouse.rows(_FLIP_REFERENCES, sample))
    yield from _score_rows(outputs, {"coverage": [float(bool(row["output"])) for row in outputs]}, "gates")
    for scorer, model in scorers.items():
        columns = (_column(outputs, name) for name in ("input", "output", "to_side"))
        yield from _score_rows(outputs, stance_flipped(load_stance(model), *columns), scorer, model.model_id)


def _rouge_scores(outputs: list[Row], references: list[Row]) -> Iterator[Row]:
    by_source: dict[str, dict[str, str]] = defaultdict(dict)
    for row in references:
        by_source[row["source"]][row["article_id"]] = row["reference"]
    for source, reference_of in by_source.items():
        rows = [row for row in outputs if row["output"] and row["article_id"] in reference_of]
        found = rouge([reference_of[row["article_id"]] for row in rows], _column(rows, "output"))
        yield from _score_rows(rows, found, f"reference:{source}")


def _score_rows(outputs: list[Row], scores: Scores, scorer: str, model_id: str | None = None) -> Iterator[Row]:
    for metric, values in scores.items():
        for output, value in zip(outputs, values, strict=True):
            yield output | {"metric": metric, "scorer": scorer, "scorer_model_id": model_id, "value": value}


def _column(rows: list[Row], name: str) -> list[str]:
    return [row[name] or "" for row in rows]
