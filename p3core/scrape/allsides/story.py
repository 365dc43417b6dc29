"""A story page: one event, its editors' summary, and a card for each article that covers it."""

import datetime as dt
import re
from dataclasses import dataclass

from bs4 import Tag

from p3core.records import Article, Event
from p3core.scrape.allsides.layouts import NEWS_PAGE_LINK, STORY_LAYOUTS, StoryLayout
from p3core.scrape.allsides.markup import absolute, date_of, href, line, paragraphs, parse_part, rating_of

_CREDIT = re.compile(
    r"(?:(?:Written|Revised) by the AllSides staff|This summary was developed with the help of AllSides).*"
)
# In the current layout the canonical link is just the home page, so the path that the menu records is matched too.
_OWN_LINK = re.compile(
    rb'(?:rel="canonical" href="|currentPath&quot;:\[0,&quot;)([^"&\s]{0,200}/story/[^"&\s]{1,500})["&]'
)


@dataclass(frozen=True, slots=True)
class Story:
    """An event, and an excerpt from each of its article cards. A few stories have no cards."""

    event: Event
    articles: list[Article]


def parse_story(content: bytes, origin: str, url: str | None = None) -> Story | None:
    """None for a page that is no story: AllSides answers some story URLs with 200 and an unrelated page.

    The event's URL is `url`, or else the one that the page gives for itself.
    """
    for layout in STORY_LAYOUTS:
        if layout.marker not in content:
            continue
        page = parse_part(content, *layout.within)
        title, dateline = line(page.select_one(layout.title)), page.select_one(layout.date)
        if not title or not dateline:
            continue
        date = date_of(dateline)
        own_link = _OWN_LINK.search(content)
        topic = line(page.select_one(layout.topic))
        event = Event(
            key=_event_key(title, date),
            title=title,
            summary=_CREDIT.sub("", paragraphs(page.select_one(layout.summary)) or "").strip() or None,
            topic=topic and topic.removeprefix("News and Information about "),
            date=date,
            url=absolute(url or (own_link[1].decode(errors="replace") if own_link else None), None),
        )
        cards = enumerate(page.select(layout.card), 1)
        return Story(event, [_article(card, layout, event, origin, position) for position, card in cards])
    return None


def parse_news_page(content: bytes) -> str | None:
    """The portal URL on a /news/ page, which shows an excerpt instead of redirecting."""
    return href(parse_part(content, b"<main", b"</main>").select_one(NEWS_PAGE_LINK), None)


def _event_key(title: str, date: dt.date | None) -> str:
    """Date and title, because one story is served under several slugs. Titles alone recur over the years."""
    return ":".join(("allsides", str(date or ""), "-".join(re.findall(r"\w+", title.casefold()))))


def _article(card: Tag, layout: StoryLayout, event: Event, origin: str, position: int) -> Article:
    link = card.select_one(layout.link)
    # A few links have lost their host. Resolving them would give an AllSides address that does not exist.
    is_whole = link is not None and re.search("^/news/|//", str(link.get("href")))
    return Article(
        origin,
        position,
        headline=line(card.select_one(layout.headline)),
        text=(paragraphs(card.select_one(layout.excerpt)) or "").removesuffix("\n...") or None,
        is_excerpt=True,
        outlet=line(card.select_one(layout.outlet)),
        rating=rating_of(card.select_one(layout.rating_image)),  # the card's label files Mixed under center
        url=href(link, event.url) if is_whole else None,
        date=event.date,
        topic=event.topic,
        event=event,
    )
