"""Gives each new article a split, which never changes afterwards."""

import pyarrow as pa

from p3core.corpus.splits import assign_splits
from warehouse.runs import Run

_VIEWS = """
    CREATE TEMP TABLE new AS SELECT article_id, row_number() OVER (ORDER BY article_id) - 1 AS index
        FROM stored_articles ANTI JOIN stored_splits USING (article_id) WHERE {is_ready};
    CREATE TEMP VIEW by_text AS SELECT article_id, unnest(fingerprints) AS key FROM stored_articles;
    CREATE TEMP VIEW by_event AS SELECT article_id, hash(event_id) AS key FROM event_articles"""
_HAS_EVENT = "article_id IN (SELECT article_id FROM event_articles)"
_LINKS = "SELECT index, key FROM new JOIN {links} USING (article_id)"
_STORED_SPLITS = """
    SELECT index, arg_min(split, list_position(['train', 'validation', 'test'], split))
    FROM new JOIN {links} USING (article_id)
    JOIN (SELECT DISTINCT key, split FROM {links} JOIN stored_splits USING (article_id)) USING (key) GROUP BY index"""


def split_articles(run: Run, waits_for_events: bool = False) -> None:
    """With `waits_for_events`, an article that is still to be grouped is left, so that no event spans two splits."""
    views = _VIEWS.format(is_ready=_HAS_EVENT if waits_for_events else "true")
    with run.warehouse.lock("corpus"), run.batch() as batch, run.warehouse.connect(views) as connection:
        connection.execute(views)
        ids = [row[0] for row in connection.execute("SELECT article_id FROM new ORDER BY index").fetchall()]
        if not ids:
            return
        kinds = ("by_text", "by_event")
        texts, events = (connection.execute(_LINKS.format(links=kind)).fetchnumpy() for kind in kinds)
        stored = (dict(connection.execute(_STORED_SPLITS.format(links=kind)).fetchall()) for kind in kinds)
        splits = assign_splits(ids, (texts["index"], texts["key"]), (events["index"], events["key"]), *stored)
        batch.add("splits", pa.table({"article_id": ids, "split": splits}))
