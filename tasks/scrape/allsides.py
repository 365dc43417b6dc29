"""Collect AllSides' stories and ratings."""

import datetime as dt
import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from urllib.parse import urlsplit

from p3core.progress import progress
from p3core.records import Article, BareEvent
from p3core.scrape.allsides import Story, StoryLink, parse_list, parse_news_page, parse_ratings, parse_story
from p3core.scrape.portal import Fault
from p3core.scrape.response import Response
from tasks.scrape.collector import Collector
from tasks.scrape.history import OUT_OF_SCOPE
from tasks.scrape.portals import collect_portals

log = logging.getLogger(__name__)

LISTS = {"/recent-headline-roundups": 1, "/headline-roundups": 0}  # path: its first page. Today's, then until 2025
RATINGS_PATH = "/media-bias/ratings"
RATINGS_MAX_AGE = dt.timedelta(days=30)
MAX_RATINGS_PAGES = 50
STORIES_AT_ONCE = 10


def collect_allsides(collector: Collector) -> None:
    pages, history, scope = _list_pages(collector), collector.history, collector.scope
    if scope.since or scope.until:
        _walk_dates(collector, pages)
    else:
        new: list[StoryLink] = []
        for number, links in enumerate(pages, 1):
            unseen = [link for link in links if history.outcome("story", link.url) in (None, OUT_OF_SCOPE)]
            new += unseen
            if not unseen or _is_last_page(collector, number):
                break
        # Oldest first: a run that is killed then leaves no gap behind stories that the next run stops at.
        _collect_stories(collector, [link.url for link in reversed(new)])
    if collector.has_list:
        _collect_stories(collector, history.retries("story"))
        _collect_ratings(collector)


def cards_of(collector: Collector, story: Story, response: Response) -> list[Article]:
    return [response.marked(card) for card in story.articles if collector.scope.has(card, collector.outlets)]


def is_news_page(collector: Collector, card: Article) -> bool:
    """Whether the card links to AllSides' own page on the article, which holds the outlet's URL."""
    link, site = urlsplit(card.url or ""), urlsplit(collector.settings.scrape.allsides_url)
    return link.path.startswith("/news/") and link.netloc.removeprefix("www.") in (site.netloc, "allsides.com")


def _list_pages(collector: Collector) -> Iterator[list[StoryLink]]:
    """The links of each page, newest first, until a page adds none."""
    seen: set[str] = set()
    for path, first in LISTS.items():
        for page in count(first):
            response = collector.fetcher.fetch(_on_site(collector, f"{path}?page={page}"))
            found = parse_list(response.content, response.final_url) if response.ok else []
            links = [replace(link, url=url) for link in found if (url := _on_site(collector, link.url)) not in seen]
            is_empty = response.ok and not found
            collector.log("list", response, Fault("empty", "the page lists no story") if is_empty else None)
            if not links:
                break
            seen.update(link.url for link in links)
            collector.has_list = True
            yield links
        if seen or not (response.ok or response.status == 404):  # a refusal is not to be tried another way
            return


def _walk_dates(collector: Collector, pages: Iterator[list[StoryLink]]) -> None:
    scope, pages_in_scope = collector.scope, 0
    for links in pages:
        wanted = [link.url for link in links if scope.has_day(link.date)]
        days = [*_collect_stories(collector, wanted), *(link.date for link in links if link.date)]
        pages_in_scope += not days or any(map(scope.has_day, days))
        if scope.since:
            if days and sorted(days)[len(days) // 2] < scope.since:  # the middle one: a stray old story ends nothing
                return
        elif _is_last_page(collector, pages_in_scope):
            return


def _is_last_page(collector: Collector, number: int) -> bool:
    if is_last := number >= collector.settings.scrape.max_list_pages:
        log.info("AllSides: stopping after %d pages of the story list. --since DATE goes further back.", number)
    return is_last


def _collect_stories(collector: Collector, urls: list[str]) -> list[dt.date]:
    """Collect those of the stories that are wanted, and return their dates."""
    history, days = collector.history, []
    urls = [url for url in urls if history.is_due("story", url) or history.outcome("story", url) == OUT_OF_SCOPE]
    with progress("Fetching stories", len(urls)) as advance:
        for start in range(0, len(urls), STORIES_AT_ONCE):
            group = urls[start : start + STORIES_AT_ONCE]
            held = [url for url in group if history.outcome("story", url) == OUT_OF_SCOPE]
            kept = {page.url: page for page in collector.kept_pages("story", held)}
            pages = [kept.get(url) or collector.fetcher.fetch(url) for url in group]
            stories = [(page, parse_story(page.content, page.url, page.url) if page.ok else None) for page in pages]
            cards = [card for page, story in stories if story for card in cards_of(collector, story, page)]
            collect_portals(collector, [_with_portal_url(collector, card) for card in cards])
            for page, story in stories:  # only now: a story that is logged is not fetched again
                _log_story(collector, page, story, was_kept=page.url in kept)
            days += [story.event.date for _, story in stories if story and story.event.date]
            collector.commit_if_due()
            advance(len(group))
    return days


def _log_story(collector: Collector, page: Response, story: Story | None, was_kept: bool) -> None:
    fault = Fault("not_a_story", "the page is not a story") if page.ok and not story else None
    if story and len(cards_of(collector, story, page)) < len(story.articles):
        fault = Fault(OUT_OF_SCOPE, "some of its articles are outside --since, --until or --outlet")
    elif story and not story.articles:
        collector.records.append(BareEvent(page.url, 1, page.marked_event(story.event)))
    if not (was_kept and fault):
        collector.log("story", page, fault)
    if not was_kept:
        collector.keep_page("story", page)


def _with_portal_url(collector: Collector, card: Article) -> Article:
    if not is_news_page(collector, card):
        return card
    response = collector.fetcher.fetch(_on_site(collector, str(card.url)))
    url = parse_news_page(response.content) if response.ok else None
    collector.log(
        "link", response, Fault("no_link", "the page links to no article") if response.ok and not url else None
    )
    return replace(card, url=url)


def _collect_ratings(collector: Collector) -> None:
    if collector.history.age("ratings", _on_site(collector, RATINGS_PATH)) < RATINGS_MAX_AGE:
        return
    seen: set[str] = set()
    for page in range(MAX_RATINGS_PAGES):
        response = collector.fetcher.fetch(_on_site(collector, f"{RATINGS_PATH}?page={page}" if page else RATINGS_PATH))
        ratings = parse_ratings(response.content, "AllSides") if response.ok else []
        collector.log(
            "ratings", response, Fault("empty", "the page rates no outlet") if response.ok and not ratings else None
        )
        collector.keep_page("ratings", response)
        if not (new := [rating for rating in ratings if rating.outlet not in seen]):
            return
        seen.update(rating.outlet for rating in new)
        collector.records += new


def _on_site(collector: Collector, url: str) -> str:
    """The URL's path on the configured site, so that a mirror's or an archive's links stay on it."""
    parts = urlsplit(url)
    return f"{collector.settings.scrape.allsides_url.rstrip('/')}{parts.path}{'?' * bool(parts.query)}{parts.query}"
