"""Records into the corpus, as one batch: the way in for dumps and for scraped news alike."""

import datetime as dt
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from p3core.corpus.fingerprints import fingerprint
from p3core.corpus.identity import Identities, article_aliases
from p3core.corpus.urls import canonical_url
from p3core.corpus.words import hash_words
from p3core.hashing import text_digest
from p3core.records import Article, BareEvent, Event, OutletRating, Record, Reject
from tasks.corpus import NO_TEXT
from tasks.forgotten import Forgotten
from tasks.outlets import OutletLedger
from tasks.settings import Settings
from warehouse.batch import Batch, arrow_schema, to_arrow
from warehouse.store import IN_LIST, Row, Warehouse, read_parquet

CHUNK_CHARACTERS = 12_000_000  # of text held in memory at once
CHUNK_ROWS = 10_000
REJECTS_SHOWN = 10

# Of an article's copies, the first full text gives these. Other columns take the first value that any copy has.
_FROM_BEST_TEXT = {"text", "is_excerpt", "may_train", "may_input", "origin", "text_hash", "fingerprints"}
_PREFER_BEST_TEXT = {"headline", "headline_hash"}


@dataclass
class Counts:
    """Rows read = stored + merged + rejected."""

    stored: int = 0
    merged: int = 0
    rejected: int = 0
    first_rejects: list[Reject] = field(default_factory=list)

    def add(self, more: "Counts") -> None:
        self.stored += more.stored
        self.merged += more.merged
        self.rejected += more.rejected
        self.first_rejects = [*self.first_rejects, *more.first_rejects][:REJECTS_SHOWN]

    @property
    def read(self) -> int:
        return self.stored + self.merged + self.rejected


class Intake:
    """Fills a batch from records. The caller holds the warehouse's corpus lock until that batch is committed."""

    def __init__(self, batch: Batch, settings: Settings, scratch: Path, *, newest_wins: bool = False) -> None:
        """`newest_wins` is for pages that are parsed again: what they give now replaces what they gave before."""
        self.counts = Counts()
        self._newest_wins = newest_wins
        self.article_ids: dict[str, bool] = {}  # in the order read: whether the article has several copies
        self._batch, self._scratch = batch, scratch
        self._outlets = OutletLedger(batch.warehouse, settings)
        self._identities = _stored_identities(batch.warehouse)
        self._forgotten = Forgotten(batch.warehouse)
        self._events: dict[str, Row] = {}
        self._pending: dict[str, list[Row]] = {"event_articles": [], "reference_summaries": [], "rejects": []}

    def take(self, records: Iterable[Record]) -> None:
        """Add all the records. Texts stream through; only copies of known articles are set aside, to be merged."""
        copies = self._scratch / "copies.parquet"
        firsts = self._scratch / "firsts.parquet"
        with (
            pq.ParquetWriter(firsts, arrow_schema("articles"), compression="lz4", use_dictionary=False) as first_writer,
            pq.ParquetWriter(copies, arrow_schema("articles"), compression="lz4", use_dictionary=False) as copy_writer,
        ):
            for chunk in self._article_chunks(records):
                for writer, is_first in ((first_writer, True), (copy_writer, False)):
                    writer.write_table(to_arrow("articles", [row for row, is_new in chunk if is_new is is_first]))
                for table, rows in self._pending.items():
                    self._batch.add_changed(table, rows)
                    rows.clear()
        self._add_articles(firsts, copies)
        self._add_events()
        self._batch.add_changed("outlets", self._outlets.rows())
        aliases = self._identities.new_aliases
        columns = {"alias": pa.array(aliases, pa.uint64()), "target_id": pa.array(aliases.values(), pa.string())}
        self._batch.add("aliases", pa.table(columns))

    def _article_chunks(self, records: Iterable[Record]) -> Iterator[list[tuple[Row, bool]]]:
        chunk, characters = [], 0
        for number, record in enumerate(records, 1):
            if isinstance(record, Reject):
                self._reject(record)
            elif isinstance(record, OutletRating):
                self._outlets.add_rating(record)
                self.counts.stored += 1
            elif isinstance(record, BareEvent):
                is_known = self._identities.knows_event(record.event, record.origin)
                self._event(record.event, record.origin, None)
                self.counts.stored += not is_known
                self.counts.merged += is_known
            elif isinstance(record, Article):
                chunk += self._article(record)
                characters += len(record.text or "")
            if characters >= CHUNK_CHARACTERS or number % CHUNK_ROWS == 0:
                yield chunk
                chunk, characters = [], 0
        yield chunk

    def _reject(self, reject: Reject) -> None:
        self.counts.rejected += 1
        if len(self.counts.first_rejects) < REJECTS_SHOWN:
            self.counts.first_rejects.append(reject)
        self._pending["rejects"].append({"origin": reject.origin, "position": reject.position, "reason": reject.reason})

    def _article(self, article: Article) -> list[tuple[Row, bool]]:
        outlet, words = self._outlets.name_outlet(article), hash_words(article.text or "")
        aliases = article_aliases(article, outlet, words)
        if self._forgotten.has(outlet, aliases, article.url):
            self._reject(Reject(article.origin, article.position, "was removed by `p3 forget`"))
            return []
        article_id, is_new = self._identities.article_id(aliases)
        self.article_ids[article_id] = not is_new
        self.counts.stored += is_new
        self.counts.merged += not is_new
        if event := article.event:
            event_id = self._event(event, article.origin, article.date)
            self._pending["event_articles"].append({"event_id": event_id, "article_id": article_id})
        for source, summary in article.references.items():
            self._pending["reference_summaries"].append(
                {"article_id": article_id, "source": source, "summary": summary}
            )
        row = {
            "article_id": article_id,
            "outlet": outlet,
            "label": article.rating,
            "url": canonical_url(article.url) if article.url else None,
            "headline": article.headline or None,
            "text": article.text or None,
            "is_excerpt": article.is_excerpt or not article.text,
            "date": article.date or (event.date if event else None),
            "authors": article.authors,
            "topic": article.topic,
            "may_train": article.may_train,
            "may_input": article.may_input,
            "origin": article.origin,
            "text_hash": text_digest(article.text),
            "headline_hash": text_digest(article.headline) if article.headline else None,
            "fingerprints": fingerprint(hash_words(article.headline or ""), words),
        }
        return [(row, is_new)]

    def _event(self, event: Event, origin: str, date: dt.date | None) -> str:
        event_id = self._identities.event_id(event, origin)
        described = event_row(event, origin) | {"event_id": event_id, "date": event.date or date}
        self._events[event_id] = _filled(self._events.get(event_id, {}), described)
        return event_id

    def _add_articles(self, firsts: Path, copies: Path) -> None:
        with self._batch.warehouse.connect("stored_articles") as connection:
            repeated = [article_id for article_id, has_copies in self.article_ids.items() if has_copies]
            connection.register("repeated", pa.table({"article_id": pa.array(repeated, pa.string())}))
            singles = f"FROM {read_parquet([firsts])} ANTI JOIN repeated USING (article_id)"
            for sql in (singles, _merge(firsts, copies, self._newest_wins)):
                for rows in connection.sql(sql).to_arrow_reader(2048):
                    self._batch.add("articles", pa.Table.from_batches([rows]))

    def _add_events(self) -> None:
        """A stored event keeps what it has, and gains what it lacked."""
        sql = f"SELECT * EXCLUDE (run_id) FROM events WHERE event_id {IN_LIST}"
        stored = {row["event_id"]: row for row in self._batch.warehouse.rows(sql, list(self._events))}
        versions = [(stored.get(key, {}), event) for key, event in self._events.items()]
        rows = [_filled(new, old) if self._newest_wins else _filled(old, new) for old, new in versions]
        self._batch.add_changed("events", rows)


