"""Train the stance models: one on all the training articles, and the guide and the judge on a half each."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from p3core.cards import Card, Model, save_fingerprints
from p3core.corpus.fingerprints import half, is_among, pooled
from p3core.corpus.publishers import publisher
from p3core.hashing import digest
from p3core.metrics.intervals import Figure, bootstrap
from p3core.metrics.stance import macro_f1, macro_f1_figure
from p3core.progress import progress
from p3core.records import SIDES
from p3core.stance import finetune
from p3core.stance.examples import Example
from p3core.stance.model import load_stance
from p3core.stance.train import LINEAR, MIXTURE, NETWORK, STAGES, train_bag
from p3core.stance.trials import true_sides
from tasks import models
from tasks.corpus import ARTICLES, NO_TEXT, held_out, unseen, with_texts
from tasks.step import step
from tasks.workers import on_gpu
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

RECIPES = {"stance": MIXTURE, "guide": LINEAR, "judge": NETWORK}
MIN_PER_SIDE = 10
MAX_ARTICLES = 40_000  # which bounds the memory that training takes
MIN_NEW_SHARE = 0.25  # of the articles, that a starter must not have seen for `run` to train its rival
MAX_READ_SLOWLY = 500  # held-out articles, for a transformer


@step
def train_stance(
    run: Run,
    only_missing: bool,
    roles: Sequence[str] = tuple(RECIPES),
    base: str | None = None,
    minutes: float | None = None,
) -> None:
    """With `base`, that checkpoint is fine-tuned, for at most `minutes` in this call."""
    warehouse = run.warehouse
    with warehouse.lock("train"):
        models.register_starters(run)
        articles = training_articles(warehouse)
        for role in roles:
            rows, incumbent = articles[role], models.current_model(warehouse, role)
            is_known = len(unseen(rows, incumbent)) < MIN_NEW_SHARE * len(rows)
            if only_missing and (is_known or not models.is_missing(warehouse, role, len(rows))):
                continue
            if role in models.OTHER_HALF:
                rows = unseen(rows, models.current_model(warehouse, models.OTHER_HALF[role]))
            card = stance_card(role, rows, base)
            if not is_enough(rows):
                log.info("%s stays in use: training takes %d articles a side", incumbent.model_id, MIN_PER_SIDE)
            elif models.is_stored(warehouse, card.model_id):
                log.info("%s is already trained on these articles", card.model_id)
            else:
                with models.checkpoint(warehouse, card) as state:
                    model = fit_stance(warehouse, card, rows, run.scratch(), state, minutes)
                    models.store(run, model.folder, card, _gain(warehouse, model, incumbent), "macro-F1")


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


def is_enough(rows: list[Row]) -> bool:
    sides = Counter(row["side"] for row in rows)
    return min(sides[side] for side in SIDES) >= MIN_PER_SIDE


def within_reach(rows: list[Row], *readers: Model) -> list[Row]:
    """The held-out rows that these models can read in good time."""
    is_slow = any(model.card.settings["kind"] in ("transformer", "pretrained") for model in readers)
    return rows[:MAX_READ_SLOWLY] if is_slow else rows


def as_examples(rows: list[Row]) -> list[Example]:
    return [
        Example(row["headline"], row["text"], row["outlet"], row["side"], publisher(row["outlet"], row["url"]))
        for row in rows
    ]


def stance_card(role: str, rows: list[Row], base: str | None = None) -> Card:
    settings = {"kind": "transformer", "base": base, **finetune.RECIPE._asdict()} if base else RECIPES[role]._asdict()
    data = [(row["text_hash"], row["side"]) for row in rows]
    return Card(f"{role}-{digest(settings, data)}", role, len(rows), settings)


def fit_stance(
    warehouse: Warehouse, card: Card, rows: list[Row], folder: Path, state: Path, minutes: float | None = None
) -> Model:
    """Train into `folder`, calibrated on the validation split."""
    save_fingerprints(folder, pooled([row["fingerprints"] for row in rows]))
    model, examples = Model(folder, card), as_examples(with_texts(warehouse, rows))
    held = as_examples([row for row in held_out(warehouse, "validation", model)[0] if row["may_train"]])
    if base := card.settings.get("base"):
        models.mark_unfinished(card, on_gpu(finetune.finetune, base, examples, held, folder, state, minutes))
    else:
        with progress(f"Training {card.model_id}", STAGES) as advance:
            train_bag(examples, held, advance, RECIPES[card.role]).save(folder)
    return model


def _gain(warehouse: Warehouse, model: Model, incumbent: Model) -> Figure | None:
    """Over the incumbent, on validation articles that are new to both. The model's own figure goes on its card."""
    held = as_examples(within_reach(held_out(warehouse, "validation", model, incumbent)[0], model, incumbent))
    if len(held) < models.MIN_HELD_OUT:
        return None
    truth, texts = true_sides(held), [example.text for example in held]
    new, old = (np.argmax(load_stance(each).probabilities(texts), axis=1) for each in (model, incumbent))
    model.card.figures["validation_macro_f1"] = macro_f1_figure(truth, new)._asdict()
    return bootstrap(
        lambda picks: macro_f1(truth[picks], new[picks]) - macro_f1(truth[picks], old[picks]), len(held), (-1.0, 1.0)
    )
