"""Train one of the flip paper's models on the warehouse's left and right articles."""

import random
from functools import partial
from itertools import islice

import numpy as np

from p3core.corpus.prose import sentences
from p3core.errors import InputError
from p3core.flip.baselines.network import STYLES, Corpus
from p3core.flip.baselines.recipes import BASELINES, PRESETS, BaselineRecipe
from p3core.flip.baselines.train import load_baseline, train_baseline
from p3core.flip.baselines.vocabulary import MAX_WORDS, Words, split_words
from p3core.metrics.intervals import Figure, mean
from p3core.metrics.rouge import rouge
from p3core.text.hashing import digest
from p3core.training.cards import Card, Model
from tasks.common import models
from tasks.common.workers import on_gpu
from tasks.corpus.articles import STORED_TRAINABLE, TRAINABLE, with_texts
from tasks.train.lifecycle import Plan, train, trained_on
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

MIN_PAIRS, MAX_HELD_OUT = 10, 100
SENTENCES_AN_ARTICLE = 10
_HEADLINES = f"""SELECT article_id, headline, fingerprints FROM {TRAINABLE}
                 WHERE split = 'train' AND side = ? AND headline IS NOT NULL ORDER BY is_excerpt, 1 LIMIT ?"""
_PAIRS = f"""SELECT left_headline, right_headline, l.fingerprints || r.fingerprints AS fingerprints
            FROM headline_pairs JOIN {STORED_TRAINABLE} l ON l.article_id = left_article_id
                                JOIN {STORED_TRAINABLE} r ON r.article_id = right_article_id
            WHERE split = ? ORDER BY md5(left_article_id || right_article_id) LIMIT ?"""


def train_flip_baseline(run: Run, role: str, preset: str, minutes: float | None = None) -> None:
    warehouse, recipe = run.warehouse, PRESETS[preset]

    def plan(incumbent: Model | None) -> Plan:
        corpus, rows = _corpus(warehouse, recipe, with_sentences=BASELINES[role][2])
        if len(corpus.pairs) < MIN_PAIRS:
            raise InputError(f"training {role} takes {MIN_PAIRS} pairs in the training split, not {len(corpus.pairs)}")
        return Plan(
            Card(f"{role}-{digest(recipe, corpus)}", role, len(rows), recipe._asdict()),
            trained_on(rows),
            lambda folder, state: on_gpu(train_baseline, role, corpus, recipe, folder, state, minutes),
            partial(_gain, warehouse),
            "ROUGE-1",
        )

    train(run, role, plan)


def _corpus(warehouse: Warehouse, recipe: BaselineRecipe, with_sentences: bool) -> tuple[Corpus, list[Row]]:
    articles = {side: warehouse.rows(_HEADLINES, side, recipe.max_texts) for side in STYLES}
    pairs = warehouse.rows(_PAIRS, "train", recipe.max_texts)
    wanted = recipe.max_texts // SENTENCES_AN_ARTICLE if with_sentences else 0
    corpus = Corpus(
        {side: [split_words(row["headline"]) for row in rows] for side, rows in articles.items()},
        {side: _sentences(with_texts(warehouse, rows[:wanted])) for side, rows in articles.items()},
        [(split_words(row["left_headline"]), split_words(row["right_headline"])) for row in pairs],
    )
    return corpus, [*articles["left"], *articles["right"], *pairs]


def _sentences(rows: list[Row]) -> list[Words]:
    """Some of each article's, of those that are short enough to be read whole."""
    chance, found = random.Random(0), list[Words]()
    for row in rows:
        short = [words for words in map(split_words, sentences(row["text"] or "")) if 0 < len(words) < MAX_WORDS]
        found += islice(chance.sample(short, len(short)), SENTENCES_AN_ARTICLE)
    return found


def _gain(warehouse: Warehouse, model: Model, incumbent: Model | None) -> Figure | None:
    """Losses do not compare across vocabularies, so this is ROUGE against the real pair, as in the paper."""
    pairs = warehouse.rows(_PAIRS, "validation", MAX_HELD_OUT)
    if not incumbent or len(pairs) < models.MIN_HELD_OUT:
        return None
    references, scores = [row["right_headline"] for row in pairs], []
    for network in map(load_baseline, (model, incumbent)):
        flips = [network.flip(split_words(row["left_headline"]), "right") for row in pairs]
        scores.append(rouge(references, flips)["rouge1"])
    return mean(np.subtract(scores[0], scores[1]).tolist(), (-100.0, 100.0))
