"""How good the stance models are: on test articles, on outlets that they never saw, and on labelled texts."""

from itertools import islice

import numpy as np

from p3core.corpus.fingerprints import text_fingerprint
from p3core.corpus.publishers import publisher
from p3core.dumps.labelled import read_labelled
from p3core.errors import InputError
from p3core.records import SIDES
from p3core.stance.examples import Example, segments
from p3core.stance.lessons import written
from p3core.stance.model import is_slow
from p3core.stance.reading import StanceReader, reading_of
from p3core.stance.trials import accuracy_figures, name_swap_figure, true_sides, written_figures
from p3core.text.hashing import digest
from p3core.training.cards import Model
from tasks.collect.ingest import Dumps
from tasks.collect.outlets import side_finder
from tasks.common.models import model_in_use
from tasks.common.settings import Settings
from tasks.corpus.articles import (
    HAS_TEXT,
    MAX_HELD_OUT,
    READABLE,
    as_examples,
    held_out,
    unseen,
    with_texts,
    within_reach,
)
from tasks.evaluate.figures import dataset_name, is_measured, store_figures
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

ROLES = ("stance", "small", "guide", "judge")
MAX_SWAPPED, MAX_SWAPPED_SLOWLY = 1000, 150
_UNTUNED = f"""SELECT article_id, outlet, url, side, fingerprints FROM {READABLE}
               WHERE split <> 'validation' AND side IS NOT NULL AND {HAS_TEXT}
               ORDER BY article_id"""
_SHOWN = """SELECT list(DISTINCT model_id) FILTER (model_id IS NOT NULL) AS ids, max(n) AS n FROM evaluations
            WHERE task = 'stance' AND dataset = 'test'"""


def evaluate_stance(run: Run, settings: Settings, is_thorough: bool = True) -> None:
    """Data set `test`: new articles, mostly of outlets that the models trained on.

    A quick evaluation reads at most `limit` articles, and is skipped if these models have figures on as many.
    """
    in_use = _in_use(run.warehouse, settings)
    rows, n_left_out = held_out(run.warehouse, "test", *in_use.values())
    rows = within_reach(rows, *in_use.values())[: None if is_thorough else settings.limit]
    (shown,) = run.warehouse.rows(_SHOWN)
    is_of_these = set(shown["ids"] or ()) == {model.model_id for model in in_use.values()}
    if is_thorough or not is_of_these or shown["n"] < len(rows):
        _measure(run, "test", in_use, as_examples(rows), n_left_out, is_thorough)


def evaluate_unseen_outlets(run: Run, settings: Settings) -> None:
    """Data set `unseen outlets`: articles of publishers that the stance models were not trained on."""
    in_use = {role: model for role, model in _in_use(run.warehouse, settings).items() if model.publishers()}
    seen = {None, *(name for model in in_use.values() for name in model.publishers())}
    rows = [row for row in run.warehouse.rows(_UNTUNED) if publisher(row["outlet"], row["url"]) not in seen]
    new = unseen(rows, *in_use.values())
    examples = as_examples(with_texts(run.warehouse, within_reach(new, *in_use.values())[:MAX_HELD_OUT]))
    _measure(run, "unseen outlets", in_use, examples, len(rows) - len(new), is_thorough=False)


def evaluate_written_texts(run: Run, settings: Settings) -> None:
    """Data set `written texts`, which a model wrote for this test alone."""
    in_use = _in_use(run.warehouse, settings)
    sample_id = digest(written("test"), [model.model_id for model in in_use.values()])
    if not is_measured(run.warehouse, "stance", "written texts", sample_id):
        figures = [
            row | {"method": role, "model_id": model.model_id, "sample_id": sample_id, "scorer": "model-labelled"}
            for role, model in in_use.items()
            for row in written_figures(StanceReader(model))
        ]
        _store(run, "written texts", figures)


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
                "fingerprints": text_fingerprint(article.text, article.headline),
            }
            for article, label, rated in found
            if article.text and (side := label if is_by_people else rated)
        ]
        if not (new := unseen(rows, *in_use.values())):
            raise InputError(f"{path} has no article with a rating or a human_stance that is new to the models")
        # A dump is often sorted by outlet or by side, so a model that reads only some gets them from all over it.
        chosen = within_reach(sorted(new, key=lambda row: row["fingerprints"][0]), *in_use.values())
        examples = [row["example"] for row in chosen]
        figures = _figures(in_use, examples, is_thorough=False)
        if is_by_people:  # an outlet with no rating is taken for center
            figures += _baseline("rating", examples, [row["rated"] or "center" for row in chosen])
        about = {"sample_id": digest(examples), "scorer": "people" if is_by_people else "rating"}
        _store(run, dataset_name(path), [row | about | {"n_left_out": len(rows) - len(new)} for row in figures], path)


def _in_use(warehouse: Warehouse, settings: Settings) -> dict[str, Model]:
    return {role: model_in_use(warehouse, settings, role) for role in ROLES}


def _measure(
    run: Run, dataset: str, in_use: dict[str, Model], examples: list[Example], n_left_out: int, is_thorough: bool
) -> None:
    sample_id = digest(examples, n_left_out, [model.model_id for model in in_use.values()], is_thorough)
    if examples and in_use and not is_measured(run.warehouse, "stance", dataset, sample_id):
        about = {"sample_id": sample_id, "scorer": "rating", "n_left_out": n_left_out}
        _store(run, dataset, [row | about for row in _figures(in_use, examples, is_thorough)])


def _figures(in_use: dict[str, Model], examples: list[Example], is_thorough: bool) -> list[Row]:
    """If thorough, also of the articles' first sentences and headlines, and under a false byline."""
    figures = _baseline("majority", examples, [SIDES[np.bincount(true_sides(examples)).argmax()]] * len(examples))
    parts = segments(examples) if is_thorough else {"article": examples}
    for role, model in in_use.items():
        reader = StanceReader(model)
        read = {name: reader.all([each.text for each in part]) for name, part in parts.items() if part}
        found = [row for name in read for row in accuracy_figures(name, parts[name], read[name])]
        if is_thorough:
            swapped = examples[: MAX_SWAPPED_SLOWLY if is_slow(model) else MAX_SWAPPED]
            found.append(name_swap_figure(reader, swapped, read["article"]))
        figures += [row | {"method": role, "model_id": model.model_id} for row in found]
    return figures


def _baseline(method: str, examples: list[Example], sides: list[str]) -> list[Row]:
    """The figures of a baseline that predicts these sides."""
    readings = [reading_of(None, [float(side == each) for each in SIDES], None) for side in sides]
    figures = accuracy_figures("article", examples, readings)
    return [row | {"method": method} for row in figures if row["metric"] != "calibration_error"]


def _store(run: Run, dataset: str, figures: list[Row], location: str | None = None) -> None:
    with run.batch() as batch:
        store_figures(batch, "stance", dataset, figures, location)
