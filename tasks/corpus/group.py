"""Give an event to each article that has none, committing a stretch of days at a time."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from p3core.events import LEAD_CHARS, PART_ARTICLES, Grouper, Grouping, Item, stretches
from p3core.progress import progress
from p3core.text.hashing import digest
from tasks.collect.intake.events import GROUPING, event_row
from tasks.common.settings import Settings
from tasks.corpus.articles import STORED_BLANKED
from warehouse.runs import Run
from warehouse.store import IN_LIST, Warehouse

# An article that models may not read is treated as having no words, so it becomes an event of its own.
ITEMS = f"""
    SELECT article_id, date, headline, left(text, {LEAD_CHARS}) AS text, outlet, topic, event_id
    FROM {STORED_BLANKED} LEFT JOIN (SELECT article_id, min(event_id) AS event_id FROM event_articles GROUP BY 1)
    USING (article_id)"""
_ON_DAYS = "date IN (SELECT unnest(?::DATE[]))"


def group_events(run: Run, settings: Settings) -> None:
    warehouse, grouper = run.warehouse, Grouper(settings.event_encoder)
    with warehouse.lock("corpus"):
        ungrouped, grouped = _counts(warehouse)
        with progress("Grouping into events", ungrouped.total()) as advance:
            # Each stretch is planned from what is stored by then, so a run that resumes ends with the same events.
            while due := {day: count for day, count in ungrouped.items() if day}:
                days, until = next(stretches(due, grouped))
                size = sum(ungrouped[day] + grouped[day] for day in days)
                for items in _load(warehouse, sorted(days), size):
                    new, known = [one for one in items if not one.event_id], [one for one in items if one.event_id]
                    advance(_commit(run, grouper.group(new, known, until)))
                ungrouped, grouped = _counts(warehouse)
            undated = f"{ITEMS} WHERE date IS NULL AND event_id IS NULL"
            for chunk in warehouse.chunks(undated, size=PART_ARTICLES) if ungrouped[None] else []:
                advance(_commit(run, grouper.group([Item(**row) for row in chunk])))


def count_ungrouped(warehouse: Warehouse) -> int:
    return _counts(warehouse)[0].total()


def _counts(warehouse: Warehouse) -> tuple[Counter[Any], Counter[Any]]:
    """The number of ungrouped articles and of grouped articles on each day. Undated ones are counted under None."""
    rows = warehouse.rows(f"SELECT date, count(*) AS n, count(event_id) AS done FROM ({ITEMS}) GROUP BY date")
    grouped = Counter({row["date"]: row["done"] for row in rows})
    return Counter({row["date"]: row["n"] for row in rows}) - grouped, grouped


def _load(warehouse: Warehouse, days: list[dt.date], size: int) -> Iterator[list[Item]]:
    """The `size` articles of `days`: at once, or in parts where they are too many."""
    chunks = ([Item(**row) for row in chunk] for chunk in warehouse.chunks(f"{ITEMS} WHERE {_ON_DAYS}", days))
    if size <= PART_ARTICLES:
        yield [item for chunk in chunks for item in chunk]
        return
    from p3core.events.parts import parts  # brings in scikit-learn

    for ids in parts(chunks, PART_ARTICLES):
        yield [Item(**row) for row in warehouse.rows(f"{ITEMS} WHERE article_id {IN_LIST}", ids)]


def _commit(run: Run, grouping: Grouping) -> int:
    # A corrected article may start a new event whose id is still in use by its old one. The new event gets another id.
    in_use = f"SELECT event_id, min(article_id), count(*) FROM event_articles WHERE event_id {IN_LIST} GROUP BY 1"
    other_id = {
        row["event_id"]: digest(row, grouping.event_ids)
        for row in run.warehouse.rows(in_use, [e.key for e in grouping.events])
    }
    with run.batch() as batch:
        events = [replace(event, key=other_id.get(event.key, event.key)) for event in grouping.events]
        batch.add("events", [event_row(event, GROUPING) for event in events])
        members = [{"article_id": one, "event_id": other_id.get(key, key)} for one, key in grouping.event_ids.items()]
        batch.add("event_articles", members)
    return len(members)
