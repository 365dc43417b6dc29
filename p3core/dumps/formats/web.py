"""Saved HTML pages and feeds. The scraper's parsers say what each one holds."""

import re
from collections.abc import Iterator

from p3core.dumps.limits import MAX_PAGE_BYTES
from p3core.dumps.streams import File
from p3core.dumps.table import NothingToRead
from p3core.errors import InputError
from p3core.records import Record, Reject

TOO_LARGE = f"is over {MAX_PAGE_BYTES // 10**6} MB, which is the limit for a page or a feed"
_FEED_END = re.compile(rb"</(?:\w{1,20}:)?(?:rss|feed|rdf)\s*>", re.IGNORECASE)


def read_html(file: File, encoding: str | None) -> Iterator[Record]:
    content_type = encoding and f"text/html; charset={encoding}"
    yield from page_records(file.stream.read(MAX_PAGE_BYTES + 1), file.origin, None, 1, content_type)


def page_records(content: bytes, origin: str, url: str | None, position: int, content_type: str | None) -> list[Record]:
    from p3core.scrape.pages import read_page

    if len(content) > MAX_PAGE_BYTES:
        return [Reject(origin, position, TOO_LARGE)]
    return read_page(content, origin, url, position, content_type)


def read_feed(file: File, encoding: str | None) -> Iterator[Record]:
    from p3core.scrape.feeds import parse_feed

    content = file.stream.read(MAX_PAGE_BYTES + 1)
    if len(content) > MAX_PAGE_BYTES:
        raise NothingToRead(file.origin, TOO_LARGE)
    try:
        records = parse_feed(content, file.origin, encoding=encoding)
    except InputError as error:
        raise NothingToRead(file.origin, str(error).removeprefix(file.origin).lstrip()) from error
    if not _FEED_END.search(content.replace(b"\0", b"")):  # the parser raises no error for a truncated file
        raise InputError(f"{file.origin}: is an RSS or Atom feed that is truncated, since it has no closing tag")
    if not records:
        raise NothingToRead(file.origin, "is an RSS or Atom feed with no entries")
    yield from records
