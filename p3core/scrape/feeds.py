"""RSS and Atom feeds, as excerpts of the articles that they link to."""

import io
import re
import sys
from typing import Any
from urllib.parse import urljoin

import feedparser
from lxml import etree

from p3core.corpus.urls import canonical_url
from p3core.dates import parse_date
from p3core.errors import InputError
from p3core.records import Article, Reject

_MAX_PROLOG_BYTES = 4096  # feedparser takes quadratic time over what precedes the first element
_CHARACTER_REFERENCE = re.compile(rb"&#(?:(\d{5,12})|[xX]([\da-fA-F]{4,12}));")
_BLOCKS = ("p", "div", "br", "li", "tr", "td", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")
_WORDPRESS_FOOTER = re.compile(r"The post .+ (?:appeared first|first appeared) on ")


def parse_feed(content: bytes, url: str, outlet: str | None = None) -> list[Article | Reject]:
    """A record for each entry of the feed that was read from `url`. Raises InputError if it is not a feed."""
    markup = content.replace(b"\0", b"")  # so that these checks hold for UTF-16 too
    if not (root := re.search(rb"<\w", markup[:_MAX_PROLOG_BYTES])):
        raise InputError(f"{url} is not an RSS or Atom feed: no XML element in its first {_MAX_PROLOG_BYTES} bytes")
    if b"<!DOCTYPE" in markup[: root.start()] and b"<!ENTITY" in markup:
        raise InputError(f"{url} declares XML entities, which a feed may not: they can expand without limit")
    try:
        # A stream, because feedparser takes bytes for the name of a file to open.
        feed = feedparser.parse(
            io.BytesIO(_CHARACTER_REFERENCE.sub(_valid_reference, content)),
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its parser for broken XML lets errors of any type through
        raise InputError(f"{url} is not a readable RSS or Atom feed: {error}") from error
    if not feed.get("version"):
        raise InputError(f"{url} is not an RSS or Atom feed: it has no rss, feed or RDF channel element")
    return [_record(entry, url, position, outlet) for position, entry in enumerate(feed.entries, 1)]


def _valid_reference(match: re.Match[bytes]) -> bytes:
    """Half an emoji, which feeds do hold, would make feedparser give up every entry."""
    code = int(match[1]) if match[1] else int(match[2], 16)
    return b"" if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode else match[0]


def _record(entry: Any, url: str, position: int, outlet: str | None) -> Article | Reject:
    if not (link := _link(entry, url)):
        return Reject(url, position, "the entry has no http(s) link")
    headline = " ".join(_text(entry.get("title_detail")).split())
    text = max(map(_text, (entry.get("summary_detail"), *entry.get("content", ()))), key=len)
    if not headline and not text:
        return Reject(url, position, "the entry has neither title nor text")
    names = (" ".join(author.get("name", "").split()) for author in entry.get("authors", ()))
    return Article(
        origin=url,
        position=position,
        headline=headline or None,
        text=text or None,
        is_excerpt=True,
        outlet=outlet,
        url=link,
        date=parse_date(entry.get("published")) or parse_date(dict.get(entry, "updated")),
        authors=", ".join(dict.fromkeys(filter(None, names))) or None,
    )


def _link(entry: Any, feed_url: str) -> str | None:
    link = (entry.get("feedburner_origlink") or entry.get("link") or "").strip()
    if link == entry.get("id") and not link.startswith(("http://", "https://", "/")):
        return None  # an id such as "4711", which feedparser offers where there is no link
    try:
        link = urljoin(feed_url, link) if link else ""
    except ValueError:
        return None
    return link if canonical_url(link) else None


def _text(detail: Any) -> str:
    """Plain paragraphs, from one of feedparser's typed values."""
    text = detail["value"] if detail else ""
    if text and "html" in detail["type"]:
        root = etree.HTML(f"<body>{' '.join(text.split())}".encode(), etree.HTMLParser(encoding="utf-8"))
        etree.strip_elements(root, "script", "style", "figure", etree.Comment, with_tail=False)
        pieces = []
        for event, element in etree.iterwalk(root, ("start", "end")):
            pieces += [
                "\n" if element.tag in _BLOCKS else "",
                (element.text if event == "start" else element.tail) or "",
            ]
        text = "".join(pieces)
    paragraphs = (" ".join(line.split()) for line in text.splitlines())
    return "\n\n".join(line for line in paragraphs if line and not _WORDPRESS_FOOTER.match(line))
