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
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

SECONDS_BETWEEN_COMMITS = 30
_READABLE = f"(FROM {STORED_READABLE} WHERE {HAS_TEXT})"
_NEWEST = f"(FROM {_READABLE} ORDER BY date DESC NULLS LAST, article_id LIMIT ?)"
_UNREAD = """SELECT article_id FROM {} a ANTI JOIN (FROM stored_stances WHERE list_contains(?, model_id)) s
             ON s.article_id = a.article_id AND s.input_hash = a.text_hash"""


def score_stances(run: Run, settings: Settings) -> None:
    register_starters(run)
    for model, article_ids in unread_by_model(run.warehouse, settings):
        if model.card.role == "small":
            log.info(
                "Scoring a backlog of %s articles with the small stance model, which is quicker but less accurate. "
                "The full model scores the newest %s. To give it more, raise the setting stance_limit.",
                f"{len(article_ids):,}",
                f"{settings.stance_limit:,}",
            )
        _read(run, model, article_ids)


def unread_by_model(warehouse: Warehouse, settings: Settings) -> list[tuple[Model, list[str]]]:
    """Each stance model that has articles left to score, with the ids of those articles."""

    def unread(source: str, *parameters: object) -> set[str]:
        return {row["article_id"] for row in warehouse.rows(_UNREAD.format(source), *parameters)}

    main, small = (current_model(warehouse, role) for role in ("stance", "small"))
    if is_slow(main):
        backlog = unread(_READABLE, [main.model_id, small.model_id])
        newest = unread(_NEWEST, settings.stance_limit, [main.model_id])
        newest |= backlog if len(backlog) <= settings.stance_limit else set()
    else:
        backlog, newest = set(), unread(_READABLE, [main.model_id])
    return [(model, sorted(ids)) for model, ids in ((small, backlog - newest), (main, newest)) if ids]


def _read(run: Run, model: Model, article_ids: list[str]) -> None:
    reader = StanceReader(model)
    stored = read_stored(run.warehouse, article_ids, "text, text_hash, fingerprints")
    chunks = (part for chunk in stored for part in in_batches(chunk, reader.at_once))
    with progress("Reading stances", len(article_ids)) as advance:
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
