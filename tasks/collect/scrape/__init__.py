"""Collect news from AllSides, feeds and portals into the warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager

from p3core.errors import InputError
from p3core.scrape.extraction import extraction_pool
from p3core.scrape.fetcher import Fetcher
from tasks.collect.intake import Counts
from tasks.collect.scrape.allsides import collect_allsides
from tasks.collect.scrape.collector import Collector
from tasks.collect.scrape.feeds import collect_feeds, feeds_to_read
from tasks.collect.scrape.health import check_sources, report_nothing_new
from tasks.collect.scrape.portals import collect_portals, due_excerpts
from tasks.collect.scrape.reparse import reparse_pages
from tasks.collect.scrape.scope import Scope
from tasks.common.settings import ALLSIDES_URL, Settings
from warehouse.runs import Run


def scrape_sources(run: Run, settings: Settings, scope: Scope, excerpts: bool = False) -> Counts:
    """With `excerpts`, also fetch the full text of stored excerpts that came from dumps."""
    if excerpts and not settings.scrape.portals:
        raise InputError("--excerpts fetches from portals, which `portals = false` under [scrape] turns off")
    with _collector(run, settings, scope) as collector:
        feeds = feeds_to_read(collector)
        if not (settings.scrape.allsides or feeds or excerpts):
            raise InputError("there is nothing to scrape: AllSides is turned off, and no outlet asked for has a feed")
        retries = due_excerpts(collector, untried=excerpts)
        if settings.scrape.allsides:
            collect_allsides(collector)
        collect_feeds(collector, feeds)
        collect_portals(collector, retries, is_stored=True)
    check_sources(run)
    report_nothing_new(collector)
    return collector.counts


def read_feeds(run: Run, settings: Settings) -> Counts:
    """Read only the feeds and their new articles. Reporting a failed source is left to the next full scrape."""
    with _collector(run, settings, Scope()) as collector:
        collect_feeds(collector, feeds_to_read(collector))
    return collector.counts


def parse_again(run: Run, settings: Settings, scope: Scope) -> Counts:
    with _collector(run, settings, scope) as collector:
        reparse_pages(collector)
    report_nothing_new(collector)
    return collector.counts


@contextmanager
def _collector(run: Run, settings: Settings, scope: Scope) -> Iterator[Collector]:
    with run.warehouse.lock("scrape"), extraction_pool() as pool:
        collector = Collector(run, settings, scope, _fetcher(settings), pool)
        yield collector
        collector.commit()


def _fetcher(settings: Settings) -> Fetcher:
    """A fetcher that allows private addresses only for the hosts that the user configured."""
    configured = [feed for outlet in settings.outlets.values() for feed in outlet.feeds or ()]
    if settings.scrape.allsides_url != ALLSIDES_URL:
        configured.append(settings.scrape.allsides_url)
    return Fetcher(settings.fetch.allowing(configured))
