"""Plans for the stance models that learn from slant labels: the encoders, and bags of words that imitate one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from p3core.corpus.fingerprints import half
from p3core.corpus.publishers import publisher
from p3core.metrics.intervals import Figure, mean, share
from p3core.progress import progress
from p3core.sequences import in_batches
from p3core.stance import lessons, teach
from p3core.stance.distil import distil, distil_sides
from p3core.stance.examples import Example, outlet_names
from p3core.stance.lessons import Labelled, Lesson
from p3core.stance.model import load_stance
from p3core.stance.reading import Reading, StanceReader
from p3core.stance.rubric import side_of_label
from p3core.stance.slant import SlantModel
from p3core.text.hashing import digest
from p3core.training.cards import STARTERS, Card, Model, save_publishers
from tasks.common import models
from tasks.common.workers import on_gpu
from tasks.corpus.articles import ARTICLES, as_examples, unseen, with_texts
from tasks.train.lifecycle import Fit, Plan, trained_on
from warehouse.store import Row, Warehouse

MEASURE = "share read as labelled"
MAX_HELD_OUT = 300
HALVES = {"guide": 0, "judge": 1}
_ALL = 1 << 30


class Material(NamedTuple):
    """What a model of one role may learn from."""

    role: str
    articles: list[Row]  # of the training split, with their texts
    own: list[Row]  # the user's labelled texts, of every split
    other: Model | None = None  # the guide's judge or the judge's guide, whose texts it must not share

    def by_fingerprint(self) -> dict[int, Example]:
        keys = (row["fingerprints"][0] for row in self.articles)
        return dict(zip(keys, as_examples(self.articles), strict=True))

    def own_rows(self) -> list[Row]:
        rows = [row for row in self.own if row["split"] == "train"]
        if not self.other:
            return rows
        return unseen([row for row in rows if half(row["fingerprints"]) == HALVES[self.role]], self.other)

    def labelled(self, most: int) -> list[Lesson]:
        """The package's labels, up to `most` of each kind, its written texts, and the user's."""
        own = [lessons.lesson(row["text"], row["label"], row["side"]) for row in self.own_rows()]
        packaged = lessons.labelled_lessons(self.by_fingerprint(), most)
        return [*packaged, *lessons.written_lessons(HALVES.get(self.role)), *own]

    def used(self, taught: Sequence[Lesson]) -> list[Row]:
        keys = {each.fingerprint for each in taught}
        return [*(row for row in self.articles if row["fingerprints"][0] in keys), *self.own_rows()]


def encoder_plan(
    warehouse: Warehouse, material: Material, base: str | None, minutes: float | None, start: Model | None = None
) -> Plan:
    """Without a `base`, it continues training the starter's adapter, or that of `start`."""
    start = None if base else start or Model.at(STARTERS / "stance")
    recipe, articles = teach.FURTHER if start else teach.AFRESH, material.by_fingerprint()
    taught = material.labelled(recipe.labelled)
    taught += [*lessons.soft_lessons(articles, recipe.soft), *lessons.rated_lessons(articles, recipe.rated)]
    base = start.card.settings["base"] if start else base
    job = teach.Job(str(base), start.folder if start else None, taught, outlet_names(articles.values()), recipe)
    settings = {"kind": "encoder", "base": base, "start": start and start.model_id, **recipe._asdict()}
    return _plan(warehouse, material, settings, taught, start, lambda *at: on_gpu(teach.teach, job, *at, minutes))


def bag_plan(warehouse: Warehouse, material: Material, n_read: int) -> Plan:
    """The stance model in use reads up to `n_read` of the articles for which the package has no probabilities."""
    articles, teacher = material.by_fingerprint(), models.current_model(warehouse, "stance")
    taught = [*material.labelled(_ALL), *lessons.soft_lessons(articles, _ALL)]
    fresh = sorted(articles.keys() - {each.fingerprint for each in taught})[:n_read]
    unread = [Lesson(articles[key].text, (), key, False) for key in fresh]

    def fit(folder: Path, state: Path) -> float:
        (distil_sides if material.role in HALVES else distil)(
            [*taught, *_read_by(teacher, unread)], outlet_names(articles.values())
        ).save(folder)
        return 1

    settings = {
        "kind": "sides" if material.role in HALVES else "distilled",
        "teacher": teacher.model_id if unread else None,
    }
    return _plan(warehouse, material, settings, [*taught, *unread], None, fit)


def _read_by(teacher: Model, unread: list[Lesson]) -> list[Lesson]:
    if not unread or not isinstance(model := load_stance(teacher), SlantModel):
        return []
    found = []
    with progress(f"Reading with {teacher.model_id}", len(unread)) as advance:
        for some in in_batches(unread, 16):
            shares = model.shares([each.text for each in some]).tolist()
            found += [each._replace(targets=tuple(targets)) for each, targets in zip(some, shares, strict=True)]
            advance(len(some))
    return found


def _plan(
    warehouse: Warehouse, material: Material, settings: Row, taught: list[Lesson], start: Model | None, fit: Fit
) -> Plan:
    used = material.used(taught)
    publishers = {publisher(row.get("outlet"), row.get("url")) or "" for row in used} - {""}
    publishers |= set(start.publishers() if start else ())

    def fit_and_name(folder: Path, state: Path) -> float:
        save_publishers(folder, publishers)
        return fit(folder, state)

    card = Card(f"{material.role}-{digest(settings, taught)}", material.role, len(taught), settings)
    return Plan(card, trained_on(used, start), fit_and_name, partial(_gain, warehouse, material.own), MEASURE)


def _gain(warehouse: Warehouse, own: list[Row], model: Model, incumbent: Model | None) -> Figure | None:
    """The gain on labelled texts that neither model trained on.

    The package's texts are among them, so that a model which forgets what the starter knew is not promoted.
    """
    assert incumbent
    keys = lessons.labelled_articles()
    articles = warehouse.rows(f"SELECT article_id, fingerprints FROM {ARTICLES} WHERE split = 'validation' ORDER BY 1")
    packaged = [row | {"label": keys[key]} for row in articles if (key := row["fingerprints"][0]) in keys]
    rows = [*(row for row in own if row["split"] == "validation"), *with_texts(warehouse, packaged)]
    if len(rows := unseen(rows, model, incumbent)[:MAX_HELD_OUT]) < models.MIN_HELD_OUT:
        return None
    held = [*(Labelled(row["text"], row["label"]) for row in rows), *lessons.written_split(is_held_out=True)]
    new, old = (_is_read_as_labelled(each, held) for each in (model, incumbent))
    model.card.figures["validation_accuracy"] = share(new)._asdict()
    return mean(np.subtract(new, old, dtype=float).tolist(), (-1.0, 1.0))


def _is_read_as_labelled(model: Model, held: list[Labelled]) -> list[bool]:
    readings = StanceReader(model).all([each.text for each in held])
    return [read.stance in _right_sides(each.label, read) for read, each in zip(readings, held, strict=True)]


def _right_sides(label: str, read: Reading) -> set[str | None]:
    """A model of the three sides alone can only call a text even that is not political."""
    side = side_of_label(label)
    return {side, "center"} if side is None and read.p_political is None else {side}
