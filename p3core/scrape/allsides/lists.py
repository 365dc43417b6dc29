"""A page of the story list."""

import datetime as dt
from dataclasses import dataclass
from urllib.parse import urldefrag

from bs4 import Tag

from p3core.scrape.allsides.layouts import LIST_LAYOUTS, ListLayout
from p3core.scrape.allsides.markup import date_of, href, line, parse_part


@dataclass(frozen=True, slots=True)
class StoryLink:
    """One row of the list. Some rows show no date or topic."""

    url: str
    title: str | None = None
    date: dt.date | None = None
    topic: str | None = None


def parse_list(content: bytes, url: str | None) -> list[StoryLink]:
    """Each story on the page once, in the page's order. `url` is where the page came from."""
    for layout in LIST_LAYOUTS:
        anchors: dict[str, list[Tag]] = {}
        for anchor in parse_part(content, *layout.within).select(layout.link):
            if target := href(anchor, url):
                anchors.setdefault(urldefrag(target).url, []).append(anchor)
        if anchors:
            rows = _rows(anchors)
            return [_story_link(target, anchors[target], rows[target], layout) for target in anchors]
    return []


def _rows(anchors: dict[str, list[Tag]]) -> dict[str, Tag]:
    """For each story, the largest element that links to no other story."""
    owners: dict[int, str | None] = {}  # by id(), since tags compare by content; None where stories share it
    for target, links in anchors.items():
        for parent in links[0].parents:
            if owners.get(id(parent), target) is None:
                break
            owners[id(parent)] = None if id(parent) in owners else target
    rows = {}
    for target, links in anchors.items():
        row = links[0]
        while row.parent and owners[id(row.parent)]:
            row = row.parent
        rows[target] = row
    return rows


def _story_link(url: str, anchors: list[Tag], row: Tag, layout: ListLayout) -> StoryLink:
    headings = [anchor for anchor in anchors if anchor.parent and anchor.parent.name == "h2"]
    title = next(filter(None, map(line, headings + anchors)), None)
    return StoryLink(url, title, date_of(row.select_one(layout.date)), line(row.select_one(layout.topic)))
