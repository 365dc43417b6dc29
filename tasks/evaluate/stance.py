"""How good the stance models are: on test articles, on outlets that they never saw, and on a labelled dump."""

import logging
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np

from p3core.cards import Model
from p3core.corpus.fingerprints import fingerprint, is_among, pooled
from p3core.corpus.publishers import is_test_publisher, publisher
from p3core.corpus.words import hash_words
from p3core.dumps.labelled import read_labelled
from p3core.errors import InputError
from p3core.hashing import digest
from p3core.progress import progress
from p3core.records import SIDES
from p3core.stance.examples import Example
from p3core.stance.model import Probabilities, load_stance
from p3core.stance.train import STAGES, train_bag
from p3core.stance.trials import accuracy_figures, name_swap_figure, readings, true_sides
from tasks.corpus import MAX_HELD_OUT, held_out, unseen, with_texts
from tasks.figures import dataset_name, is_measured, store_figures
from tasks.ingest import Dumps
from tasks.models import model_in_use
from tasks.outlets import side_finder
from tasks.settings import Settings
from tasks.step import step
from tasks.train_stance import RECIPES, as_examples, is_enough, training_articles, within_reach
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

FOLDS = 2


@step
def evaluate_stance(run: Run, settings: Settings) -> None:
    """Data set `test`: new articles, mostly of outlets that the models trained on."""
    in_use = _in_use(run.warehouse, settings)
    rows, n_left_out = held_out(run.warehouse, "test", *in_use.values())
    examples = as_examples(within_reach(rows, *in_use.values()))
    sample_id = digest(examples, n_left_out, [model.model_id for model in in_use.values()])
    if examples and not is_measured(run.warehouse, "stance", "test", sample_id):
        about = {"sample_id": sample_id, "scorer": "rating", "n_left_out": n_left_out}
        _store(run, "test", [row | about for row in _figures(in_use, examples)])


@step
def evaluate_unseen_outlets(run: Run) -> None:
    """Data set `unseen outlets`. Each role's recipe is trained again without half of the test publishers, twice."""
    warehouse, articles = run.warehouse, training_articles(run.warehouse)
    tests, validation = (held_out(warehouse, split)[0] for split in ("test", "validation"))
    validation = [row for row in validation if row["may_train"]]  # calibrating is training
    folds = _folds(tests)
    sample_id = digest(RECIPES, as_examples(tests), [(row["text_hash"], row["side"]) for row in articles["stance"]])
    if is_measured(warehouse, "stance", "unseen outlets", sample_id):
        return
    if not folds or not all(is_enough(_without(rows, fold)) for rows in articles.values() for fold in folds):
        log.info("Unseen outlets are not measured: the warehouse has too few publishers or articles")
        return
    trained_on = pooled([row["fingerprints"] for row in articles["stance"]])
    is_seen = is_among([row["fingerprints"] for row in tests], trained_on)
    fresh = [row for row, seen in zip(tests, is_seen, strict=True) if not seen]
    parts = [as_examples([row for row in fresh if _publisher(row) in fold]) for fold in folds]
    examples = [example for part in parts for example in part]
    figures = _baseline("majority", examples)
    with progress("Training without the test publishers", len(articles) * len(folds) * STAGES) as advance:
        for role, rows in articles.items():
            read = []
            for fold, part in zip(folds, parts, strict=True):
                train = as_examples(with_texts(warehouse, _without(rows, fold)))
                read.append(
                    readings(train_bag(train, as_examples(_without(validation, fold)), advance, RECIPES[role]), part)
                )
            joined = {segment: np.concatenate([each[segment] for each in read]) for segment in read[0]}
            figures += [row | {"method": role} for row in accuracy_figures(examples, joined)]
    _store(run, "unseen outlets", [row | {"sample_id": sample_id, "scorer": "rating"} for row in figures])


@step
def evaluate_stance_on(run: Run, settings: Settings, dumps: Dumps) -> None:
    """Each dump is a data set. People's labels of single articles are the truth where it has them, else ratings."""
    in_use, side_of = _in_use(run.warehouse, settings), side_finder(run.warehouse, settings)
    for path in dumps.locations:
        labelled = islice(read_labelled(path, dumps.columns, dumps.day_first, dumps.encoding), MAX_HELD_OUT)
        found = [(article, label, side_of(article)) for article, label in labelled]
        is_by_people = any(label for _, label, _ in found)
        rows = [
            {
                "example": Example(article.headline, article.text, article.outlet, side),
                "rated": rated,
                "fingerprints": fingerprint(hash_words(article.headline or ""), hash_words(article.text)),
            }
            for article, label, rated in found
            if article.text and (side := label if is_by_people else rated)
        ]
        if not (new := unseen(rows, *in_use.values())):
            raise InputError(f"{path} has no article with a rating or a human_stance that is new to the models")
        examples = [row["example"] for row in new]
        figures = _figures(in_use, examples)
        if is_by_people:  # an outlet with no rating is taken for center
            figures += _baseline("rating", examples, [SIDES.index(row["rated"] or "center") for row in new])
        about = {"sample_id": digest(examples), "scorer": "people" if is_by_people else "rating"}
        _store(run, dataset_name(path), [row | about | {"n_left_out": len(rows) - len(new)} for row in figures], path)


def _in_use(warehouse: Warehouse, settings: Settings) -> dict[str, Model]:
    return {role: model_in_use(warehouse, settings, role) for role in RECIPES}


def _figures(in_use: dict[str, Model], examples: list[Example]) -> list[Row]:
    figures = _baseline("majority", examples)
    with progress("Testing the stance models", len(in_use)) as advance:
        for role, each in in_use.items():
            model = load_stance(each)
            read = readings(model, examples)
            found = [*accuracy_figures(examples, read), name_swap_figure(model, examples, read["article"])]
            figures += [row | {"method": role, "model_id": each.model_id} for row in found]
            advance(1)
    return figures


def _baseline(method: str, examples: list[Example], sides: list[int] | None = None) -> list[Row]:
    """The figures of naming these sides, or always the commonest."""
    named = sides or [int(np.bincount(true_sides(examples)).argmax())] * len(examples)
    read: Probabilities = np.eye(len(SIDES))[named]
    figures = accuracy_figures(examples, {"article": read})
    return [row | {"method": method} for row in figures if row["metric"] == "macro_f1"]


def _folds(rows: list[Row]) -> list[set[str | None]]:
    """The test publishers, dealt out largest first so that each fold has a like share of each side."""
    folds: list[set[str | None]] = [set() for _ in range(FOLDS)]
    load = {side: [0] * FOLDS for side in SIDES}
    for (name, side), count in Counter((_publisher(row), row["side"]) for row in rows).most_common():
        if is_test_publisher(name) and not any(name in fold for fold in folds):
            lightest = int(np.argmin(load[side]))
            load[side][lightest] += count
            folds[lightest].add(name)
    return [fold for fold in folds if fold]


def _publisher(row: Row) -> str | None:
    return publisher(row["outlet"], row["url"])


def _without(rows: Iterable[Row], fold: set[str | None]) -> list[Row]:
    return [row for row in rows if _publisher(row) not in fold]


def _store(run: Run, dataset: str, figures: list[Row], location: str | None = None) -> None:
    with run.batch() as batch:
        store_figures(batch, "stance", dataset, figures, location)
