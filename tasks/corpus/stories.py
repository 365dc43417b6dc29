"""Joins events into stories. When an event is new, the stories of the surrounding days are recomputed."""

import datetime as dt
from collections.abc import Iterator

from p3core.events import STORY_DAYS, Item
from p3core.progress import progress
from tasks.corpus.group import ITEMS
from warehouse.runs import Run
from warehouse.store import Row

STRETCH_ARTICLES = 20_000

_MEMBERS = "event_articles JOIN stored_articles USING (article_id)"
_DUE = f"""SELECT date, count(*) AS n FROM {_MEMBERS} ANTI JOIN stored_story_events USING (event_id)
           WHERE date IS NOT NULL GROUP BY date ORDER BY date"""
_NEAR = f"""
    WITH days AS (SELECT DISTINCT day + shift::INT AS date
                  FROM unnest(?::DATE[]) d(day), range(-{STORY_DAYS}, {STORY_DAYS} + 1) s(shift)),
    near AS (SELECT event_id FROM {_MEMBERS} SEMI JOIN days USING (date)),
    whole AS (FROM near UNION SELECT event_id FROM stored_story_events
              WHERE story_id IN (SELECT story_id FROM stored_story_events SEMI JOIN near USING (event_id)))
    SELECT i.* EXCLUDE (event_id), m.event_id FROM event_articles m SEMI JOIN whole USING (event_id)
    JOIN ({ITEMS}) i USING (article_id) WHERE date IS NOT NULL"""


def join_stories(run: Run) -> None:
    with run.warehouse.lock("corpus"):
        if not (due := run.warehouse.rows(_DUE)):
            return
        from p3core.events.stories import find_stories  # brings in scikit-learn

        with progress("Joining events into stories", sum(row["n"] for row in due)) as advance:
            for days, size in _stretches(due):
                stories = find_stories([Item(**row) for row in run.warehouse.rows(_NEAR, days)])
                rows = [{"event_id": event_id, "story_id": story[0]} for story in stories for event_id in story]
                with run.batch() as batch:
                    batch.add_changed("story_events", rows)
                advance(size)


def _stretches(due: list[Row]) -> Iterator[tuple[list[dt.date], int]]:
    days, size = [], 0
    for row in due:
        days.append(row["date"])
        size += row["n"]
        if size >= STRETCH_ARTICLES or row is due[-1]:
            yield days, size
            days, size = [], 0
