"""RSS and Atom feeds, as excerpts of the articles that they link to."""

import io
import re
import sys
from typing import Any, NamedTuple
from urllib.parse import urljoin

import feedparser
from feedparser.encodings import convert_to_utf8

from p3core.corpus.urls import canonical_url, domain_of
from p3core.errors import InputError
from p3core.records import Article, Reject
from p3core.scrape.google_news import is_google_news, publisher_url
from p3core.scrape.site_name import outlet_name
from p3core.text.dates import parse_date
from p3core.text.encoding import is_mostly_utf8
from p3core.text.markup import paragraphs_in

_MAX_PROLOG_BYTES = 4096  # feedparser takes quadratic time over what precedes the first element
_CHARACTER_REFERENCE = re.compile(rb"&#(?:(\d{5,12})|[xX]([\da-fA-F]{4,12}));")
_MEDIA_PREFIX = re.compile(rb"xmlns:([\w.-]{1,40}) ?= ?.https?://search\.yahoo\.com/mrss")
_CAPTION_TAG = re.compile(rb"(</?([\w.-]{1,40}):)(?:description|title)\b")
_WORDPRESS_FOOTER = re.compile(r"The post .+ (?:appeared first|first appeared) on ")


class Feed(NamedTuple):
    records: list[Article | Reject]  # one for each entry
    next_url: str | None  # of the page of older entries, where the feed has several (RFC 5005)


def parse_feed(
    content: bytes, url: str, outlet: str | None = None, encoding: str | None = None
) -> list[Article | Reject]:
    """The entries of a saved feed, which has no HTTP headers and no further pages."""
    return read_feed(content, url, outlet, f"application/xml; charset={encoding}" if encoding else "").records


def read_feed(content: bytes, url: str, outlet: str | None = None, content_type: str = "") -> Feed:
    """The feed that was read from `url`, which may be a file's name. Raises InputError if it is not a feed.

    Without `outlet`, the entries that link to the feed's own site get their outlet from the feed's title.
    """
    markup = _in_utf8(content, content_type)
    if not (root := re.search(rb"<\w", markup[:_MAX_PROLOG_BYTES])):
        raise InputError(f"{url} is not an RSS or Atom feed: no XML element in its first {_MAX_PROLOG_BYTES} bytes")
    if b"<!DOCTYPE" in markup[: root.start()] and b"<!ENTITY" in markup:
        raise InputError(f"{url} declares XML entities, which a feed may not: they can expand without limit")
    try:
        # Pass a stream, because feedparser would treat bytes as the name of a file to open.
        parsed = feedparser.parse(
            io.BytesIO(_CHARACTER_REFERENCE.sub(_valid_reference, _captions_renamed(markup))),
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its parser for broken XML lets errors of any type through
        raise InputError(f"{url} is not a readable RSS or Atom feed: {error}") from error
    if not parsed.get("version"):
        raise InputError(f"{url} is not an RSS or Atom feed: it has no rss, feed or RDF channel element")
    home = _href(parsed.feed, "alternate")
    base = url if url.startswith(("http://", "https://")) else home
    records = [_record(entry, url, position, base, outlet) for position, entry in enumerate(parsed.entries, 1)]
    if not outlet:
        _name_outlets(records, _text(parsed.feed.get("title_detail")), home)
    return Feed(records, _absolute(_href(parsed.feed, "next"), base))


def _in_utf8(content: bytes, content_type: str) -> bytes:
    """Convert a feed to UTF-8. Left to itself, feedparser would garble a whole UTF-8 feed over one stray byte."""
    found: dict[str, Any] = {}
    markup: bytes = convert_to_utf8({"content-type": content_type}, content, found)
    if isinstance(found.get("bozo_exception"), feedparser.CharacterEncodingOverride) and is_mostly_utf8(content):
        valid = content.decode("utf-8-sig", "replace").encode()
        markup = convert_to_utf8({"content-type": "application/xml; charset=utf-8"}, valid, {})
    return markup


def _captions_renamed(markup: bytes) -> bytes:
    """feedparser would take a photo's media:description and media:title for the entry's text and headline."""
    prefixes = {b"media", *_MEDIA_PREFIX.findall(markup)}
    return _CAPTION_TAG.sub(lambda tag: tag[1] + b"caption" if tag[2] in prefixes else tag[0], markup)


def _valid_reference(match: re.Match[bytes]) -> bytes:
    """Drop an invalid character reference, such as half an emoji, which would make feedparser lose every entry."""
    code = int(match[1]) if match[1] else int(match[2], 16)
    return b"" if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode else match[0]


def _record(entry: Any, url: str, position: int, base: str, outlet: str | None) -> Article | Reject:
    if not (link := _absolute(_link(entry), base)):
        return Reject(url, position, "the entry has no http(s) link")
    headline = " ".join(_text(entry.get("title_detail")).split())
    text = max(map(_text, (entry.get("summary_detail"), *entry.get("content", ()))), key=len)
    if is_google_news(link):  # its description only repeats the headline, and lists other outlets' headlines
        outlet = entry.get("source", {}).get("title") or outlet
        headline, text = headline.removesuffix(f" - {outlet}"), ""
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
        url=publisher_url(link),
        date=parse_date(entry.get("published")) or parse_date(dict.get(entry, "updated")),
        authors=", ".join(dict.fromkeys(filter(None, names))) or None,
    )


def _name_outlets(records: list[Article | Reject], title: str, home: str) -> None:
    articles = [record for record in records if isinstance(record, Article) and not record.outlet]
    domains = {domain_of(home)} if home else {domain_of(article.url) for article in articles}
    if len(domains) == 1:
        name = outlet_name([title], next(iter(domains)), must_match=True)
        for article in articles:
            article.outlet = name if domain_of(article.url) in domains else None


def _link(entry: Any) -> str:
    """The entry's URL. feedparser's own `link` is unreliable, since any later link or enclosure overwrites it."""
    own_id = entry.get("id", "") if entry.get("link") else ""
    is_address = own_id.startswith(("http://", "https://", "/"))  # and not an id such as "4711"
    return entry.get("feedburner_origlink") or _href(entry, "alternate") or (own_id if is_address else "")


def _href(part: Any, relation: str) -> str:
    links = [link for link in part.get("links", ()) if link.get("rel") == relation and link.get("href")]
    links.sort(key=lambda link: "html" not in link.get("type", ""))
    return links[0]["href"] if links else ""


def _absolute(link: str, base: str) -> str | None:
    try:
        link = urljoin(base, link.strip()) if link else ""
    except ValueError:
        return None
    return link if canonical_url(link) else None


def _text(detail: Any) -> str:
    """Plain paragraphs, from one of feedparser's typed values."""
    text = detail["value"] if detail else ""
    is_html = text and "html" in detail["type"]
    paragraphs = paragraphs_in(text) if is_html else [" ".join(line.split()) for line in text.splitlines()]
    return "\n\n".join(line for line in paragraphs if line and not _WORDPRESS_FOOTER.match(line))
