"""Telling an article from what portals serve in its place."""

import re
from dataclasses import dataclass

from lxml.html import HtmlElement

from p3core.scrape.portal_body import PROSE_CHARS, prose_length, share_found, stems
from p3core.scrape.portal_metadata import Metadata, is_home
from p3core.scrape.portal_walls import PAYWALL, find_wall

# Lengths in characters
MIN_BODY = 200  # less is a caption
BLURB = 600  # less is a blurb, on a page that says it is a video, a live blog or paywalled
TEASER = 1500  # more is an article, however it ends
MENU_LINE = 25  # the mean line of a menu is shorter
WALL = 4000  # more is not searched for a wall's wording

_CUT_SHORT = re.compile(r"(?:\.\.\.|…|\. \. \.)[\])]?\s?(?:(?:read|continue) (?:more|on|reading)\W{0,3})?$", re.I)
_MOJIBAKE = re.compile("\ufffd|â€|Ã[\xa0-\xbf]")


@dataclass(frozen=True, slots=True)
class Fault:
    """Why a page gave no article: one word for `fetches.outcome`, and a sentence for people."""

    outcome: str
    detail: str

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}"


@dataclass(frozen=True, slots=True)
class Page:
    """What was read from a page, and what was expected of it."""

    tree: HtmlElement
    metadata: Metadata
    text: str
    url: str | None
    requested_url: str | None
    expected_headline: str | None
    excerpt: str | None


def find_fault(page: Page) -> Fault | None:
    """The first fault that the page has. The more telling ones come first: a wall has no body either."""
    checks = (_wall, _home_page, _teaser, _no_body, _garbled, _wrong_article)
    return next(filter(None, (check(page) for check in checks)), None)


def _wall(page: Page) -> Fault | None:
    if len(page.text) > WALL:
        return None
    text = page.text
    if len(text) < MIN_BODY and not page.metadata.kinds:  # trafilatura discards what looks like a banner
        text = "\n".join(filter(None, map(str.strip, page.tree.xpath("//body//text()"))))[:WALL]
    if wall := find_wall(page.tree.findtext(".//title") or "", text):
        return Fault(wall.outcome, wall.detail)
    refreshes = page.tree.xpath('//meta[translate(@http-equiv, "REFSH", "refsh")="refresh"]/@content')
    if len(page.text) < BLURB and any(re.match(r"\s*\d\d?\s*[;,]\s*\S", refresh) for refresh in refreshes):
        return Fault("interstitial", "the page only forwards the browser to another")
    return None


def _home_page(page: Page) -> Fault | None:
    is_article = "article" in page.metadata.kinds
    if page.url and page.requested_url and not is_home(page.requested_url):
        asked, served = (re.sub(r"^\w+://[^/]*|[?#].*", "", url).rstrip("/") for url in (page.requested_url, page.url))
        is_section = served and asked.startswith(served + "/") and not is_article and not re.search(r"\d|-.*-", served)
        if is_home(page.url) or is_section:
            return Fault("home_page", f"the article's address leads to the front page {page.url}")
    if not is_article and is_home(page.metadata.declared_url or page.url or "-"):
        headlines = page.tree.xpath("//h2[.//a or parent::a] | //h3[.//a or parent::a]")
        if (page.url and is_home(page.url)) or (len(headlines) >= 5 and not (_fit(page) or 0) > 0.7):
            return Fault("home_page", "the page is the site's front page")
    return None


def _teaser(page: Page) -> Fault | None:
    size = len(page.text)
    if size > TEASER:
        return None
    prose = [line for line in page.text.splitlines() if len(line) >= PROSE_CHARS]
    if any(_CUT_SHORT.search(ending[-40:]) for ending in (page.text, *prose[-1:])):
        return Fault("teaser", f"the text breaks off with an ellipsis within {size} characters")
    is_blurb = size < BLURB and (page.metadata.is_paywalled or PAYWALL.search("\n".join(page.tree.itertext())))
    if is_blurb or PAYWALL.search(page.text):
        return Fault("teaser", f"a paywall shows only {size} characters")
    return None


def _no_body(page: Page) -> Fault | None:
    size, kinds = len(page.text), page.metadata.kinds
    is_video = ("video" in kinds and "article" not in kinds) or re.search("/videos?/", page.url or "")
    what = "live blog" if "live" in kinds else "video page" if is_video else "page"
    if size < (MIN_BODY if what == "page" else BLURB):
        return Fault("no_body", f"the {what} has only {size} characters of text")
    is_menu = size / (page.text.count("\n") + 1) < MENU_LINE or (size < TEASER and "article" not in kinds)
    if is_menu and prose_length(page.text) < MIN_BODY / 2:
        return Fault("no_body", f"the {what} has only short lines, such as links and captions")
    return None


def _garbled(page: Page) -> Fault | None:
    if len(_MOJIBAKE.findall(page.text)) > max(2, len(page.text) / 1000):
        return Fault("garbled", "the page mixes character encodings, which leaves its text garbled")
    return None


def _wrong_article(page: Page) -> Fault | None:
    fit = _fit(page)
    if fit is not None and fit < 0.3:
        return Fault("wrong_article", f"the page holds {page.metadata.headline!r}, not the article that was linked")
    return None


def _fit(page: Page) -> float | None:
    """How much of the expected wording the page has; None if too little was expected to tell."""
    found = f"{page.metadata.headline or ''} {page.text}"
    clues = [clue for clue in (page.expected_headline, page.excerpt) if len(stems(clue)) >= 4]
    return max((share_found(clue, found) for clue in clues), default=None)
