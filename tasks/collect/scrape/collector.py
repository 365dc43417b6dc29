"""Holds what a scrape has gathered since its last commit: records, the log of requests, and raw pages."""

import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

from p3core.corpus.identity import url_alias
from p3core.records import Article, Record
from p3core.scrape.fetcher import Fetcher
from p3core.scrape.portal import Fault
from p3core.scrape.response import Response
from p3core.sequences import in_batches
from tasks.collect.forgotten import Forgotten
from tasks.collect.intake import Counts, Intake
from tasks.collect.outlets import known_outlets, side_finder
from tasks.collect.scrape.history import LINK_FAILED, History
from tasks.collect.scrape.scope import Scope
from tasks.common.settings import Settings
from warehouse.runs import Run, now
from warehouse.store import IN_LIST, Row

SECONDS_BETWEEN_COMMITS = 30
MAX_PENDING_BYTES = 100_000_000
# Outcomes that may be temporary, and are worth retrying. A paywall teaser or a video page will stay the same.
_TRANSIENT = {"refused", "consent_page", "interstitial", "bot_check", "not_a_story", "no_link", LINK_FAILED}
_PAGE_COLUMNS = ("url", "final_url", "content", "content_type", "may_train", "may_input")


class Collector:
    def __init__(self, run: Run, settings: Settings, scope: Scope, fetcher: Fetcher, pool: ProcessPoolExecutor) -> None:
        self.run, self.settings, self.scope, self.fetcher, self.pool = run, settings, scope, fetcher, pool
        self.outlets = known_outlets(run.warehouse, settings)
        self.history = History(run.warehouse, settings.scrape)
        self.forgotten = Forgotten(run.warehouse)
        self.counts = Counts()
        self.records: list[Record] = []
        self.outlets_seen: set[str | None] = set()  # of the articles committed
        self._fetches: list[Row] = []
        self._pages: list[Row] = []
        self._committed_at = time.monotonic()
        self.reload_ratings()

    def reload_ratings(self) -> None:
        self._side_of = side_finder(self.run.warehouse, self.settings)

    def is_forgotten(self, card: Article) -> bool:
        return self.forgotten.has(self.outlets.resolve(card.outlet, card.url), [url_alias(card.url)], card.url)

    def log(self, kind: str, response: Response, fault: Fault | None = None, card: Article | None = None) -> None:
        """Record a request. `fault` is what was wrong with the answer, if one came; `card` is what it was for."""
        outcome, detail = (
            (fault.outcome, fault.detail) if fault and response.ok else (response.outcome, response.detail)
        )
        row = {
            "kind": kind,
            "url": response.url,
            "final_url": response.final_url,
            "status": response.status,
            "outcome": outcome,
            "detail": detail or None,
            "should_retry": response.should_retry or outcome in _TRANSIENT,
            "fetched_at": now(),
            **(response.version._asdict() if kind == "feed" else {}),
            "outlet": card and self.outlets.resolve(card.outlet, card.url),
            "side": card and self._side_of(card),
        }
        self._fetches.append(row)
        self.history.note(row)

    def keep_page(self, kind: str, response: Response) -> None:
        if response.ok:
            self._pages.append({"kind": kind} | {name: getattr(response, name) for name in _PAGE_COLUMNS})

    def kept_pages(self, kind: str, urls: list[str]) -> Iterator[Response]:
        """The stored pages for these URLs. Pages that are not committed yet are left out."""
        sql = f"SELECT {', '.join(_PAGE_COLUMNS)} FROM stored_pages WHERE kind = ? AND url {IN_LIST}"
        for chunk in self.run.warehouse.chunks(sql, kind, urls, size=20) if urls else []:
            yield from (Response(outcome="ok", status=200, **row) for row in chunk)

    def commit_if_due(self) -> None:
        """Call this only when every logged request has its records, or a kill could lose an article permanently."""
        is_large = sum(len(page["content"]) for page in self._pages) >= MAX_PENDING_BYTES
        if is_large or time.monotonic() - self._committed_at >= SECONDS_BETWEEN_COMMITS:
            self.commit()

    def commit(self) -> None:
        with self.run.warehouse.lock("corpus"), self.run.batch() as batch:
            if self.records:
                intake = Intake(batch, self.settings, self.run.scratch())
                intake.take(self.records)
                self.counts.add(intake.counts)
            batch.add("fetches", self._fetches)
            for pages in in_batches(self._pages, 50):  # small row groups, so that one page is cheap to read
                batch.add("pages", pages)
        self.outlets_seen |= {self.outlets.resolve(r.outlet, r.url) for r in self.records if isinstance(r, Article)}
        self.records, self._fetches, self._pages = [], [], []
        self._committed_at = time.monotonic()
