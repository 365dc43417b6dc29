"""Detects pages that a site serves instead of the article, such as paywalls, bot checks and front pages."""

import re
from dataclasses import dataclass

from lxml.html import HtmlElement

from p3core.scrape.portal_metadata import Metadata, is_home
from p3core.scrape.portal_text import PROSE_CHARS, ends_a_sentence, prose_length, share_found, stems
from p3core.scrape.portal_walls import PAYWALL, find_wall

# Lengths in characters
MIN_BODY = 200  # a shorter text is a caption, unless it is a sentence on a page marked as an article
MIN_SENTENCE = 40
BLURB = 600  # on a video page or live blog, a shorter text is only a blurb
TEASER = 1500  # a longer text is never treated as a paywall's teaser
WALL = 4000  # a longer text is not searched for the wording of a bot check or banner

_CUT_SHORT = re.compile(r"(?:\.\.\.|…|\. \. \.)[\])]?\s?(?:(?:read|continue) (?:more|on|reading)\W{0,3})?$", re.I)
_SIGN_OFF = re.compile(r"\(?(?:reporting|editing) by|all rights reserved|contributed to this report", re.I)
_SHOWN_TEXT = "//body//text()[not(ancestor::footer | ancestor::nav | ancestor::aside | ancestor::dialog)]"
_MIN_CARDS = 3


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
    cards: list[set[str]]  # the lines of each box that leads to another page
    url: str | None
    requested_url: str | None
    expected_headline: str | None
    excerpt: str | None


def find_fault(page: Page) -> Fault | None:
    """The page's first fault. Specific checks come before general ones, since a bot check also has no body."""
    checks = (_wall, _home_page, _section_front, _teaser, _no_body, _garbled, _wrong_article)
    return next(filter(None, (check(page) for check in checks)), None)


def _wall(page: Page) -> Fault | None:
    if len(page.text) > WALL:
        return None
    text = page.text
    if len(text) < MIN_BODY and not page.metadata.kinds:  # trafilatura discards what looks like a banner
        text = "\n".join(filter(None, map(str.strip, page.tree.xpath("//body//text()"))))[:WALL]
    if wall := find_wall(page.tree.findtext(".//title") or "", text):
        return Fault(wall.outcome, wall.detail)
    refreshes = page.tree.xpath(
        '//meta[translate(@http-equiv, "REFSH", "refsh")="refresh"][not(parent::noscript)]/@content'
    )
    is_blurb = len(page.text) < (MIN_BODY if page.metadata.is_story else BLURB)
    if is_blurb and any(re.match(r"\s*\d\d?\s*[;,]\s*\S", refresh) for refresh in refreshes):
        return Fault("interstitial", "the page only forwards the browser to another")
    return None


def _home_page(page: Page) -> Fault | None:
    is_article = "article" in page.metadata.kinds
    if page.url and page.requested_url and not is_home(page.requested_url):
        asked, served = (re.sub(r"^\w+://[^/]*|[?#].*", "", url).rstrip("/") for url in (page.requested_url, page.url))
        is_section = served and asked.startswith(served + "/") and not is_article and not re.search(r"\d|-.*-", served)
        if is_home(page.url) or is_section:
            return Fault("home_page", f"the article's address leads to the front page {page.url}")
    if not is_article and page.url and is_home(page.url):
        return Fault("home_page", "the page is the site's front page")
    return None


def _section_front(page: Page) -> Fault | None:
    """Detect a page that is mostly teasers for others. Open Graph is ignored: many sites call every page an article."""
    if page.metadata.is_story or len(page.cards) < _MIN_CARDS:
        return None
    of_cards = set().union(*page.cards)
    own = prose_length("\n".join(line for line in page.text.splitlines() if line not in of_cards))
    is_list = own < min(BLURB, prose_length(page.text) / 4) or (not own and len(page.cards) >= 2 * _MIN_CARDS)
    if is_list and len(page.text) >= MIN_BODY:
        return Fault("home_page", "the page is a front or section page, which lists articles and holds none")
    return None


def _teaser(page: Page) -> Fault | None:
    """Detect a paywall's teaser by signs that the text is incomplete, since sites put paywall markup on every page."""
    size = len(page.text)
    if size > TEASER:
        return None
    lines = page.text.splitlines()
    prose = [line for line in lines if len(line) >= PROSE_CHARS and not PAYWALL.search(line)]
    if any(_CUT_SHORT.search(ending[-40:]) for ending in (page.text, *prose[-1:])):
        return Fault("teaser", f"the text breaks off with an ellipsis within {size} characters")
    if prose and _SIGN_OFF.search("\n".join(lines[-3:])) and not PAYWALL.search(page.text):
        return None
    after_the_opening = page.text[page.text.index(prose[0]) :] if prose else page.text
    is_prompted = PAYWALL.search(after_the_opening) or (size < BLURB and PAYWALL.search(_what_follows(page)))
    is_partial = (page.metadata.n_words or 0) > 2 * len(page.text.split()) + 50
    is_unfinished = size < BLURB and prose and not any(map(ends_a_sentence, (prose[-1], lines[-1])))
    if is_prompted or (page.metadata.is_paywalled and (is_partial or is_unfinished)):
        return Fault("teaser", f"a paywall shows only {size} characters")
    return None


def _what_follows(page: Page) -> str:
    """What a reader sees straight after the text. Where there is no text, all that the page shows."""
    shown = " ".join(" ".join(page.tree.xpath(_SHOWN_TEXT)).split())
    ending = " ".join(page.text.split()[-3:])
    return shown.rpartition(ending)[2][:150] if ending and ending in shown else "" if page.text else shown


def _no_body(page: Page) -> Fault | None:
    size, kinds, prose = len(page.text), page.metadata.kinds, prose_length(page.text)
    is_video = ("video" in kinds and "article" not in kinds) or re.search("/videos?/", page.url or "")
    what = "live blog" if "live" in kinds else "video page" if is_video else "page"
    is_article = "article" in kinds or page.metadata.is_story or page.tree.find(".//article//h1") is not None
    is_flash = is_article and prose >= MIN_SENTENCE and any(map(ends_a_sentence, page.text.splitlines()))
    if size < (BLURB if what != "page" else MIN_SENTENCE if is_flash else MIN_BODY):
        return Fault("no_body", f"the {what} has only {size} characters of text")
    words_a_line = len(page.text.split()) / (page.text.count("\n") + 1)
    is_menu = words_a_line < 4 or (size < TEASER and not is_article)
    if is_menu and prose < min(MIN_BODY, size) / 2:
        return Fault("no_body", f"the {what} has only short lines, such as links and captions")
    return None


def _garbled(page: Page) -> Fault | None:
    if page.text.count("\ufffd") > max(2, len(page.text) / 1000):
        return Fault("garbled", "the text is garbled, because it is not in the character encoding that the page names")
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
