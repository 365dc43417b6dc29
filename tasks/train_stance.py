"""Train the guide and the judge, each on its own half of the training articles."""

import logging
from collections import Counter
from itertools import compress
from pathlib import Path

import numpy as np

from p3core.cards import Card, Model, save_fingerprints
from p3core.corpus.fingerprints import half, is_among, pooled
from p3core.corpus.outlets import Outlets
from p3core.hashing import digest
from p3core.metrics.intervals import Figure, bootstrap
from p3core.metrics.stance import macro_f1, macro_f1_figure
from p3core.progress import progress
from p3core.records import SIDES
from p3core.stance.model import load_stance
from p3core.stance.train import RECIPE, STAGES, Example, train_linear
from tasks import models
from tasks.corpus import ARTICLES, NO_TEXT, held_out, unseen, with_texts
from tasks.step import step
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

HALVES = ("guide", "judge")
MIN_PER_SIDE = 10
MAX_ARTICLES = 30_000  # a model, which bounds the memory that training takes


@step
def train_stance(run: Run, only_missing: bool) -> None:
    warehouse = run.warehouse
    with warehouse.lock("train"):
        models.register_starters(run)
        for (role, rows), other in zip(training_halves(warehouse).items(), reversed(HALVES), strict=True):
            if only_missing and not models.is_missing(warehouse, role, len(rows)):
                continue
            rows = unseen(rows, models.current_model(warehouse, other))
            incumbent, sides = models.current_model(warehouse, role), Counter(row["side"] for row in rows)
            card = stance_card(role, rows)
            if min(sides[side] for side in SIDES) < MIN_PER_SIDE:
                log.info("The %s stays %s: training takes %d articles a side", role, incumbent.model_id, MIN_PER_SIDE)
            elif models.is_stored(warehouse, card.model_id):
                log.info("%s is already trained on these articles", card.model_id)
            else:
                model = fit_stance(warehouse, card, rows, run.scratch())
                held, _ = held_out(warehouse, "validation", model, incumbent)
                gain = _gain(held, model, incumbent) if len(held) >= models.MIN_HELD_OUT else None
                models.store(run, model.folder, card, gain, "macro-F1")


def training_halves(warehouse: Warehouse) -> dict[str, list[Row]]:
    """Each role's articles. One with a near-duplicate in the other half trains neither."""
    rows = warehouse.rows(
        f"""SELECT article_id, outlet, side, text_hash, fingerprints FROM {ARTICLES}
            WHERE split = 'train' AND side IS NOT NULL AND may_train AND text_hash <> '{NO_TEXT}'
            ORDER BY article_id LIMIT {2 * MAX_ARTICLES}"""
    )
    halves = [[row for row in rows if half(row["fingerprints"]) == number] for number in range(2)]
    keys = [[row["fingerprints"] for row in rows] for rows in halves]
    shared = [is_among(keys[number], pooled(keys[1 - number])) for number in range(2)]
    return {role: list(compress(halves[number], ~shared[number])) for number, role in enumerate(HALVES)}


def stance_card(role: str, rows: list[Row]) -> Card:
    settings = {"kind": "linear", **RECIPE._asdict()}
    data = [(row["text_hash"], row["side"]) for row in rows]
    return Card(f"{role}-{digest(settings, data)}", role, len(rows), settings)


def fit_stance(warehouse: Warehouse, card: Card, rows: list[Row], folder: Path) -> Model:
    """Train into `folder`, and put the validation figure on the card."""
    examples = [Example(r["headline"], r["text"], r["outlet"], r["side"]) for r in with_texts(warehouse, rows)]
    names = [name.partition(" (")[0] for outlet in Outlets() for name in (outlet.name, *outlet.aliases)]
    with progress(f"Training the {card.role}", STAGES) as advance:
        train_linear(examples, names, advance).save(folder)
    save_fingerprints(folder, pooled([row["fingerprints"] for row in rows]))
    model = Model(folder, card)
    if held := held_out(warehouse, "validation", model)[0]:
        card.figures["validation_macro_f1"] = macro_f1_figure(true_sides(held), predicted_sides(model, held))._asdict()
    return model


def true_sides(rows: list[Row]) -> np.ndarray:
    return np.array([SIDES.index(row["side"]) for row in rows])


def predicted_sides(model: Model, rows: list[Row]) -> np.ndarray:
    return load_stance(model).probabilities([row["text"] for row in rows]).argmax(axis=1)


def _gain(held: list[Row], model: Model, incumbent: Model) -> Figure:
    truth, new, old = true_sides(held), predicted_sides(model, held), predicted_sides(incumbent, held)
    return bootstrap(
        lambda picks: macro_f1(truth[picks], new[picks]) - macro_f1(truth[picks], old[picks]), len(held), (-1.0, 1.0)
    )
