"""Teach the summariser's chooser, from the package's labels and the warehouse's reference summaries."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from p3core.errors import InputError
from p3core.events.encoder import DEFAULT_ENCODER, Encoder
from p3core.metrics.intervals import Figure
from p3core.progress import progress
from p3core.summarize import teach
from p3core.summarize.cues import Article
from p3core.summarize.labels import packaged_picks
from p3core.summarize.lessons import Lesson, from_picks, from_reference
from p3core.text.hashing import digest
from p3core.training.cards import STARTERS, Card, Model
from tasks.common import models
from tasks.common.methods import Methods
from tasks.common.settings import Settings
from tasks.corpus.articles import TRAINABLE, unseen, with_texts
from tasks.train.lifecycle import Plan, gain_in_likelihood, train, trained_on
from tasks.train.references import with_written_references
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

MAX_REFERENCES, MAX_HELD_OUT = 5000, 300
_WHOLE = f"FROM {TRAINABLE} WHERE split = ? AND NOT is_excerpt AND len(fingerprints) > 0"
_ROWS = f"""SELECT article_id, text_hash, fingerprints, summary FROM ({_WHOLE})
            LEFT JOIN (SELECT article_id, arg_min(summary, source) AS summary FROM reference_summaries GROUP BY 1)
            USING (article_id) ORDER BY md5(article_id)"""


def train_summarizer(run: Run, settings: Settings, minutes: float | None = None, learn_from: str | None = None) -> None:
    """`learn_from` is a summary method, which writes references for articles that have none."""
    for split, count in (("train", settings.limit), ("validation", models.MIN_HELD_OUT * 2)) if learn_from else ():
        lacking = [row for row in run.warehouse.rows(_ROWS, split) if not row["summary"]][:count]
        with_written_references(
            run, Methods(run.warehouse, settings), str(learn_from), with_texts(run.warehouse, lacking)
        )
    train(run, "summarizer", lambda _: summarizer_plan(run.warehouse, Model.at(STARTERS / "summarizer"), minutes))


def summarizer_plan(warehouse: Warehouse, start: Model | None, minutes: float | None = None) -> Plan | None:
    """Without a model to `start` from, a new one learns from the package's labels alone."""
    rows = _taught(warehouse, "train", with_references=bool(start))
    if not any(row["summary"] if start else row["picks"] for row in rows):
        log.info("Keeping the summariser: no full training article has a reference summary. See --learn-from")
        return None
    encoder = Encoder(start.card.settings["encoder"] if start else DEFAULT_ENCODER)
    recipe = teach.FURTHER if start else teach.ChooserRecipe()
    described = {"encoder": encoder.name, "start": start and start.model_id, **recipe._asdict()}

    def fit(folder: Path, state: Path) -> float:
        lessons = list(_lessons(warehouse, rows, encoder, with_blind_copies=True))
        if not lessons:
            raise InputError("no reference summary draws on the sentences of its article, so there is nothing to learn")
        return teach.teach(lessons, recipe, start.folder if start else None, folder, state, minutes)

    def gain(model: Model, incumbent: Model | None) -> Figure | None:
        new = unseen(_taught(warehouse, "validation", True), *filter(None, (model, incumbent)))[:MAX_HELD_OUT]
        held = list(_lessons(warehouse, new, encoder))
        return gain_in_likelihood(lambda each: teach.losses(each.folder, held), model, incumbent)

    taught = [(row["text_hash"], row["picks"], row["summary"]) for row in rows]
    fingerprints = trained_on(rows, start)
    card = Card(f"summarizer-{digest(described, taught)}", "summarizer", len(rows), described)
    return Plan(card, fingerprints, fit, gain, "log-likelihood")


def _taught(warehouse: Warehouse, split: str, with_references: bool) -> list[Row]:
    """The articles of a split that have `picks` in the package, or else a reference `summary`."""
    picks = packaged_picks()
    rows = [row | {"picks": picks.get(row["fingerprints"][0])} for row in warehouse.rows(_ROWS, split)]
    referenced = [row for row in rows if row["summary"] and not row["picks"]] if with_references else []
    return [*(row | {"summary": None} for row in rows if row["picks"]), *referenced[:MAX_REFERENCES]]


def _lessons(
    warehouse: Warehouse, rows: list[Row], encoder: Encoder, with_blind_copies: bool = False
) -> Iterator[Lesson]:
    """A blind copy of every other article lacks the encoder's vectors, as `extractive` does."""
    with progress("Reading articles", len(rows)) as advance:
        for number, row in enumerate(with_texts(warehouse, rows)):
            if (article := Article(row["text"])).parts:
                meanings = encoder.embed(article.parts)
                for vectors in [meanings, np.zeros_like(meanings)][: 1 + (with_blind_copies and number % 2)]:
                    read = article.sentences(vectors)
                    found = (
                        from_picks(article, read, row["picks"])
                        if row["picks"]
                        else from_reference(article, read, row["summary"])
                    )
                    yield from filter(None, [found])
            advance(1)
