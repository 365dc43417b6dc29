"""Give an event to each article that has none, committing a stretch of days at a time."""

from collections import Counter

from p3core.events import LEAD_CHARS, Grouper, Grouping, Item, stretches
from p3core.progress import progress
from tasks.intake import event_row
from tasks.settings import Settings
from tasks.step import step
from warehouse.runs import Run

# A text that its site keeps from models is read as having no words, and so is an event of its own.
_ITEMS = f"""
    SELECT article_id, date, if(may_input, headline, NULL) AS headline,
           if(may_input, left(text, {LEAD_CHARS}), NULL) AS text, outlet, topic, event_id
    FROM stored_articles LEFT JOIN (SELECT article_id, min(event_id) AS event_id FROM event_articles GROUP BY 1)
    USING (article_id)"""


@step
def group_events(run: Run, settings: Settings) -> None:
    warehouse, grouper = run.warehouse, Grouper(settings.event_encoder)
    with warehouse.lock("corpus"):
        found = warehouse.rows(f"SELECT date, count(*) AS n FROM ({_ITEMS}) WHERE event_id IS NULL GROUP BY date")
        ungrouped = Counter({row["date"]: row["n"] for row in found})
        with progress("Grouping into events", ungrouped.total()) as advance:
            for start, until, end in stretches({day: count for day, count in ungrouped.items() if day}):
                items = [Item(**row) for row in warehouse.rows(f"{_ITEMS} WHERE date BETWEEN ? AND ?", start, end)]
                new, known = [item for item in items if not item.event_id], [item for item in items if item.event_id]
                advance(_commit(run, grouper.group(new, known, until)))
            undated = f"{_ITEMS} WHERE date IS NULL AND event_id IS NULL"
            for chunk in warehouse.chunks(undated, size=20_000) if ungrouped[None] else []:
                advance(_commit(run, grouper.group([Item(**row) for row in chunk])))


def _commit(run: Run, grouping: Grouping) -> int:
    with run.batch() as batch:
        batch.add("events", [event_row(event, "grouping") for event in grouping.events])
        members = [{"article_id": article, "event_id": event} for article, event in grouping.event_ids.items()]
        batch.add("event_articles", members)
    return len(members)
