"""An outlet's own page: its article, or the reason why it holds none."""

from email.message import Message

from bs4.dammit import EncodingDetector, UnicodeDammit
from trafilatura import load_html

from p3core.records import Article
from p3core.scrape.portal_body import drop_other_articles, read_body
from p3core.scrape.portal_faults import Fault, Page, find_fault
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
    """The article on a page that `url` served, after any redirects from `requested_url`.

    `expected_headline` and `excerpt` are what a feed or AllSides said of the article. They pick it out on a page of
    several, and expose a page that holds another one.
    """
    if len(content) > MAX_BYTES or content.count(b"<") > MAX_TAGS:
        return Fault("too_large", f"the page has more than {MAX_BYTES:,} bytes or {MAX_TAGS:,} tags")
    tree = load_html(_decode(content, content_type)) if content.strip() else None
    if tree is None:
        return Fault("not_html", "the answer is empty or is not an HTML page")
    metadata = read_metadata(tree, url)
    headline = drop_other_articles(tree, expected_headline or metadata.headline, excerpt) or metadata.headline
    text = read_body(tree, headline)
    page = Page(tree, metadata, text, url, requested_url, expected_headline, excerpt)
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


def _decode(content: bytes, content_type: str | None) -> str:
    """UTF-8 is tried before any label, as labels are often wrong and other text is hardly ever valid UTF-8."""
    header = Message()
    header["Content-Type"] = content_type or ""
    labels = (header.get_content_charset(), EncodingDetector.find_declared_encoding(content, True), "windows-1252")
    decoded = UnicodeDammit(content, ["utf-8"], smart_quotes_to="xml", user_encodings=list(filter(None, labels)))
    return decoded.unicode_markup or ""
