"""Score every article's stance with the current stance model."""

import time
from itertools import chain

from p3core.corpus.fingerprints import Fingerprints, is_among
from p3core.progress import progress
from p3core.stance.model import StanceModel, load_stance, stance_rows
from tasks.corpus import NO_TEXT
from tasks.models import current_model
from tasks.step import step
from warehouse.runs import Run
from warehouse.store import Row

SECONDS_BETWEEN_COMMITS = 30
_UNSCORED = f"""FROM stored_articles a
    ANTI JOIN (FROM stored_stances WHERE model_id = ?) s ON s.article_id = a.article_id AND s.input_hash = a.text_hash
    WHERE may_input AND text_hash <> '{NO_TEXT}'"""


@step
def score_stances(run: Run) -> None:
    current = current_model(run.warehouse, "stance")
    total, since = run.warehouse.rows(f"SELECT count(*), min(run_id) {_UNSCORED}", current.model_id)[0].values()
    if not total:
        return
    model, trained_on = load_stance(current), current.fingerprints()
    sql = f"SELECT article_id, text, text_hash, fingerprints {_UNSCORED} AND run_id >= ?"  # which skips older texts
    chunks = run.warehouse.chunks(sql, current.model_id, since)
    with progress("Scoring stances", total) as advance:
        for first in chunks:
            commit_at = time.monotonic() + SECONDS_BETWEEN_COMMITS
            with run.batch() as batch:
                for chunk in chain([first], chunks):
                    batch.add(
                        "stances", [row | {"model_id": current.model_id} for row in _score(model, trained_on, chunk)]
                    )
                    advance(len(chunk))
                    if time.monotonic() >= commit_at:
                        break
            if run.is_out_of_time:
                break


def _score(model: StanceModel, trained_on: Fingerprints, articles: list[Row]) -> list[Row]:
    rows = stance_rows(model, [article["text"] for article in articles])
    is_seen = is_among([article["fingerprints"] for article in articles], trained_on).tolist()
    return [
        row | {"article_id": article["article_id"], "input_hash": article["text_hash"], "is_trained_on": seen}
        for row, article, seen in zip(rows, articles, is_seen, strict=True)
    ]
