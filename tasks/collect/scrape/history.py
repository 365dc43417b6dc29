"""What earlier runs fetched, and so what is left to fetch."""

import datetime as dt
from typing import NamedTuple

from p3core.corpus.urls import url_key
from tasks.common.settings import ScrapeSettings
from warehouse.runs import now
from warehouse.store import Row, Warehouse

OUT_OF_SCOPE = "out_of_scope"  # the outcome of a story that --since, --until or --outlet kept wholly or partly out
LINK_FAILED = "link_failed"  # of a story that is stored, but lacks the URL of an article behind a /news/ page
STALE = "stale"  # of a feed whose newest entry is old


class _Past(NamedTuple):
    url: str
    outcome: str
    should_retry: bool
    fetched_at: dt.datetime
    attempts: int


class History:
    def __init__(self, warehouse: Warehouse, settings: ScrapeSettings) -> None:
        self._settings = settings
        self._started_at = now()
        self._past: dict[tuple[str, str], _Past] = {}
        sql = """SELECT kind, url, status, outcome, should_retry, fetched_at FROM fetches
                 WHERE kind NOT IN ('list', 'feed') ORDER BY fetched_at"""
        for chunk in warehouse.chunks(sql):
            for row in chunk:
                self.note(row)

    def note(self, fetch: Row) -> None:
        key = _key(fetch["kind"], fetch["url"])
        # A request that was skipped because its host was paused does not count as an attempt.
        was_asked = fetch["outcome"] != "rate_limited" or fetch["status"] is not None
        attempts = (self._past[key].attempts if key in self._past else 0) + was_asked
        self._past[key] = _Past(fetch["url"], fetch["outcome"], fetch["should_retry"], fetch["fetched_at"], attempts)

    def outcome(self, kind: str, url: str) -> str | None:
        """The outcome of the last fetch, or None if there was none."""
        past = self._past.get(_key(kind, url))
        return past.outcome if past else None

    def age(self, kind: str, url: str) -> dt.timedelta:
        past = self._past.get(_key(kind, url))
        return now() - past.fetched_at if past else dt.timedelta.max

    def can_retry(self, kind: str, url: str) -> bool:
        """Whether the last failure may be temporary, and the page has attempts left."""
        past = self._past.get(_key(kind, url))
        return past is not None and past.should_retry and past.attempts < self._settings.max_attempts

    def is_due(self, kind: str, url: str) -> bool:
        """Whether the page was never tried, or can be retried and its last attempt was long enough ago."""
        past = self._past.get(_key(kind, url))
        return past is None or (
            self.can_retry(kind, url)
            and past.fetched_at < self._started_at
            and self.age(kind, url) >= dt.timedelta(hours=self._settings.retry_after_hours)
        )

    def retries(self, kind: str) -> list[str]:
        return [
            p.url for (each, _), p in self._past.items() if each == kind and p.should_retry and self.is_due(kind, p.url)
        ]


def _key(kind: str, url: str) -> tuple[str, str]:
    return kind, url_key(url) or url
