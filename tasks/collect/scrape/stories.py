"""Collect AllSides' stories, with the articles that their cards link to."""

import datetime as dt
from dataclasses import replace
from urllib.parse import urlsplit

from p3core.progress import progress
from p3core.records import Article, BareEvent
from p3core.scrape.allsides import Story, parse_news_page, parse_story
from p3core.scrape.portal import Fault
from p3core.scrape.response import Response
from p3core.sequences import in_batches
from tasks.collect.scrape.collector import Collector
from tasks.collect.scrape.history import LINK_FAILED, OUT_OF_SCOPE
from tasks.collect.scrape.portals import collect_portals
from tasks.collect.scrape.story_list import on_site

STORIES_AT_ONCE = 10


def collect_stories(collector: Collector, urls: list[str]) -> list[dt.date]:
    """Collect those of the stories that are wanted, and return their dates."""
    history, days = collector.history, []
    urls = [url for url in urls if history.is_due("story", url) or history.outcome("story", url) == OUT_OF_SCOPE]
    with progress("Fetching stories", len(urls)) as advance:
        for group in in_batches(urls, STORIES_AT_ONCE):
            days += _collect_group(collector, group)
            collector.commit_if_due()
            advance(len(group))
    return days


def cards_of(collector: Collector, story: Story, page: Response) -> list[Article]:
    return [page.marked(card) for card in story.articles if collector.scope.has(card, collector.outlets)]


def news_page_of(collector: Collector, card: Article) -> str | None:
    """The URL of AllSides' own /news/ page for the card, if it links to one. That page has the article's real URL."""
    link, site = urlsplit(card.url or ""), urlsplit(collector.settings.scrape.allsides_url)
    is_on_site = link.netloc.removeprefix("www.") in (site.netloc, "allsides.com")
    return on_site(collector, str(card.url)) if is_on_site and link.path.startswith("/news/") else None


def _collect_group(collector: Collector, urls: list[str]) -> list[dt.date]:
    unfinished = [url for url in urls if collector.history.outcome("story", url) in (OUT_OF_SCOPE, LINK_FAILED)]
    kept = {page.url: page for page in collector.kept_pages("story", unfinished)}
    pages = [kept.get(url) or collector.fetcher.fetch(url) for url in urls]
    stories = [(page, parse_story(page.content, page.url, page.url) if page.ok else None) for page in pages]
    cards = [card for page, story in stories if story for card in cards_of(collector, story, page)]
    collect_portals(collector, [_with_portal_url(collector, card) for card in cards], is_shown=False)
    for page, story in stories:  # logged last, because a logged story is not fetched again
        fault = _fault(collector, page, story) if story else Fault("not_a_story", "the page is not a story")
        if story and not story.articles and not fault:
            collector.records.append(BareEvent(page.url, 1, page.marked_event(story.event)))
        if not (page.url in kept and fault and fault.outcome == OUT_OF_SCOPE):
            collector.log("story", page, fault)
        if page.url not in kept:
            collector.keep_page("story", page)
    return [story.event.date for _, story in stories if story and story.event.date]


def _fault(collector: Collector, page: Response, story: Story) -> Fault | None:
    """Why the story must be visited again, or None if it is complete."""
    scope, cards = collector.scope, cards_of(collector, story, page)
    if len(cards) < len(story.articles) or (scope.outlets and not cards) or not scope.has_day(story.event.date):
        return Fault(OUT_OF_SCOPE, "it is wholly or partly outside --since, --until or --outlet")
    for link in filter(None, (news_page_of(collector, card) for card in cards)):
        if collector.history.can_retry("link", link):
            return Fault(LINK_FAILED, f"{link} did not give its article's address")
    return None


def _with_portal_url(collector: Collector, card: Article) -> Article:
    if not (link := news_page_of(collector, card)):
        return card
    before = collector.history.outcome("link", link)
    if before == "ok":
        if kept := list(collector.kept_pages("link", [link])):
            return replace(card, url=parse_news_page(kept[0].content))
    elif not collector.history.is_due("link", link):
        return replace(card, url=None)
    page = collector.fetcher.fetch(link)
    card = replace(card, url=parse_news_page(page.content))
    collector.log("link", page, None if card.url else Fault("no_link", "the page links to no article"))
    collector.keep_page("link", page)
    if (
        before not in (None, "ok") and card.url
    ):  # the excerpt is stored without a URL, so the full text alone would not find it
        collector.records.append(card)
    return card
