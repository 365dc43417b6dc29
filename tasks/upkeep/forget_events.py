"""Removes quotations of forgotten articles from the titles and summaries of the events that remain."""

from collections import defaultdict

import numpy as np

from p3core.corpus.words import hash_words, ngrams
from warehouse.store import IN_LIST, Row, Warehouse

QUOTE_WORDS = 8  # this many words in a row are a quotation, and no coincidence
MIN_HEADLINE_WORDS = 4  # a shorter headline can be in any sentence by chance

_MEMBERS = f"""
    SELECT event_id, headline, text, origin, article_id {IN_LIST} AS is_gone
    FROM event_articles JOIN stored_articles USING (article_id) WHERE event_id {IN_LIST}"""


def events_without(warehouse: Warehouse, ids: list[str]) -> list[Row]:
    """The cleaned rows of the events that have one of these articles, and other articles too.

    A title that quotes only removed articles is replaced by another article's headline. Such a summary is dropped.
    """
    shared = f"""SELECT event_id FROM event_articles GROUP BY 1
                 HAVING count(*) FILTER (article_id {IN_LIST}) BETWEEN 1 AND count(*) - 1"""
    rows = warehouse.rows(
        f"SELECT * EXCLUDE (run_id, commit_order) FROM stored_events WHERE event_id IN ({shared})", ids
    )
    events = {row["event_id"]: row for row in rows}
    # By event, column and whether the article is removed.
    quoted: dict[tuple[str, str, bool], set[int]] = defaultdict(set)
    headlines: dict[str, list[str]] = defaultdict(list)
    for members in warehouse.chunks(_MEMBERS, ids, list(events)):
        for member in members:
            event = events[member["event_id"]]
            for column in ("title", "summary"):
                quoted[event["event_id"], column, member["is_gone"]] |= _quotations(event[column], member)
            if not member["is_gone"] and member["headline"]:
                headlines[event["event_id"]].append(member["headline"])
            if member["is_gone"] and event["origin"] == member["origin"] and str(event["origin"]).startswith("http"):
                event["origin"] = event["url"]
    for event_id, event in events.items():
        is_orphan = event["origin"] == "grouping" and not quoted[event_id, "title", False]
        if is_orphan or quoted[event_id, "title", True] - quoted[event_id, "title", False]:
            event["title"] = min(headlines[event_id], default=None)
        if quoted[event_id, "summary", True] - quoted[event_id, "summary", False]:
            event["summary"] = None
    return rows


def _quotations(text: str | None, article: Row) -> set[int]:
    """The hashes of the runs of words that the text shares with the article's headline or body."""
    words, found = hash_words(text or ""), set()
    for source in (hash_words(article[column]) for column in ("headline", "text") if text and article[column]):
        length = min(len(source), QUOTE_WORDS) if len(source) >= MIN_HEADLINE_WORDS else max(len(source), len(words), 1)
        found.update(np.intersect1d(ngrams(words, length), ngrams(source, length)).tolist())
    return found
