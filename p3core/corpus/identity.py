"""The hashes of an article's URL, and the normalised form in which titles are compared."""

import re

from p3core.corpus.urls import url_key
from p3core.text.hashing import number

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def url_alias(url: str | None) -> int | None:
    return number("url", key) if url and (key := url_key(url)) else None


def channel_alias(url: str | None) -> int | None:
    """The hash of a URL including a channel parameter such as `?ref=rss`, which `url_alias` drops. None without one."""
    key = url_key(url, with_channel=True) if url and "?" in url else None
    return number("url", key) if key and key != url_key(url) else None


def sentence_alias(url: str | None) -> int | None:
    """The hash shared by rows that are single sentences of the article at this URL, and not copies of it."""
    return number("sentence at", key) if (key := url_key(url)) else None


def folded(title: str | None) -> str:
    """Only its letters and digits, in lower case."""
    return _NOT_ALPHANUMERIC.sub("", (title or "").casefold())
