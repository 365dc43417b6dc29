"""Collect the entries of RSS and Atom feeds."""

import datetime as dt
import logging
from dataclasses import replace
from typing import NamedTuple

from p3core.corpus.outlets import Outlets
from p3core.errors import InputError
from p3core.records import Article, Reject
from p3core.scrape.feeds import Feed, read_feed
from p3core.scrape.portal import Fault
from p3core.scrape.response import NOT_MODIFIED, Response, Version
from tasks.collect.scrape.collector import Collector
from tasks.collect.scrape.history import STALE
from tasks.collect.scrape.portals import collect_portals, stored_cards
from warehouse.runs import now
from warehouse.store import Row

log = logging.getLogger(__name__)

STALE_AFTER = dt.timedelta(days=30)
# After this long a feed is read in full again, to see whether it is stale and to apply any changed settings.
VERSION_LASTS = dt.timedelta(days=1)
_LAST_WHOLE_READS = f"""
    SELECT url, etag, last_modified, outcome, detail FROM fetches
    WHERE kind = 'feed' AND status = 200 AND fetched_at > ?
    QUALIFY row_number() OVER (PARTITION BY url ORDER BY fetched_at DESC) = 1 AND outcome IN ('ok', '{STALE}')"""


class _Read(NamedTuple):
    response: Response
    fault: Fault | None
    feed: Feed = Feed([], None)

    @property
    def articles(self) -> list[Article]:
        return [self.response.marked(entry) for entry in self.feed.records if isinstance(entry, Article)]


def feeds_to_read(collector: Collector) -> dict[str, str]:
    """The outlet of each feed's URL. An outlet's feeds in p3.toml replace its packaged ones."""
    settings, known = collector.settings, collector.outlets
    feeds = {outlet.name: outlet.feeds for outlet in Outlets()} if settings.scrape.default_feeds else {}
    feeds |= {known.resolve(name) or name: o.feeds for name, o in settings.outlets.items() if o.feeds is not None}
    wanted = [name for name in feeds if collector.scope.has_outlet(name, known) and not collector.forgotten.has(name)]
    return {url: name for name in wanted for url in feeds[name]}


def collect_feeds(collector: Collector, feeds: dict[str, str]) -> None:
    is_filtered = bool(collector.scope.since or collector.scope.until)
    rows = [] if is_filtered else collector.run.warehouse.rows(_LAST_WHOLE_READS, now() - VERSION_LASTS)
    before = {row["url"]: row for row in rows}
    versions = {url: Version(row["etag"], row["last_modified"]) for url, row in before.items()}
    firsts = [
        _first_page(response, feeds[response.url], before.get(response.url))
        for response in collector.fetcher.fetch_all(feeds, versions)
    ]
    firsts.sort(key=lambda read: read.response.url)
    # Older pages come first, so that a killed run leaves no entry hidden behind known ones.
    reads = [page for first in firsts for page in (*_older_pages(collector, first, feeds)[::-1], first)]
    collector.records += [entry for read in reads for entry in read.feed.records if isinstance(entry, Reject)]
    collect_portals(collector, [card for read in reads for card in read.articles if collector.scope.has_day(card.date)])

    # Store a feed's ETag last, and only if no entry was filtered out, because the server will not resend that version.
    for read in firsts:
        url, response = read.response.url, replace(read.response, version=Version()) if is_filtered else read.response
        collector.log("feed", response, read.fault, Article(url, 1, outlet=feeds[url]))
        if read.fault and read.fault.outcome == STALE:
            log.warning("The feed of %s, %s, seems to have stopped: %s.", feeds[url], url, read.fault.detail)


def _first_page(response: Response, outlet: str, before: Row | None) -> _Read:
    if response.status == NOT_MODIFIED and before:
        return _Read(response, Fault(STALE, before["detail"]) if before["outcome"] == STALE else None)
    read = _page(response, outlet)
    newest = max((card.date for card in read.articles if card.date), default=None)
    if newest and now().date() - newest > STALE_AFTER:
        return read._replace(fault=Fault(STALE, f"its newest entry is dated {newest}"))
    return read


def _page(response: Response, outlet: str) -> _Read:
    if not response.ok:
        return _Read(response, None)
    try:
        read = _Read(response, None, read_feed(response.content, response.final_url, outlet, response.content_type))
    except InputError as error:
        return _Read(response, Fault("not_a_feed", str(error)))
    return read if read.articles else read._replace(fault=Fault("empty", "the feed has no usable entry"))


def _older_pages(collector: Collector, first: _Read, feeds: dict[str, str]) -> list[_Read]:
    """Follow the feed's older pages until one has nothing new, or `max_list_pages` is reached."""
    pages, outlet = [first], feeds[first.response.url]
    while (url := pages[-1].feed.next_url) and len(pages) < collector.settings.scrape.max_list_pages:
        has_failed = collector.history.outcome("feed_page", url) not in (None, "ok", "empty")
        is_wanted = has_failed or _has_new(collector, pages[-1].articles)
        if not is_wanted or url in (page.response.url for page in pages):
            break
        pages.append(page := _page(collector.fetcher.fetch(url), outlet))
        collector.log("feed_page", page.response, page.fault, Article(url, 1, outlet=outlet))
    return pages[1:]


def _has_new(collector: Collector, cards: list[Article]) -> bool:
    since = collector.scope.since or dt.date.min
    urls = {str(card.url) for card in cards if (card.date or since) >= since and not collector.is_forgotten(card)}
    return len(stored_cards(collector, list(urls))) < len(urls)
