"""Train the stance models: the main one and the small one on all the articles, the guide and the judge on half each."""

import logging
from collections.abc import Sequence
from functools import partial
from itertools import compress

from p3core.corpus.fingerprints import half, is_among, pooled
from p3core.stance.model import is_slow
from p3core.training.cards import Model
from tasks.common import models
from tasks.common.settings import Settings
from tasks.corpus.articles import HAS_TEXT, TRAINABLE, unseen, with_texts
from tasks.train.lifecycle import Plan, train
from tasks.train.slant import HALVES, Material, bag_plan, encoder_plan
from tasks.train.slant_labels import file_labels, stored_labels
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

MAX_ARTICLES = 40_000  # which bounds the memory that training takes


def train_stance(
    run: Run,
    settings: Settings,
    roles: Sequence[str] = (),
    base: str | None = None,
    minutes: float | None = None,
    labels: str | None = None,
) -> None:
    """`labels` is a file of labelled texts. An encoder trains for at most `minutes` in this call.

    Without `roles`, labels train every model.
    """
    warehouse = run.warehouse
    own = [*(file_labels(labels) if labels else ()), *stored_labels(warehouse)]
    if not roles and not base and not own:
        log.info("Keeping the stance models: they learn from slant labels. Add --labels FILE or --learn-from prompted")
        return
    articles = training_articles(warehouse)
    texts = {row["article_id"]: row for row in with_texts(warehouse, articles["stance"])}

    def plan(role: str, incumbent: Model | None) -> Plan | None:
        other = models.current_model(warehouse, models.OTHER_HALF[role]) if role in HALVES else None
        rows = unseen(articles[role], other) if other else articles["stance"]
        material = Material(role, [texts[row["article_id"]] for row in rows], own, other)
        if base or role == "stance":
            return encoder_plan(warehouse, material, base, minutes)
        return bag_plan(warehouse, material, settings.limit)

    bags = [role for role in ("small", *HALVES) if not is_slow(models.current_model(warehouse, role))]
    for role in roles or ["stance", *([] if base else bags)]:
        train(run, role, partial(plan, role))


def training_articles(warehouse: Warehouse) -> dict[str, list[Row]]:
    """The articles of each role. An article with a near-duplicate in the other half trains neither guide nor judge."""
    rows = warehouse.rows(
        f"""SELECT article_id, outlet, url, side, text_hash, fingerprints FROM {TRAINABLE}
            WHERE split = 'train' AND side IS NOT NULL AND {HAS_TEXT}
            ORDER BY article_id LIMIT {MAX_ARTICLES}"""
    )
    halves = [[row for row in rows if half(row["fingerprints"]) == number] for number in range(2)]
    keys = [[row["fingerprints"] for row in rows] for rows in halves]
    guide, judge = (list(compress(halves[n], ~is_among(keys[n], pooled(keys[1 - n])))) for n in range(2))
    return {"stance": rows, "guide": guide, "judge": judge}
