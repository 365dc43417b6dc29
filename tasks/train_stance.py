"""Train the stance models: the main one and the small one on all the articles, the guide and the judge on half each."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from p3core.cards import Card, Model
from p3core.corpus.fingerprints import half, is_among, pooled
from p3core.hashing import digest
from p3core.metrics.intervals import Figure, bootstrap
from p3core.metrics.stance import macro_f1, macro_f1_figure
from p3core.progress import progress
from p3core.records import SIDES
from p3core.stance.model import is_slow, load_stance
from p3core.stance.train import LINEAR, NETWORK, STAGES, train_bag
from p3core.stance.trials import true_sides
from tasks import models
from tasks.corpus import ARTICLES, NO_TEXT, as_examples, held_out, unseen, with_texts, within_reach
from tasks.settings import Settings
from tasks.slant_labels import file_labels, stored_labels
from tasks.step import step
from tasks.train_slant import Material, encoder_plan, small_plan
from tasks.training import Plan, train
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

RECIPES = {"guide": LINEAR, "judge": NETWORK}  # without a base, these two learn from outlets' ratings
MIN_PER_SIDE = 10
MAX_ARTICLES = 40_000  # which bounds the memory that training takes
MIN_NEW_SHARE = 0.25  # of the articles, that a starter must not have seen for `run` to train its rival


@step
def train_stance(
    run: Run,
    settings: Settings,
    roles: Sequence[str] = (),
    base: str | None = None,
    minutes: float | None = None,
    labels: str | None = None,
) -> None:
    """`labels` is a file of labelled texts. An encoder trains for at most `minutes` in this call.

    Without `roles`, it trains each model that has something to learn from.
    """
    warehouse = run.warehouse
    articles, own = training_articles(warehouse), [*(file_labels(labels) if labels else ()), *stored_labels(warehouse)]
    if not roles and not base and not own:
        log.info("Keeping the stance model: it learns from slant labels. Add --labels FILE or --learn-from prompted")
    # Ratings would favour a bag of words, which reads house style, over an encoder that a user has put in its place.
    bags = [role for role in RECIPES if not is_slow(models.current_model(warehouse, role))]

    def plan(role: str, incumbent: Model | None) -> Plan | None:
        if role in RECIPES and not base:
            return bag_plan(warehouse, role, articles[role])
        other = models.current_model(warehouse, models.OTHER_HALF[role]) if role in RECIPES else None
        rows = unseen(articles[role], other) if other else articles["stance"]
        material = Material(role, with_texts(warehouse, rows), own, other)
        if role == "small":
            return small_plan(warehouse, material, settings.limit)
        return encoder_plan(warehouse, material, base, minutes)

    for role in roles or (["stance"] if base else ["stance", "small", *bags] if own else bags):
        train(run, role, partial(plan, role))


@step
def train_missing(run: Run) -> None:
    """The guide and the judge, where a starter is in use and the warehouse has much that is new to it."""
    warehouse = run.warehouse
    articles = training_articles(warehouse)

    def plan(role: str, incumbent: Model | None) -> Plan | None:
        assert incumbent
        rows = articles[role]
        is_new = len(unseen(rows, incumbent)) >= MIN_NEW_SHARE * len(rows)
        return bag_plan(warehouse, role, rows) if is_new and models.is_missing(warehouse, role, len(rows)) else None

    for role in RECIPES:
        train(run, role, partial(plan, role))


def training_articles(warehouse: Warehouse) -> dict[str, list[Row]]:
    """Each role's. One with a near-duplicate in the other half trains neither the guide nor the judge."""
    rows = warehouse.rows(
        f"""SELECT article_id, outlet, url, side, text_hash, fingerprints FROM {ARTICLES}
            WHERE split = 'train' AND side IS NOT NULL AND may_train AND text_hash <> '{NO_TEXT}'
            ORDER BY article_id LIMIT {MAX_ARTICLES}"""
    )
    halves = [[row for row in rows if half(row["fingerprints"]) == number] for number in range(2)]
    keys = [[row["fingerprints"] for row in rows] for rows in halves]
    guide, judge = (list(compress(halves[n], ~is_among(keys[n], pooled(keys[1 - n])))) for n in range(2))
    return {"stance": rows, "guide": guide, "judge": judge}


def bag_plan(warehouse: Warehouse, role: str, rows: list[Row]) -> Plan | None:
    """A guide or a judge on a bag of words, calibrated on the validation split."""
    rows = unseen(rows, models.current_model(warehouse, models.OTHER_HALF[role]))
    sides = Counter(row["side"] for row in rows)
    if min(sides[side] for side in SIDES) < MIN_PER_SIDE:
        log.info("Keeping the %s in use: training needs at least %d articles a side", role, MIN_PER_SIDE)
        return None
    recipe, fingerprints = RECIPES[role], pooled([row["fingerprints"] for row in rows])

    def fit(folder: Path, state: Path) -> float:
        validation = [row for row in held_out(warehouse, "validation")[0] if row["may_train"]]
        held = list(compress(validation, ~is_among([row["fingerprints"] for row in validation], fingerprints)))
        with progress(f"Training the {role}", STAGES) as advance:
            train_bag(as_examples(with_texts(warehouse, rows)), as_examples(held), advance, recipe).save(folder)
        return 1

    data = [(row["text_hash"], row["side"]) for row in rows]
    card = Card(f"{role}-{digest(recipe._asdict(), data)}", role, len(rows), recipe._asdict())
    return Plan(card, fingerprints, fit, partial(_gain, warehouse), "macro-F1")


def _gain(warehouse: Warehouse, model: Model, incumbent: Model | None) -> Figure | None:
    """Over the incumbent, on validation articles that are new to both. The model's own figure goes on its card."""
    assert incumbent
    held = as_examples(within_reach(held_out(warehouse, "validation", model, incumbent)[0], model, incumbent))
    if len(held) < models.MIN_HELD_OUT:
        return None
    truth, texts = true_sides(held), [example.text for example in held]
    new, old = (np.argmax(load_stance(each).probabilities(texts), axis=1) for each in (model, incumbent))
    model.card.figures["validation_macro_f1"] = macro_f1_figure(truth, new)._asdict()
    return bootstrap(
        lambda picks: macro_f1(truth[picks], new[picks]) - macro_f1(truth[picks], old[picks]), len(held), (-1.0, 1.0)
    )
