"""Teach the flipper's writer: the package's lessons, the flips that `prompted` wrote, and real pairs of headlines."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from p3core.corpus.fingerprints import pooled
from p3core.flip.checker import Checker
from p3core.flip.lessons import Flip, Lesson, written_lessons
from p3core.flip.lexicon import Lexicon
from p3core.flip.pairs import lessons_of_pair
from p3core.flip.phrasing import Phrasing
from p3core.flip.teach_writer import SCHEDULE, losses, teach_writer
from p3core.inference.entailment import Entailment
from p3core.metrics.intervals import Figure
from p3core.text.hashing import digest
from p3core.training.cards import STARTERS, Card, Model
from tasks.common.settings import Settings
from tasks.common.workers import on_gpu
from tasks.corpus.articles import TRAINABLE
from tasks.train.lifecycle import Plan, gain_in_likelihood, train
from warehouse.runs import Run
from warehouse.store import Row, Warehouse
from warehouse.views import IS_BY_ENDPOINT

MAX_PAIRS = 5000  # that are tried, the most similar first
SIMILARITY = (0.25, 0.6)  # of a pair. Above it, two outlets ran one wire headline, which would teach copying


class Taught(NamedTuple):
    lesson: Lesson
    fingerprints: list[int]


def train_flipper(run: Run, settings: Settings, minutes: float | None = None, base: str | None = None) -> None:
    def plan(incumbent: Model | None) -> Plan:
        assert incumbent
        chosen = base or settings.flipper_base
        known = (incumbent, Model.at(STARTERS / "flipper"))
        start = next((each for each in known if each.card.settings["base"] == chosen), None)
        return flipper_plan(run.warehouse, settings, incumbent, chosen, start, minutes)

    train(run, "flipper", plan)


def flipper_plan(
    warehouse: Warehouse,
    settings: Settings,
    current: Model,
    base: str,
    start: Model | None,
    minutes: float | None = None,
) -> Plan:
    """The writer goes on from `start`, or is new. It keeps the checker of the `current` flipper."""
    lexicon = Lexicon.load(current.folder)
    taught = [
        *packaged_lessons(warehouse),
        *_prompted_lessons(warehouse),
        *_pair_lessons(warehouse, lexicon, Entailment(settings.entailment_model)),
    ]
    lessons = [each.lesson for each in taught]

    def fit(folder: Path, state: Path) -> float:
        for part in (lexicon, Phrasing.load(current.folder), Checker.load(current.folder)):
            part.save(folder)
        return on_gpu(teach_writer, base, start and start.folder, lessons, folder, state, minutes)

    def gain(model: Model, incumbent: Model | None) -> Figure | None:
        held = written_lessons([], is_held_out=True)
        return gain_in_likelihood(
            lambda each: on_gpu(losses, each.card.settings["base"], each.folder, held), model, incumbent
        )

    # The model that the line of training began with, not `start`: an unfinished model that was promoted must resume.
    origin = start and start.card.settings.get("origin", start.model_id)
    described = {"kind": "writer", "base": base, "origin": origin, **SCHEDULE._asdict()}
    card = Card(f"flipper-{digest(described, lessons)}", "flipper", len(lessons), described)
    inherited = current.fingerprints().tolist()  # its checker has seen those texts, whatever the writer starts from
    return Plan(card, pooled([inherited, *(each.fingerprints for each in taught)]), fit, gain, "log-likelihood")


def training_headlines(warehouse: Warehouse) -> dict[str, Row]:
    sql = f"SELECT article_id, headline, fingerprints FROM {TRAINABLE} WHERE split = 'train' AND headline NOT NULL"
    return {" ".join(row["headline"].split()): row for row in warehouse.rows(f"{sql} ORDER BY article_id")}


def packaged_lessons(warehouse: Warehouse) -> list[Taught]:
    """Those for invented headlines, and for the real ones that are among the warehouse's training articles."""
    known = training_headlines(warehouse)
    return [Taught(each, known.get(each.headline, {}).get("fingerprints", [])) for each in written_lessons(known)]


def _prompted_lessons(warehouse: Warehouse) -> Iterator[Taught]:
    sql = f"""SELECT a.headline, to_side, flipped, fingerprints FROM flips JOIN {TRAINABLE} a USING (article_id)
              WHERE {IS_BY_ENDPOINT} AND flipped NOT NULL AND split = 'train' ORDER BY ALL"""
    for row in warehouse.rows(sql):
        yield Taught(Lesson(row["headline"], [Flip(row["to_side"], "", row["flipped"])]), row["fingerprints"])


def _pair_lessons(warehouse: Warehouse, lexicon: Lexicon, entailment: Entailment) -> Iterator[Taught]:
    sql = f"""SELECT DISTINCT left_headline, right_headline, similarity,
                              l.fingerprints || r.fingerprints AS fingerprints
              FROM headline_pairs p JOIN {TRAINABLE} l ON l.article_id = left_article_id
                                    JOIN {TRAINABLE} r ON r.article_id = right_article_id
              WHERE p.split = 'train' AND similarity BETWEEN ? AND ?
              ORDER BY similarity DESC, left_headline, right_headline, fingerprints LIMIT {MAX_PAIRS}"""
    for pair in warehouse.rows(sql, *SIMILARITY):
        for lesson in lessons_of_pair(pair["left_headline"], pair["right_headline"], lexicon, entailment):
            yield Taught(lesson, pair["fingerprints"])
