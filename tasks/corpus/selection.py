"""Which articles a run summarises and flips. The same selection always gives the same articles."""

import datetime as dt
from dataclasses import dataclass

from tasks.corpus.articles import STORED_READABLE
from warehouse.store import Warehouse

_CHOSEN = f"""
    SELECT article_id FROM (
        SELECT article_id, max(coalesce(e.date, a.date)) AS day, arg_max(event_id, (e.date, event_id)) AS event_id
        FROM {STORED_READABLE} a LEFT JOIN event_articles USING (article_id) LEFT JOIN events e USING (event_id)
        GROUP BY article_id)
    WHERE ($2::DATE IS NULL OR day >= $2) AND ($3::DATE IS NULL OR day <= $3)
    QUALIFY $4::INTEGER IS NULL OR day > least(max(day) OVER (), $5::DATE) - $4::INTEGER
    ORDER BY day DESC NULLS LAST, event_id, article_id LIMIT $1"""


@dataclass(frozen=True)
class Selection:
    """Articles are selected by the date of their event, so that a date range never splits an event."""

    limit: int | None = None
    since: dt.date | None = None
    until: dt.date | None = None
    days: int | None = None  # counted back from the newest article, or from today if that is dated in the future

    def article_ids(self, warehouse: Warehouse) -> list[str]:
        """Newest first."""
        rows = warehouse.rows(_CHOSEN, self.limit, self.since, self.until, self.days, dt.date.today())
        return [row["article_id"] for row in rows]
