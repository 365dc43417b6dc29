"""Reading text, dates, links and ratings out of AllSides' markup, whatever the era."""

import datetime as dt
import re
from urllib.parse import urljoin

from bs4 import BeautifulSoup, NavigableString, Tag

from p3core.corpus.ratings import parse_rating
from p3core.text.dates import parse_date

SITE = "https://www.allsides.com/"

_WAYBACK = re.compile(r"^(?:(?:https?:)?//web\.archive\.org)?/web/\d+(?:[a-z]{2}_)?/(?=https?://)")
_OWN_URL = re.compile(r"https?://(?:www\.)?allsides\.com(?:[:/?]|$)", re.IGNORECASE)
_OWN_PAGE = re.compile(rb'\| AllSides\s{0,20}</title>|property="og:site_name" content="AllSides"')
_BLOCKS = {"p", "div", "br", "li", "blockquote", "h2", "h3", "h4", "h5", "h6", "tr"}


def is_allsides(content: bytes, url: str | None = None) -> bool:
    """Whether AllSides served the page. The canonical link is no guide: on /news/ pages it points to the outlet."""
    return bool(_OWN_URL.match(_WAYBACK.sub("", url or "")) or _OWN_PAGE.search(content))


def parse_part(content: bytes, start: bytes, end: bytes) -> BeautifulSoup:
    """The page from the first `start` to the last `end`. Most of a page is menus, which are slow to parse."""
    _, opening, rest = content.partition(start)
    part = opening + rest.rsplit(end, 1)[0]
    # The site is all UTF-8. Archived copies can have a few damaged characters, which should not lose the whole page.
    return BeautifulSoup(part.decode(errors="replace"), "lxml")


def line(element: Tag | None) -> str | None:
    """The element's text on one line."""
    return " ".join(element.get_text().split()) or None if element else None


def paragraphs(element: Tag | None) -> str | None:
    """The element's text, one paragraph a line."""
    pieces = []
    for node in element.descendants if element else ():
        if any(isinstance(tag, Tag) and tag.name in _BLOCKS for tag in (node, node.previous_sibling)):
            pieces.append("\n")
        if type(node) is NavigableString:  # comments and scripts are subclasses
            pieces.append(node.replace("\n", " "))
    return "\n".join(filter(None, (" ".join(row.split()) for row in "".join(pieces).split("\n")))) or None


def date_of(element: Tag | None) -> dt.date | None:
    """The day that the element shows, after any "Headline Roundup •"."""
    if element is None:
        return None
    return parse_date((line(element) or "").rpartition("•")[2].strip()) or parse_date(element.get("datetime"))


def absolute(link: str | None, base: str | None) -> str | None:
    """The web address that a link leads to, without the Wayback Machine's prefix."""
    try:
        url = urljoin(_WAYBACK.sub("", base or SITE), _WAYBACK.sub("", link.strip())) if link else ""
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) else None


def href(element: Tag | None, base: str | None) -> str | None:
    """Where an anchor leads."""
    return absolute(str(element.get("href", "")), base) if element else None


def rating_of(image: Tag | None) -> str | None:
    """The rating that ends an image's alt, as in "AllSides Media Bias Rating: Lean Left"."""
    try:
        return parse_rating(str(image.get("alt", "")).rpartition(":")[2]) if image else None
    except ValueError:
        return None
