"""Adds records to the corpus as one batch. Both dumps and scraped news come in through here."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from p3core.records import Article, BareEvent, OutletRating, Record, Reject
from tasks.collect.forgotten import Forgotten
from tasks.collect.intake.articles import ArticleLedger
from tasks.collect.intake.counts import Counts
from tasks.collect.intake.events import EventLedger
from tasks.collect.intake.shelf import READS, Shelf
from tasks.collect.outlets import OutletLedger
from tasks.common.settings import Settings
from warehouse.batch import Batch
from warehouse.store import IN_LIST, Row

__all__ = ["Counts", "Intake"]

CHUNK_CHARACTERS = 12_000_000  # of text held in memory at once
CHUNK_ROWS = 10_000
_WRITTEN_REFERENCES = f"""SELECT article_id, source FROM stored_reference_summaries
                          WHERE source LIKE 'prompted:%' AND summary IS NOT NULL AND article_id {IN_LIST}"""


class Intake:
    """Fills a batch from records. The caller holds the warehouse's corpus lock until that batch is committed."""

    def __init__(self, batch: Batch, settings: Settings, scratch: Path) -> None:
        self.counts = Counts()
        self.article_ids: dict[str, None] = {}  # in the order read
        self._batch, self._scratch = batch, scratch
        self._outlets = OutletLedger(batch.warehouse, settings)
        self._events = EventLedger(batch, self.counts)
        self._rejects: list[Row] = []

    def take(self, records: Iterable[Record]) -> None:
        """Add all the records, a chunk at a time."""
        batch, warehouse = self._batch, self._batch.warehouse
        with warehouse.connect(READS) as connection, closing(Shelf(batch, connection, self._scratch)) as shelf:
            articles, characters = ArticleLedger(shelf, self._outlets, Forgotten(warehouse)), 0
            for number, record in enumerate(records, 1):
                if isinstance(record, Article):
                    articles.add(record)
                    characters += len(record.text or "")
                elif isinstance(record, Reject):
                    self._reject(record)
                elif isinstance(record, OutletRating):
                    self._rate(record)
                elif isinstance(record, BareEvent):
                    self._events.add(record.event, record.origin, record.position, None, False, is_news=True)
                if characters >= CHUNK_CHARACTERS or number % CHUNK_ROWS == 0:
                    self._end_chunk(articles)
                    characters = 0
            self._end_chunk(articles)
            shelf.finish()
            batch.add_changed("outlets", self._outlets.rows(shelf.usual_labels(articles.changes.outlets)))
        self._events.finish(articles.changes.misplaced)
        if articles.changes.texts:  # clear the model-written references of texts that have changed
            batch.add("reference_summaries", warehouse.rows(_WRITTEN_REFERENCES, list(articles.changes.texts)))

    def _end_chunk(self, articles: ArticleLedger) -> None:
        for record, outcome, article_id, why, was_read_before in articles.place_chunk():
            if outcome == "rejected":
                self._reject(Reject(record.origin, record.position, why))
                continue
            if outcome == "conflicts":
                self.counts.conflict(Reject(record.origin, record.position, why))
            else:
                self.counts.count(outcome)
            self.article_ids[article_id] = None
            if event := record.event:
                event = event if event.date else replace(event, date=record.date)
                is_repeat, is_news = outcome == "merged", not was_read_before
                self._events.add(event, record.origin, record.position, article_id, is_repeat, is_news)
        self._batch.add_changed("rejects", self._rejects)
        self._batch.add("reference_summaries", articles.changes.references)
        self._rejects, articles.changes.references = [], []

    def _reject(self, reject: Reject) -> None:
        self.counts.reject(reject)
        self._keep(reject)

    def _rate(self, rated: OutletRating) -> None:
        outcome, why = self._outlets.add_rating(rated)
        if outcome == "rejected":
            self._reject(Reject(rated.origin, rated.position, why))
        elif outcome == "conflicts":
            self.counts.conflict(conflict := Reject(rated.origin, rated.position, why))
            self._keep(conflict)
        else:
            self.counts.count(outcome)

    def _keep(self, reject: Reject) -> None:
        self._rejects.append({"origin": reject.origin, "position": reject.position, "reason": reject.reason})
