"""What a portal page says of itself: headline, authors, date, address, and the kind of page that it is."""

import datetime as dt
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from lxml.html import HtmlElement
from trafilatura import extract_metadata

from p3core.dates import parse_date


@dataclass(frozen=True, slots=True)
class Metadata:
    headline: str | None
    authors: str | None  # joined by "; "
    date: dt.date | None
    outlet: str | None
    url: str | None
    declared_url: str | None  # the canonical link, believable or not
    kinds: frozenset[str]  # of "article", "video" and "live", as JSON-LD and Open Graph declare them
    is_paywalled: bool


def read_metadata(tree: HtmlElement, url: str | None) -> Metadata:
    """trafilatura's reading, with the faults that publishers' JSON-LD leaves in it repaired."""
    found = extract_metadata(tree, url, extensive=False)
    items = list(_json_ld(tree))
    articles = [item for item in items if re.search("Article|Posting", str(item.get("@type")))]
    articles.sort(key=lambda item: item.get("headline") != found.title)
    published = next((item["datePublished"] for item in articles if isinstance(item.get("datePublished"), str)), None)
    types = " ".join([*(str(item.get("@type")) for item in items), found.pagetype or ""]).casefold()
    canonical = next(iter(tree.xpath('//link[@rel="canonical"]/@href')), "").strip()
    declared = canonical if canonical.startswith(("http://", "https://")) else found.url
    return Metadata(
        headline=_without_trailer(found.title, tree),
        authors=_without_outlet(found.author, found.sitename),
        date=parse_date(published) or parse_date(found.date),  # the latter can be the day of a revision
        outlet=found.sitename,
        # Some sites name their home page as every page's canonical, which would make all their articles one.
        url=declared if declared and not is_home(declared) else url,
        declared_url=declared,
        kinds=frozenset(re.findall("article|video|live", types.replace("posting", "article"))),
        is_paywalled=any(str(item.get("isAccessibleForFree")).casefold() == "false" for item in items),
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


def _without_trailer(title: str | None, tree: HtmlElement) -> str | None:
    """The page's heading, where the title is that heading and then a mark such as "|" and the site's name."""
    for heading in tree.iter("h1"):
        text = " ".join(heading.text_content().split())
        if title and len(text) > len(title) / 2 and title.startswith(text) and re.match(r" \W ", title[len(text) :]):
            return text
    return title


def _without_outlet(authors: str | None, outlet: str | None) -> str | None:
    """Bylines often end in the outlet's name. It stays only where it is the whole byline."""
    if not authors or not outlet:
        return authors or None
    name = re.compile(rf"(?:\b(?:for|of) )?(?:\bthe )?\b{re.escape(outlet.removeprefix('The '))}\b.*", re.IGNORECASE)
    people = (name.sub("", author).strip(" ,|/-–—") for author in authors.split(";"))
    spellings: dict[str, str] = {}
    for person in filter(None, people):
        spellings.setdefault(re.sub(r"\W", "", person.casefold()), person)  # a name and its slug are one person
    return "; ".join(spellings.values()) or authors
