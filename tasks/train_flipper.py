"""Fine-tune the flipper on the package's triples and the warehouse's training pairs."""

import logging
from pathlib import Path

import numpy as np

from p3core.cards import Card, Model, save_fingerprints
from p3core.corpus.fingerprints import pooled
from p3core.entailment import Entailment
from p3core.flip.lexicon import Lexicon
from p3core.flip.teaching import examples_from_pair, written_examples
from p3core.flip.train import RECIPE, losses, train_adapter
from p3core.flip.triple import triples
from p3core.hashing import digest
from p3core.metrics.intervals import mean
from tasks import models
from tasks.corpus import unseen, with_texts
from tasks.settings import Settings
from tasks.step import step
from tasks.workers import on_gpu
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

MAX_HELD_OUT = 200
LEXICON_ARTICLES = 8000


@step
def train_flipper(run: Run, settings: Settings, minutes: float | None = None, base: str | None = None) -> None:
    warehouse = run.warehouse
    with warehouse.lock("train"):
        models.register_starters(run)
        incumbent = models.current_model(warehouse, "flipper")
        lexicon, entailment = Lexicon.load(incumbent.folder), Entailment(settings.entailment_model)
        rows = examples(warehouse, "train", lexicon, entailment)
        card = flipper_card(base or settings.flipper_base, rows)
        if models.is_stored(warehouse, card.model_id):
            log.info("%s is already trained on these pairs", card.model_id)
        else:
            with models.checkpoint(warehouse, card) as state:
                model = fit_flipper(card, rows, lexicon, run.scratch(), state, minutes)
                held = unseen(examples(warehouse, "validation", lexicon, entailment), model, incumbent)
                new, old = held_out_losses(model, held), held_out_losses(incumbent, held)
                card.figures["validation_loss"] = loss_figure(new)
                gain = mean(np.subtract(old, new).tolist(), (-max(new), max(old)))
                models.store(run, model.folder, card, gain, "log-likelihood")


def learn_lexicon(warehouse: Warehouse) -> Lexicon:
    sql = "SELECT article_id FROM articles WHERE split = 'train' AND may_train AND NOT is_excerpt ORDER BY 1 LIMIT ?"
    texts = (row["text"] for row in with_texts(warehouse, warehouse.rows(sql, LEXICON_ARTICLES)))
    return Lexicon.learn(texts, (headline for triple in triples() for headline in triple.headlines.values()))


def examples(warehouse: Warehouse, split: str, lexicon: Lexicon, entailment: Entailment) -> list[Row]:
    """Those to train on, or for another split those to compare models on."""
    is_held_out = split != "train"
    written = written_examples(lexicon, held_out=is_held_out)[: MAX_HELD_OUT if is_held_out else None]
    real = _pair_examples(warehouse, split, lexicon, entailment, MAX_HELD_OUT if is_held_out else RECIPE.max_examples)
    return [*({"example": example, "fingerprints": []} for example in written), *real]


def _pair_examples(warehouse: Warehouse, split: str, lexicon: Lexicon, entailment: Entailment, limit: int) -> list[Row]:
    """Examples from the most similar pairs of a split, each with the fingerprints of both its articles."""
    pairs = warehouse.rows(
        """SELECT DISTINCT left_headline, right_headline, similarity, l.fingerprints || r.fingerprints AS fingerprints
           FROM headline_pairs JOIN stored_articles l ON l.article_id = left_article_id
                               JOIN stored_articles r ON r.article_id = right_article_id
           WHERE split = ? AND similarity BETWEEN ? AND ? AND l.may_train AND r.may_train
           ORDER BY similarity DESC, left_headline, right_headline, fingerprints LIMIT ?""",
        split,
        RECIPE.min_similarity,
        RECIPE.max_similarity,
        10 * limit,
    )
    return [
        {"example": example, "fingerprints": pair["fingerprints"]}
        for pair in pairs
        for example in examples_from_pair(pair["left_headline"], pair["right_headline"], lexicon, entailment)
    ][:limit]


def flipper_card(base: str, rows: list[Row]) -> Card:
    settings = {"base": base, **RECIPE._asdict()}
    return Card(f"flipper-{digest(settings, [row['example'] for row in rows])}", "flipper", len(rows), settings)


def fit_flipper(
    card: Card, rows: list[Row], lexicon: Lexicon, folder: Path, state: Path, minutes: float | None
) -> Model:
    done = on_gpu(train_adapter, card.settings["base"], [row["example"] for row in rows], folder, state, minutes)
    models.mark_unfinished(card, done)
    lexicon.save(folder)
    save_fingerprints(folder, pooled([row["fingerprints"] for row in rows]))
    return Model(folder, card)


def loss_figure(held_out: list[float]) -> Row:
    return mean(held_out, (0.0, max(held_out)))._asdict()


def held_out_losses(model: Model, rows: list[Row]) -> list[float]:
    return losses(model.card.settings["base"], model.folder, [row["example"] for row in rows])
