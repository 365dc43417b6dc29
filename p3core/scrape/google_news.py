"""Google's links to articles, some of which hold the publisher's own address."""

import base64
import re
from urllib.parse import parse_qs, urlsplit

from p3core.corpus.urls import canonical_url, domain_of


def is_google_news(url: str | None) -> bool:
    return domain_of(url) == "news.google.com"


def publisher_url(url: str) -> str:
    """The address that a Google link stands for, or else `url` itself.

    Google News ids made before July 2024 are the address in base64. Only Google can resolve the later ones.
    """
    if domain_of(url) not in ("news.google.com", "google.com"):
        return url
    try:
        parts = urlsplit(url)
        if parts.path.endswith("/url"):
            found = parse_qs(parts.query).get("url", [""])[0]
        else:
            packed = base64.urlsafe_b64decode(parts.path.rpartition("/")[2] + "==")
            found = match[0].decode() if (match := re.search(rb"https?://[!-~]+", packed)) else ""
    except ValueError:
        return url
    return found if canonical_url(found) else url
