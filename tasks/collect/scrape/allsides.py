"""Collect from AllSides: how far back in its list to go, and its ratings."""

import datetime as dt
import logging

from p3core.scrape.allsides import parse_ratings
from p3core.scrape.portal import Fault
from tasks.collect.scrape.collector import Collector
from tasks.collect.scrape.history import OUT_OF_SCOPE
from tasks.collect.scrape.stories import collect_stories
from tasks.collect.scrape.story_list import StoryList, on_site

log = logging.getLogger(__name__)

RATINGS_PATH = "/media-bias/ratings"
RATINGS_MAX_AGE = dt.timedelta(days=30)
MAX_RATINGS_PAGES = 50


def collect_allsides(collector: Collector) -> None:
    pages = StoryList(collector)
    if collector.scope.since or collector.scope.until:
        _walk_dates(collector, pages)
    else:
        _walk_new(collector, pages)
    if pages.has_answered:
        collect_stories(collector, collector.history.retries("story"))
        _collect_ratings(collector)


def _walk_new(collector: Collector, pages: StoryList) -> None:
    new: list[str] = []
    for number, links in enumerate(pages, 1):
        unseen = [link.url for link in links if collector.history.outcome("story", link.url) in (None, OUT_OF_SCOPE)]
        new += unseen
        if (pages.was_caught_up and not unseen) or _is_last_page(collector, number):
            break
    collect_stories(collector, new[::-1])  # oldest first: they are the next to drop off the pages read
    if not collector.scope.outlets:
        pages.mark_caught_up()


def _walk_dates(collector: Collector, pages: StoryList) -> None:
    scope, pages_in_scope = collector.scope, 0
    for links in pages:
        wanted = [link.url for link in links if scope.has_day(link.date)]
        days = [*collect_stories(collector, wanted), *(link.date for link in links if link.date)]
        days = days or _stored_days(collector, wanted)
        pages_in_scope += not days or any(map(scope.has_day, days))
        # The median, so that one stray old story does not stop the walk.
        if scope.since and days and sorted(days)[len(days) // 2] < scope.since:
            return
        if not scope.since and _is_last_page(collector, pages_in_scope):
            return


def _stored_days(collector: Collector, urls: list[str]) -> list[dt.date]:
    """The stored dates of these stories, for a list page that shows no dates."""
    sql = "SELECT date FROM events WHERE date IS NOT NULL AND list_contains(?::VARCHAR[], url)"
    return [row["date"] for row in collector.run.warehouse.rows(sql, urls)]


def _is_last_page(collector: Collector, number: int) -> bool:
    if is_last := number >= collector.settings.scrape.max_list_pages:
        log.info("AllSides: stopping after %d pages of the story list. --since DATE goes further back.", number)
    return is_last


def _collect_ratings(collector: Collector) -> None:
    url, history = on_site(collector, RATINGS_PATH), collector.history
    if history.age("ratings", url) < RATINGS_MAX_AGE and not history.is_due("ratings", url):
        return
    seen: set[str] = set()
    for page in range(MAX_RATINGS_PAGES):
        response = collector.fetcher.fetch(f"{url}?page={page}" if page else url)
        ratings = parse_ratings(response.content, "AllSides")
        collector.log("ratings", response, None if ratings else Fault("empty", "the page rates no outlet"))
        collector.keep_page("ratings", response)
        if not (new := [rating for rating in ratings if rating.outlet not in seen]):
            break
        seen.update(rating.outlet for rating in new)
        collector.records += new
    if seen:
        collector.commit()
        collector.reload_ratings()