def event_row(event: Event, origin: str) -> Row:
    described = {name: getattr(event, name) for name in Event.__dataclass_fields__ if name != "key"}
    return described | {"event_id": event.key, "origin": origin}


def _filled(row: Row, more: Row) -> Row:
    return more | {column: value for column, value in row.items() if value is not None}


def _merge(firsts: Path, copies: Path, newest_wins: bool) -> str:
    """The SQL for the merged row of each repeated article, where that is not the row stored.

    The texts are chosen by their row numbers and fetched last, so that they are never all in memory.
    """
    names = [name for name in arrow_schema("articles").names if name not in ("article_id", "text")]
    merged = ", ".join(
        f"arg_min_null({name}, rank) AS {name}"
        if name in _FROM_BEST_TEXT
        else f"arg_min({name}, {'rank' if name in _PREFER_BEST_TEXT else 'age'}) AS {name}"
        for name in names
    )
    sign = "-" if newest_wins else ""
    columns = f"article_id, text, {', '.join(names)}"
    return f"""
        WITH candidates AS NOT MATERIALIZED (
            FROM (SELECT {columns}, 0 AS age FROM stored_articles
                  UNION ALL SELECT {columns}, 1 FROM {read_parquet([firsts])}
                  UNION ALL SELECT {columns}, 2 + file_row_number FROM {read_parquet([copies])})
            SEMI JOIN repeated USING (article_id)),
        changed AS MATERIALIZED (
            FROM (SELECT article_id, arg_min(age, rank) AS age, {merged}
                  FROM (SELECT *, (is_excerpt, text_hash = '{NO_TEXT}', {sign}age) AS rank FROM candidates)
                  GROUP BY article_id) m
            ANTI JOIN stored_articles s ON m.article_id = s.article_id
                AND {" AND ".join(f"m.{name} IS NOT DISTINCT FROM s.{name}" for name in names)})
        SELECT changed.*, candidates.text FROM candidates JOIN changed USING (article_id, age)"""


def _stored_identities(warehouse: Warehouse) -> Identities:
    with warehouse.connect("stored_aliases events") as connection:
        aliases = dict(connection.execute("SELECT alias, target_id FROM stored_aliases").fetchall())
        return Identities(aliases, (row[0] for row in connection.execute("SELECT event_id FROM events").fetchall()))
