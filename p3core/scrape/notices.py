"""Recognises a site's notice, such as a cookie banner, that a dump's scraper saved instead of the article."""

import re

from p3core.corpus.same_article import fits
from p3core.scrape.portal_walls import PAYWALL, WALLS

MAX_CHARACTERS = 2000
_READER = re.compile(r"\b(?:your?|please|we|our|subscri\w+|this (?:page|site|website|article|story|content))\b")
_WALL = re.compile("|".join([*(wall.wording for wall in WALLS), PAYWALL.pattern]))
_WALL_TITLE = re.compile(rf"(?:{'|'.join(wall.title for wall in WALLS)}).{{0,30}}")
# What the other sentences of a notice are about.
_SITE = re.compile(
    r"\b(?:browser|javascript|cookies?|captcha|(?:ro)?bots?|automated|ip address|network|ad.?blocker|subscri\w+"
    r"|terms of (?:service|use)|support team|reference (?:id|number)|why did this happen|need help|click|try again"
    r"|this (?:page|site|website|process|check|message)|few seconds|site owner|cloudflare|security service)\b"
)
_QUOTATION = re.compile(r'“[^“”]*”|"[^"]*"')


def is_notice(headline: str | None, text: str | None) -> bool:
    """Whether the text is mostly a site's words to its visitor: a bot check, a cookie banner, a paywall or an error."""
    if not text or len(text) > MAX_CHARACTERS:
        return False
    plain = _QUOTATION.sub(" ", text.casefold())
    if not ((_READER.search(plain) or len(text) < 200) and _WALL.search(plain)):
        return False
    sentences = re.split(r"(?<=[.!?]) |\n", plain)
    of_the_site = sum(len(each) for each in sentences if _WALL.search(each) or _SITE.search(each))
    return of_the_site > 0.6 * len(text) and (is_notice_title(headline) or not fits(headline, text))


def is_notice_title(headline: str | None) -> bool:
    """Whether the headline of a notice is that page's title, such as "Just a moment...", and not an article's."""
    return any(_WALL_TITLE.fullmatch(part.strip()) for part in re.split(r" [-|–—] ", (headline or "").casefold()))
