"""What a portal page says of itself: headline, authors, date, address, and the kind of page that it is."""

import datetime as dt
import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from lxml.html import HtmlElement
from trafilatura import extract_metadata

from p3core.corpus.urls import domain_of
from p3core.scrape.portal_text import stems, text_of
from p3core.scrape.site_name import outlet_name
from p3core.text.dates import parse_date

_PUBLISHED = (
    '//meta[@property="article:published_time" or @name="article:published_time"]/@content'
    ' | //meta[@itemprop="datePublished"]/@content | //time[@itemprop="datePublished" or @pubdate]/@datetime'
)
_TIMES = "//h1/following::time[not(ancestor::aside | ancestor::footer | ancestor::a)][1]/@datetime"
_BYLINE = '(//h1/following::*[contains(@class, "byline")][not(ancestor::aside)])[1]//a[@rel="author"]'
_SITE_NAMES = '//meta[@property="og:site_name" or @name="application-name"]/@content'


@dataclass(frozen=True, slots=True)
class Metadata:
    headline: str | None
    authors: str | None  # joined by "; "
    date: dt.date | None
    outlet: str | None
    url: str | None
    kinds: frozenset[str]  # of "article", "video" and "live", as JSON-LD and Open Graph declare them
    is_story: bool  # whether it has an article's JSON-LD or time of publication, which front pages lack
    is_paywalled: bool
    n_words: int | None  # of the whole article, by its JSON-LD


def read_metadata(tree: HtmlElement, url: str | None) -> Metadata:
    """The metadata that trafilatura finds, corrected for common mistakes in publishers' JSON-LD."""
    found = extract_metadata(tree, url, extensive=False)
    items = list(_json_ld(tree))
    articles = [item for item in items if re.search("Article|Posting", str(item.get("@type")))]
    articles.sort(key=lambda item: item.get("headline") != found.title)
    published = [*(item.get("datePublished") for item in articles), *tree.xpath(_PUBLISHED)]
    # trafilatura's date can be the day of a revision, or the one in the URL.
    dates = map(parse_date, [*published, found.date, *tree.xpath(_TIMES)[:1]])
    types = " ".join([*(str(item.get("@type")) for item in items), found.pagetype or ""]).casefold()
    canonical = next(iter(tree.xpath('//link[@rel="canonical"]/@href')), "").strip()
    declared = canonical if canonical.startswith(("http://", "https://")) else found.url
    # Some sites name their home page as every page's canonical, which would make all their articles one.
    own_url = declared if declared and not is_home(declared) else url
    outlet = _outlet(tree, items, found.sitename, domain_of(own_url or declared))
    authors = _authors(tree, found.author or "; ".join(_names([a.get("author") for a in articles[:1]], items)))
    return Metadata(
        headline=_without_trailer(found.title, tree),
        authors=_without_outlet(authors, outlet),
        date=next(filter(None, dates), None),
        outlet=outlet,
        url=own_url,
        kinds=frozenset(re.findall("article|video|live", types.replace("posting", "article"))),
        is_story=len(articles) == 1 or any(published),
        is_paywalled=any(str(item.get("isAccessibleForFree")).casefold() == "false" for item in items),
        n_words=next(filter(None, map(_word_count, articles)), None),
    )


def is_home(url: str) -> bool:
    """Whether the address is a site's front page. `/?p=12` is not: blogs number their posts so."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_front = re.fullmatch(r"/?(?:(?:index|home)(?:\.\w+)?/?)?", parts.path)
    return bool(is_front and not re.search(r"(?:^|&)(?:p|\w{0,20}id|article|story)=\d", parts.query))


def _json_ld(tree: HtmlElement) -> Iterator[dict[str, Any]]:
    for script in tree.iterfind('.//script[@type="application/ld+json"]'):
        try:
            data = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        items = data.get("@graph", data) if isinstance(data, dict) else data
        yield from (item for item in (items if isinstance(items, list) else [items]) if isinstance(item, dict))


def _word_count(article: dict[str, Any]) -> int:
    count = str(article.get("wordCount"))[:9]
    return int(count) if count.isdecimal() else len(str(article.get("articleBody") or "").split())


def _names(value: Any, items: list[dict[str, Any]]) -> list[str]:
    """The names of the people or organisations in a JSON-LD value, at any depth. `items` is used to look up an @id."""
    named = {str(item["@id"]): item.get("name") for item in items if "@id" in item}
    found, left = [], [value]
    while left:
        each = left.pop()
        if isinstance(each, list):
            left += each[::-1]
        else:
            found.append(each.get("name") or named.get(str(each.get("@id"))) if isinstance(each, dict) else each)
    return [html.unescape(name) for name in found if isinstance(name, str) and not name.startswith("http")]


def _authors(tree: HtmlElement, declared: str) -> str:
    """The `declared` authors, unless the visible byline names different people. Markup often names the uploader."""
    shown = "; ".join(dict.fromkeys(filter(None, map(text_of, tree.xpath(_BYLINE)))))
    return shown if stems(shown) and not stems(shown) & stems(declared) else declared


def _outlet(tree: HtmlElement, items: list[dict[str, Any]], guessed: str | None, domain: str | None) -> str | None:
    labels = [guessed, *_names([item.get("publisher") for item in items], items), *tree.xpath(_SITE_NAMES)]
    return outlet_name(labels, domain) or domain


def _without_trailer(title: str | None, tree: HtmlElement) -> str | None:
    """The page's heading, where the title is that heading and then a mark such as "|" and the site's name."""
    for heading in tree.iter("h1"):
        text = text_of(heading)
        if title and len(text) > len(title) / 2 and title.startswith(text) and re.match(r" \W ", title[len(text) :]):
            return text
    return title


def _without_outlet(authors: str | None, outlet: str | None) -> str | None:
    """Remove the outlet's name from a byline, unless it is the whole byline."""
    if not authors or not outlet:
        return authors or None
    name = re.compile(rf"(?:\b(?:for|of) )?(?:\bthe )?\b{re.escape(outlet.removeprefix('The '))}\b.*", re.IGNORECASE)
    people = (name.sub("", author).strip(" ,|/-–—") for author in authors.split(";"))
    spellings: dict[str, str] = {}
    for person in filter(None, people):
        spellings.setdefault(re.sub(r"\W", "", person.casefold()), person)  # a name and its slug are one person
    return "; ".join(spellings.values()) or authors
