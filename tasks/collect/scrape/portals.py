"""Turn excerpts into full articles, by fetching their outlets' own pages."""

from collections import defaultdict
from dataclasses import replace
from itertools import filterfalse

from p3core.corpus.identity import url_alias
from p3core.progress import progress
from p3core.records import Article
from p3core.scrape.extraction import extract_all
from p3core.scrape.google_news import is_google_news
from p3core.scrape.portal import Fault
from tasks.collect.scrape.collector import Collector

_BY_ALIAS = """
    SELECT alias, label AS rating, outlet, url, headline, if(is_excerpt, text, NULL) AS text, is_excerpt, date,
           may_train, may_input
    FROM stored_aliases JOIN stored_articles ON article_id = target_id WHERE alias IN (SELECT unnest(?::UBIGINT[]))
    ORDER BY date NULLS FIRST, article_id"""


def collect_portals(collector: Collector, cards: list[Article], is_stored: bool = False, is_shown: bool = True) -> None:
    """Add each excerpt (`card`), as a full article if its page gives one.

    With `is_stored`, the excerpts are already in the warehouse, so they are added only if they have changed.
    """
    stored = dict(stored_cards(collector, [card.url for card in cards if card.url]))
    same_page: dict[int | None, list[Article]] = defaultdict(list)
    for card in filterfalse(collector.is_forgotten, cards):
        url, before = card.url or "", stored.get(card.url or "")
        card = _restricted(card, **collector.fetcher.signals(url))
        card = _restricted(card, before.may_train, before.may_input) if before else card
        has_page = collector.settings.scrape.portals and url and not is_google_news(url)
        is_wanted = has_page and (not before or before.is_excerpt) and collector.history.is_due("article", url)
        same_page[url_alias(url) if is_wanted else None].append(card)
    unwanted = same_page.pop(None, [])
    collector.records += [] if is_stored else unwanted

    wanted = {str(copies[0].url): copies[0] for copies in same_page.values()}
    with progress("Fetching articles", len(wanted), is_shown=is_shown) as advance:
        for response, result in extract_all(collector.fetcher.fetch_all(wanted), wanted, collector.pool):
            copies = same_page[url_alias(response.url)]
            first, *others = (_restricted(card, response.may_train, response.may_input) for card in copies)
            collector.log("article", response, result if isinstance(result, Fault) else None, first)
            collector.keep_page("article", response)
            if isinstance(result, Article):
                collector.records += [result, *others]
            elif not is_stored or first != copies[0]:
                collector.records += [first, *others]
            collector.commit_if_due()
            advance(1)


def _restricted(card: Article, may_train: bool, may_input: bool) -> Article:
    """Apply the publisher's content signals to an excerpt, wherever the excerpt was read."""
    return replace(card, may_train=card.may_train and may_train, may_input=card.may_input and may_input)


def due_excerpts(collector: Collector, untried: bool) -> list[Article]:
    """The stored excerpts whose page is due for another attempt and, with `untried`, those never tried."""
    urls = collector.history.retries("article")
    if untried:
        sql = "SELECT url FROM articles WHERE is_excerpt AND url IS NOT NULL"
        urls += [row["url"] for row in collector.run.warehouse.rows(sql)]
    cards = (card for _, card in stored_cards(collector, urls))
    return [card for card in cards if card.is_excerpt and collector.scope.has(card, collector.outlets)]


def stored_cards(collector: Collector, urls: list[str]) -> list[tuple[str, Article]]:
    """The latest stored article for each URL that has one, without its text unless that is an excerpt."""
    aliases = {url: alias for url in urls if (alias := url_alias(url))}
    rows = collector.run.warehouse.rows(_BY_ALIAS, list(aliases.values())) if aliases else []
    stored = {row.pop("alias"): Article("", 1, **row) for row in rows}
    return [(url, replace(stored[alias], origin=url, url=url)) for url, alias in aliases.items() if alias in stored]
