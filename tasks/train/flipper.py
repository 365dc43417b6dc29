"""Fine-tune the flipper on the package's triples and the warehouse's training pairs."""

from pathlib import Path

from p3core.corpus.fingerprints import pooled
from p3core.flip.lexicon import Lexicon
from p3core.flip.teaching import examples_from_pair, written_examples
from p3core.flip.train import RECIPE, losses, train_adapter
from p3core.flip.triple import triples
from p3core.inference.entailment import Entailment
from p3core.metrics.intervals import Figure
from p3core.text.hashing import digest
from p3core.training.cards import Card, Model
from tasks.common.settings import Settings
from tasks.common.workers import on_gpu
from tasks.corpus.articles import unseen, with_texts
from tasks.train.lifecycle import Plan, gain_in_likelihood, train
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

MAX_HELD_OUT = 200
LEXICON_ARTICLES = 8000


def train_flipper(run: Run, settings: Settings, minutes: float | None = None, base: str | None = None) -> None:
    def plan(incumbent: Model | None) -> Plan:
        assert incumbent
        lexicon = Lexicon.load(incumbent.folder)
        return flipper_plan(run.warehouse, settings, lexicon, minutes, base)

    train(run, "flipper", plan)


def flipper_plan(
    warehouse: Warehouse, settings: Settings, lexicon: Lexicon, minutes: float | None = None, base: str | None = None
) -> Plan:
    entailment, base = Entailment(settings.entailment_model), base or settings.flipper_base
    rows = examples(warehouse, "train", lexicon, entailment)
    taught, described = [row["example"] for row in rows], {"base": base, **RECIPE._asdict()}

    def fit(folder: Path, state: Path) -> float:
        lexicon.save(folder)
        return on_gpu(train_adapter, base, taught, folder, state, minutes)

    def gain(model: Model, incumbent: Model | None) -> Figure | None:
        new = unseen(examples(warehouse, "validation", lexicon, entailment), *filter(None, (model, incumbent)))
        held = [row["example"] for row in new]
        return gain_in_likelihood(lambda each: losses(each.card.settings["base"], each.folder, held), model, incumbent)

    card = Card(f"flipper-{digest(described, taught)}", "flipper", len(rows), described)
    return Plan(card, pooled([row["fingerprints"] for row in rows]), fit, gain, "log-likelihood")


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
