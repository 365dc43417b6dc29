"""Teach the flipper on the package's framings and the warehouse's training pairs, and then its checker."""

import random
from pathlib import Path

from p3core.cards import STARTERS, Card, Model
from p3core.corpus.fingerprints import pooled
from p3core.entailment import Entailment
from p3core.flip import lessons, train
from p3core.flip.checker import Checker
from p3core.flip.lessons import Example
from p3core.flip.lexicon import Lexicon
from p3core.flip.method import usable
from p3core.hashing import digest
from p3core.metrics.intervals import Figure
from tasks import training
from tasks.corpus import ARTICLES, unseen, with_texts
from tasks.settings import Settings
from tasks.step import step
from tasks.workers import on_gpu
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

MAX_HELD_OUT = 100  # real pairs
LEXICON_ARTICLES = 8000


@step
def train_flipper(run: Run, settings: Settings, minutes: float | None = None, base: str | None = None) -> None:
    """On the starter's base, it teaches the starter further. On another, it teaches a new adapter."""
    starter, base = Model.at(STARTERS / "flipper"), base or settings.flipper_base
    start = starter if base == starter.card.settings["base"] else None
    lexicon = Lexicon.load(starter.folder)
    training.train(run, "flipper", lambda _: flipper_plan(run.warehouse, settings, lexicon, base, start, minutes))


def flipper_plan(
    warehouse: Warehouse, settings: Settings, lexicon: Lexicon, base: str, start: Model | None, minutes: float | None
) -> training.Plan:
    recipe, entailment = train.FURTHER if start else train.AFRESH, Entailment(settings.entailment_model)
    sql = f"SELECT headline, fingerprints FROM {ARTICLES} WHERE split = 'train' AND may_train AND headline NOT NULL"
    articles = {row["headline"]: row["fingerprints"] for row in warehouse.rows(f"{sql} ORDER BY article_id")}
    labelled, framed = list(lessons.labelled_candidates(articles)), list(lessons.framed_examples(articles))
    good = [Example(*each[:2], flip) for each in labelled for flip, verdict in each.answers.items() if verdict.good]
    pairs = _pair_examples(warehouse, "train", lexicon, entailment, recipe.pairs)
    taught = [
        *random.Random(0).sample(framed, min(recipe.framed, len(framed))),
        *random.Random(0).sample(good, min(recipe.good, len(good))),
        *(row["example"] for row in pairs),
    ]
    used = [articles.get(each.headline, []) for each in (*taught, *labelled)] + [row["fingerprints"] for row in pairs]

    def fit(folder: Path, state: Path) -> float:
        lexicon.save(folder)
        share = on_gpu(train.teach, base, start and start.folder, taught, recipe, folder, state, minutes)
        # Reading the labelled candidates is slow, so a stage that will be continued borrows its starter's checker.
        checker = Checker.load(start.folder) if start and share < 1 else train.teach_checker(base, folder, labelled)
        checker.save(folder)
        return share

    def gain(model: Model, incumbent: Model | None) -> Figure | None:
        assert incumbent
        rows = unseen(_pair_examples(warehouse, "validation", lexicon, entailment, MAX_HELD_OUT), model, incumbent)
        held = [*lessons.held_out_examples(), *(row["example"] for row in rows)]
        return training.gain_in_likelihood(lambda each: train.losses(each, held), model, usable(incumbent))

    described = {"kind": "writer", "base": base, "start": start and start.model_id, **recipe._asdict()}
    card = Card(f"flipper-{digest(described, taught)}", "flipper", len(taught), described)
    return training.Plan(
        card, pooled([*used, start.fingerprints().tolist() if start else []]), fit, gain, "log-likelihood"
    )


def learn_lexicon(warehouse: Warehouse) -> Lexicon:
    sql = "SELECT article_id FROM articles WHERE split = 'train' AND may_train AND NOT is_excerpt ORDER BY 1 LIMIT ?"
    texts = (row["text"] for row in with_texts(warehouse, warehouse.rows(sql, LEXICON_ARTICLES)))
    return Lexicon.learn(texts, (example.flip for example in lessons.framed_examples([])))


def _pair_examples(warehouse: Warehouse, split: str, lexicon: Lexicon, entailment: Entailment, limit: int) -> list[Row]:
    """Examples from the most similar pairs of a split, each with the fingerprints of both its articles."""
    pairs = warehouse.rows(
        """SELECT DISTINCT left_headline, right_headline, similarity, l.fingerprints || r.fingerprints AS fingerprints
           FROM headline_pairs JOIN stored_articles l ON l.article_id = left_article_id
                               JOIN stored_articles r ON r.article_id = right_article_id
           WHERE split = ? AND similarity BETWEEN ? AND ? AND l.may_train AND r.may_train
           ORDER BY similarity DESC, left_headline, right_headline, fingerprints LIMIT ?""",
        split,
        train.MIN_SIMILARITY,
        train.MAX_SIMILARITY,
        10 * limit,
    )
    return [
        {"example": example, "fingerprints": pair["fingerprints"]}
        for pair in pairs
        for example in lessons.examples_from_pair(pair["left_headline"], pair["right_headline"], lexicon, entailment)
    ][:limit]
