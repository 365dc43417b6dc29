"""Teach the summariser's chooser, from the package's labels and the warehouse's reference summaries."""

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

from p3core.errors import InputError
from p3core.metrics.intervals import Figure
from p3core.progress import progress
from p3core.summarize import teach
from p3core.summarize.chooser import FILES
from p3core.summarize.cues import Article
from p3core.summarize.labels import packaged_picks
from p3core.summarize.lessons import Lesson, from_picks, from_reference
from p3core.summarize.lexicon import Lexicon
from p3core.text.hashing import digest
from p3core.training.cards import STARTERS, Card, Model
from tasks.common import models
from tasks.common.methods import Methods
from tasks.common.settings import Settings
from tasks.common.workers import on_gpu
from tasks.corpus.articles import TRAINABLE, unseen, with_texts
from tasks.train.lifecycle import Plan, gain_in_likelihood, train, trained_on
from tasks.train.references import BEST_REFERENCES, with_written_references
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

MAX_REFERENCES, MAX_HELD_OUT = 5000, 300
HEADLESS = 5  # one article in so many is read without its headline, as a user's text may be
_WHOLE = f"FROM {TRAINABLE} WHERE split = ? AND NOT is_excerpt AND len(fingerprints) > 0"
_ROWS = f"""SELECT article_id, text_hash, fingerprints, summary FROM ({_WHOLE})
            LEFT JOIN {BEST_REFERENCES} USING (article_id) ORDER BY md5(article_id)"""


def train_summarizer(run: Run, settings: Settings, minutes: float | None = None, learn_from: str | None = None) -> None:
    """`learn_from` is a summary method, which writes references for articles that have none."""
    for split, count in (("train", settings.limit), ("validation", models.MIN_HELD_OUT * 2)) if learn_from else ():
        lacking = [row for row in whole_articles(run.warehouse, split) if not row["summary"]][:count]
        with_written_references(
            run, Methods(run.warehouse, settings), str(learn_from), with_texts(run.warehouse, lacking)
        )
    train(run, "summarizer", lambda _: summarizer_plan(run.warehouse, Model.at(STARTERS / "summarizer"), minutes))


def summarizer_plan(warehouse: Warehouse, start: Model, minutes: float | None = None) -> Plan | None:
    """Only the network that finds the main sentences learns. The other parts are those of `start`."""
    rows = taught(warehouse, "train")
    if not any(row["summary"] for row in rows):
        log.info("Keeping the summariser: no full training article has a reference summary. See --learn-from")
        return None
    described = {"encoder": start.card.settings["encoder"], "start": start.model_id, **teach.FURTHER._asdict()}
    lexicon = Lexicon(start.folder)

    def fit(folder: Path, state: Path) -> float:
        if not (found := list(lessons(warehouse, rows, lexicon))):
            raise InputError("no reference summary draws on the sentences of its article, so there is nothing to learn")
        for name in FILES:
            shutil.copyfile(start.folder / name, folder / name)
        return on_gpu(teach.teach, found, teach.FURTHER, start.folder, folder, state, minutes)

    def gain(model: Model, incumbent: Model | None) -> Figure | None:
        new = unseen(taught(warehouse, "validation"), *filter(None, (model, incumbent)))[:MAX_HELD_OUT]
        held = list(lessons(warehouse, new, lexicon))
        return gain_in_likelihood(lambda each: teach.losses(each.folder, held), model, incumbent)

    shown = [(row["text_hash"], row["picks"], row["summary"]) for row in rows]
    fingerprints = trained_on(rows, start)
    card = Card(f"summarizer-{digest(described, shown)}", "summarizer", len(rows), described)
    return Plan(card, fingerprints, fit, gain, "log-likelihood")


def whole_articles(warehouse: Warehouse, split: str) -> list[Row]:
    """Those that may train, each with a reference `summary` or None."""
    return warehouse.rows(_ROWS, split)


def taught(warehouse: Warehouse, split: str) -> list[Row]:
    """The articles of a split that have `picks` in the package, or else a reference `summary`."""
    picks = packaged_picks()
    rows = [row | {"picks": picks.get(row["fingerprints"][0])} for row in whole_articles(warehouse, split)]
    referenced = [row for row in rows if row["summary"] and not row["picks"]]
    return [*(row | {"summary": None} for row in rows if row["picks"]), *referenced[:MAX_REFERENCES]]


def lessons(warehouse: Warehouse, rows: list[Row], lexicon: Lexicon) -> Iterator[Lesson]:
    with progress("Reading articles", len(rows)) as advance:
        for number, row in enumerate(with_texts(warehouse, rows), 1):
            if (article := Article(row["text"], row["headline"] if number % HEADLESS else None, lexicon)).parts:
                found = from_picks(article, row["picks"]) if row["picks"] else from_reference(article, row["summary"])
                yield from filter(None, [found])
            advance(1)
