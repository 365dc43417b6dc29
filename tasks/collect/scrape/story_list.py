"""AllSides' list of stories, page by page, and the addresses of the configured site."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from urllib.parse import urlsplit

from p3core.scrape.allsides import StoryLink, parse_list
from p3core.scrape.portal import Fault
from p3core.scrape.response import Response
from tasks.collect.scrape.collector import Collector

log = logging.getLogger(__name__)

# The paths of the list, each with the number of its first page. The second was used until 2025.
LISTS = {"/recent-headline-roundups": 1, "/headline-roundups": 0}
CAUGHT_UP = "every newer story is collected"  # marks the last page that a complete, unfiltered run read
_LAST_DETAIL = "SELECT detail FROM fetches WHERE kind = 'list' ORDER BY fetched_at DESC LIMIT 1"


class StoryList:
    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._last_page: Response | None = None
        self._is_cut_short = False
        # After a run that was killed, filtered or refused, stories may be missing behind those that are known.
        self.was_caught_up = collector.run.warehouse.rows(_LAST_DETAIL) == [{"detail": CAUGHT_UP}]

    @property
    def has_answered(self) -> bool:
        return self._last_page is not None

    def __iter__(self) -> Iterator[list[StoryLink]]:
        """The links of each page, newest first, until a page adds none."""
        collector, seen = self._collector, set[str]()
        for path, first in LISTS.items():
            for page in count(first):
                response = collector.fetcher.fetch(on_site(collector, f"{path}?page={page}"))
                found = parse_list(response.content, response.final_url) if response.ok else []
                links = [replace(link, url=on_site(collector, link.url)) for link in found]
                collector.log("list", response, None if found else Fault("empty", "the page lists no story"))
                if not (links := [link for link in links if link.url not in seen]):
                    break
                seen.update(link.url for link in links)
                self._last_page = response
                yield links
            self._is_cut_short = not (response.ok or response.status == 404)
            if seen and self._is_cut_short:
                log.warning(
                    "AllSides: %s failed (%s). The next run will read the rest of the list.",
                    response.url,
                    response.detail,
                )
            if seen or self._is_cut_short:  # after a refusal, do not try the other path
                return

    def mark_caught_up(self) -> None:
        if self._last_page and not self._is_cut_short:
            self._collector.log("list", replace(self._last_page, detail=CAUGHT_UP))


def on_site(collector: Collector, url: str) -> str:
    """The URL's path on the configured site, so that a mirror's or an archive's links stay on it."""
    parts = urlsplit(url)
    return f"{collector.settings.scrape.allsides_url.rstrip('/')}{parts.path}{'?' * bool(parts.query)}{parts.query}"
