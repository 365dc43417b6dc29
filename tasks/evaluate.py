"""Score the sample's outputs, and store each method's figures."""

import logging
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from p3core.cards import Model
from p3core.hashing import digest
from p3core.metrics.figures import figures
from p3core.metrics.rouge import rouge
from p3core.metrics.stance import Scores, macro_f1_figure, stance_flipped, stance_kept
from p3core.stance.model import load_stance
from tasks.corpus import held_out
from tasks.figures import store_figures
from tasks.models import current_model
from tasks.selection import Selection
from tasks.step import step
from tasks.train_stance import predicted_sides, true_sides
from warehouse.batch import arrow_schema
from warehouse.runs import Run
from warehouse.store import IN_LIST, Row, Warehouse

log = logging.getLogger(__name__)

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
def evaluate(run: Run, selection: Selection) -> None:
    warehouse, sample = run.warehouse, selection.sample
    guide, judge = current_model(warehouse, "guide"), current_model(warehouse, "judge")
    scorers = {"judge": judge, "self-graded": guide}
    if not sample:
        log.info("Summaries and flips are not evaluated: no test article is long enough and new to the models")
    summaries, flips = warehouse.rows(_SUMMARIES, sample), warehouse.rows(_FLIPS, sample)
    headlines = [{"article_id": r["article_id"], "source": "headline", "reference": r["headline"]} for r in summaries]
    summary_references = [*warehouse.rows(_SUMMARY_REFERENCES, sample), *(r for r in headlines if r["reference"])]
    scores = {
        "summarize": [*_summary_scores(summaries, scorers), *_rouge_scores(summaries, summary_references)],
        "flip": [*_flip_scores(flips, scorers), *_rouge_scores(flips, warehouse.rows(_FLIP_REFERENCES, sample))],
    }
    score_columns = arrow_schema("scores").names
    with run.batch() as batch:
        for task, found in scores.items():
            batch.add_changed("scores", [{name: row[name] for name in score_columns} for row in found])
            about = {"sample_id": digest(sample), "n_left_out": selection.n_left_out}
            store_figures(batch, task, "test", [row | about for row in figures(found)])
        store_figures(batch, "stance", "test", _stance_figures(warehouse, guide, judge))


def _summary_scores(outputs: list[Row], scorers: dict[str, Model]) -> Iterator[Row]:
    for scorer, model in scorers.items():
        found = stance_kept(load_stance(model), _column(outputs, "input"), _column(outputs, "output"))
        yield from _score_rows(outputs, found, scorer, model.model_id)


def _flip_scores(outputs: list[Row], scorers: dict[str, Model]) -> Iterator[Row]:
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


def _stance_figures(warehouse: Warehouse, guide: Model, judge: Model) -> list[Row]:
    rows, n_left_out = held_out(warehouse, "test", guide, judge)
    if not rows:
        return []
    truth = true_sides(rows)
    predictions = {(model.card.role, model.model_id): predicted_sides(model, rows) for model in (guide, judge)}
    about = {"side": "all", "metric": "macro_f1", "scorer": "rating", "n_left_out": n_left_out}
    about["sample_id"] = digest(_column(rows, "article_id"))
    majority = {("majority", None): np.full_like(truth, np.bincount(truth).argmax())}
    return [
        about | {"method": method, "model_id": model_id} | macro_f1_figure(truth, predicted)._asdict()
        for (method, model_id), predicted in [*predictions.items(), *majority.items()]
    ]


def _score_rows(outputs: list[Row], scores: Scores, scorer: str, model_id: str | None = None) -> Iterator[Row]:
    for metric, values in scores.items():
        for output, value in zip(outputs, values, strict=True):
            yield output | {"metric": metric, "scorer": scorer, "scorer_model_id": model_id, "value": value}


def _column(rows: list[Row], name: str) -> list[str]:
    return [row[name] or "" for row in rows]
