"""Read every article's stance: the newest with the stance model, and a backlog with the small one."""

import logging
import time
from collections.abc import Iterator
from itertools import chain

from p3core.progress import progress
from p3core.sequences import in_batches
from p3core.stance.model import is_slow
from p3core.stance.reading import StanceReader
from p3core.training.cards import Model
from tasks.common.models import current_model, register_starters
from tasks.common.settings import Settings
from tasks.corpus.articles import HAS_TEXT, STORED_READABLE, read_stored
from warehouse.runs import Run
from warehouse.store import Row

log = logging.getLogger(__name__)

SECONDS_BETWEEN_COMMITS = 30
_READABLE = f"(FROM {STORED_READABLE} WHERE {HAS_TEXT})"
_NEWEST = f"(FROM {_READABLE} ORDER BY date DESC NULLS LAST, article_id LIMIT ?)"
_UNREAD = """SELECT article_id FROM {} a ANTI JOIN (FROM stored_stances WHERE list_contains(?, model_id)) s
             ON s.article_id = a.article_id AND s.input_hash = a.text_hash"""


def score_stances(run: Run, settings: Settings) -> None:
    register_starters(run)
    rows, most = run.warehouse.rows, settings.stance_limit
    main, small = (current_model(run.warehouse, role) for role in ("stance", "small"))
    if not is_slow(main):
        _read(run, main, rows(_UNREAD.format(_READABLE), [main.model_id]))
        return
    unread = {row["article_id"]: row for row in rows(_UNREAD.format(_READABLE), [main.model_id, small.model_id])}
    newest = {row["article_id"]: row for row in rows(_UNREAD.format(_NEWEST), most, [main.model_id])}
    if len(unread) <= most:
        newest |= unread
    if backlog := [row for article_id, row in unread.items() if article_id not in newest]:
        log.info(
            "The small stance model reads a backlog of %s articles. It is quick and less accurate. "
            "The full model reads the newest %s: raise the setting stance_limit for more.",
            f"{len(backlog):,}",
            f"{most:,}",
        )
    _read(run, small, backlog)
    _read(run, main, list(newest.values()))


def _read(run: Run, model: Model, articles: list[Row]) -> None:
    if not articles:
        return
    reader = StanceReader(model)
    stored = read_stored(run.warehouse, [row["article_id"] for row in articles], "text, text_hash, fingerprints")
    chunks = (part for chunk in stored for part in in_batches(chunk, reader.at_once))
    with progress("Reading stances", len(articles)) as advance:
        for first in chunks:
            commit_at = time.monotonic() + SECONDS_BETWEEN_COMMITS
            with run.batch() as batch:
                for chunk in chain([first], chunks):
                    batch.add("stances", list(_rows(reader, chunk)))
                    advance(len(chunk))
                    if time.monotonic() >= commit_at:
                        break
            if run.is_out_of_time:
                break


def _rows(reader: StanceReader, articles: list[Row]) -> Iterator[Row]:
    readings = reader([article["text"] for article in articles])
    is_seen = reader.is_trained_on([article["fingerprints"] for article in articles])
    for article, reading, seen in zip(articles, readings, is_seen, strict=True):
        about = {"article_id": article["article_id"], "input_hash": article["text_hash"], "is_trained_on": seen}
        yield reading._asdict() | about | {"model_id": reader.model_id}
