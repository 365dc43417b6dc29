"""Extracts the article from a page on an outlet's own site, or says why the page has none."""

from ftfy import fix_encoding
from lxml.html import HtmlElement
from trafilatura import load_html
from w3lib.encoding import html_to_unicode

from p3core.records import Article
from p3core.scrape.portal_body import read_body
from p3core.scrape.portal_faults import Fault, Page, find_fault
from p3core.scrape.portal_layout import card_lines, drop_hidden, drop_other_articles, join_posts
from p3core.scrape.portal_metadata import read_metadata

__all__ = ["Fault", "extract_article"]

MAX_BYTES = 20_000_000
MAX_TAGS = 100_000


def extract_article(
    content: bytes,
    url: str | None,
    *,
    requested_url: str | None = None,
    content_type: str | None = None,
    expected_headline: str | None = None,
    excerpt: str | None = None,
) -> Article | Fault:
    """The article on the page at `url`, which was reached from `requested_url` through any redirects.

    `expected_headline` and `excerpt` come from the feed or from AllSides. They are used to choose among several
    articles on one page, and to detect a page that has a different article.
    """
    if len(content) > MAX_BYTES or content.count(b"<") > MAX_TAGS:
        return Fault("too_large", f"the page has more than {MAX_BYTES:,} bytes or {MAX_TAGS:,} tags")
    tree = load_html(html_to_unicode(content_type, content)[1]) if content.strip() else None
    if tree is None:
        return Fault("not_html", "the answer is empty or is not an HTML page")
    _mend_mojibake(tree)
    metadata, cards = read_metadata(tree, url), card_lines(tree)
    drop_hidden(tree)
    join_posts(tree, "live" in metadata.kinds)
    headline = drop_other_articles(tree, expected_headline or metadata.headline, excerpt) or metadata.headline
    text = read_body(tree, headline)
    page = Page(tree, metadata, text, cards, url, requested_url, expected_headline, excerpt)
    return find_fault(page) or Article(
        origin=url or metadata.url or "",
        position=1,
        headline=headline,
        text=text,
        outlet=metadata.outlet,
        url=metadata.url,
        date=metadata.date,
        authors=metadata.authors,
    )


def _mend_mojibake(tree: HtmlElement) -> None:
    """Text such as "cafÃ©", which publishers' systems leave where they encode twice."""
    for element in tree.iter():
        is_code = element.tag in ("script", "style") and "ld+json" not in element.get("type", "")
        if element.text and not element.text.isascii() and not is_code:
            element.text = fix_encoding(element.text)
        if element.tail and not element.tail.isascii():
            element.tail = fix_encoding(element.tail)
        if element.tag == "meta" and not element.get("content", "").isascii():
            element.set("content", fix_encoding(element.get("content")))
