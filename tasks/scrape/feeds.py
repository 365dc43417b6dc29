"""Collect the entries of RSS and Atom feeds."""

from p3core.corpus.outlets import Outlets
from p3core.errors import InputError
from p3core.records import Article, Reject
from p3core.scrape.feeds import read_feed
from p3core.scrape.portal import Fault
from tasks.scrape.collector import Collector
from tasks.scrape.portals import collect_portals


def feeds_to_read(collector: Collector) -> dict[str, str]:
    """The outlet of each feed's URL. An outlet's feeds in p3.toml replace its packaged ones."""
    settings, known = collector.settings, collector.outlets
    feeds = {outlet.name: outlet.feeds for outlet in Outlets()} if settings.scrape.default_feeds else {}
    feeds |= {known.resolve(name) or name: o.feeds for name, o in settings.outlets.items() if o.feeds is not None}
    wanted = [name for name in feeds if collector.scope.has_outlet(name, known) and not collector.forgotten.has(name)]
    return {url: name for name in wanted for url in feeds[name]}


def collect_feeds(collector: Collector, feeds: dict[str, str]) -> None:
    cards: list[Article] = []
    for response in collector.fetcher.fetch_all(feeds):
        outlet, entries, fault = feeds[response.url], [], None
        if response.ok:
            try:
                entries = read_feed(response.content, response.final_url, outlet, response.content_type).records
                if not any(isinstance(entry, Article) for entry in entries):
                    fault = Fault("empty", "the feed has no usable entry")
            except InputError as error:
                fault = Fault("not_a_feed", str(error))
        collector.log("feed", response, fault, Article(response.url, 1, outlet=outlet))
        collector.records += [entry for entry in entries if isinstance(entry, Reject)]
        cards += [response.marked(e) for e in entries if isinstance(e, Article) and collector.scope.has_day(e.date)]
    collect_portals(collector, sorted(cards, key=lambda card: (card.origin, card.position)))
