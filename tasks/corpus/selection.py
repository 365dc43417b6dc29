"""Which articles a run generates for: the same ones every time."""

import datetime as dt

from tasks.corpus.articles import STORED_READABLE
from warehouse.runs import Run

_DATED = f"""SELECT article_id, max(coalesce(e.date, a.date)) AS day, arg_max(event_id, (e.date, event_id)) AS event_id
            FROM {STORED_READABLE} a LEFT JOIN event_articles USING (article_id) LEFT JOIN events e USING (event_id)
            GROUP BY article_id"""


def newest_articles(
    run: Run, limit: int | None, since: dt.date | None = None, until: dt.date | None = None
) -> list[str]:
    """The ids of the `limit` articles of the newest events, newest first."""
    sql = f"""SELECT article_id FROM ({_DATED}) WHERE ($1::DATE IS NULL OR day >= $1)
              AND ($2::DATE IS NULL OR day <= $2)
              ORDER BY day DESC NULLS LAST, event_id, article_id LIMIT $3"""
    return [row["article_id"] for row in run.warehouse.rows(sql, since, until, limit)]


def recent_articles(run: Run, days: int) -> list[str]:
    """Those of the last `days` days that have news. A date in the future does not move the window."""
    sql = f"""SELECT article_id FROM ({_DATED}) QUALIFY day > least(max(day) OVER (), $1::DATE) - $2::INTEGER
              ORDER BY day DESC, event_id, article_id"""
    return [row["article_id"] for row in run.warehouse.rows(sql, dt.date.today(), days)]
