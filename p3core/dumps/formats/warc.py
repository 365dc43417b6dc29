"""WARC crawls. Each response is a page, which the scraper's page reader reads."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from p3core.dumps.formats.web import page_records
from p3core.dumps.limits import MAX_PAGE_BYTES
from p3core.dumps.streams import File, naming_damage
from p3core.dumps.table import NothingToRead
from p3core.errors import InputError
from p3core.records import Article, BareEvent, Record, Reject

if TYPE_CHECKING:
    from p3core.scrape.robots import Robots


def read_warc(file: File) -> Iterator[Record]:
    """Responses and revisits, numbered from 1. Requests and metadata are not rows."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    position = 0
    robots: dict[str, Robots] = {}  # by site, from the robots.txt files that the crawl has fetched so far
    with naming_damage(file.origin, ArchiveLoadFailed):
        for record in ArchiveIterator(file.stream):
            url = record.rec_headers.get_header("WARC-Target-URI")
            records: list[Record] = []
            if record.rec_type in ("response", "resource", "revisit") and url and url.startswith("http"):
                position += 1
                try:
                    records = _read_response(record, file.origin, position, url, robots)
                except _NoPage as cause:
                    records = [Reject(file.origin, position, f"{url} {cause}")]
            while record.raw_stream.read(1 << 20):
                pass
            if record.length is None or record.raw_stream.limit:  # warcio raises no error for a truncated file
                raise InputError(f"{file.origin}: is truncated in the record of {url or record.rec_type}")
            yield from records
    if not position:
        raise NothingToRead(file.origin, "has no responses. Of a crawl, p3 reads the WARC files, not WET or WAT")


class _NoPage(Exception):
    """Says why a record holds no page."""


def _read_response(record: Any, origin: str, position: int, url: str, robots: dict[str, "Robots"]) -> list[Record]:
    from p3core.scrape.response import Response
    from p3core.scrape.robots import Robots

    http = record.http_headers
    if record.rec_type == "revisit":
        raise _NoPage("is a revisit record: the page had not changed, and is only in the earlier record")
    if http and http.get_statuscode() != "200":
        raise _NoPage(f"answered HTTP {http.get_statuscode()}")
    site, _, path = url.partition("://")[2].partition("/")
    if path == "robots.txt":
        robots[site.lower()] = Robots(_body(record)[0])
        raise _NoPage("is a robots.txt, not a page")
    content_type = http.get_header("Content-Type") if http else record.content_type
    if content_type and "html" not in content_type.lower():
        raise _NoPage(f"is {content_type}, not a page")
    content, is_cut = _body(record)
    signal = ", ".join(value for name, value in (http.headers if http else ()) if name.lower() == "content-signal")
    refused = (robots.get(site.lower()) or Robots()).refused_uses(f"/{path}", signal)
    response = Response(url, url, "ok", may_train="ai-train" not in refused, may_input="ai-input" not in refused)
    records = page_records(content, origin, url, position, content_type)
    for at, found in enumerate(records):
        if isinstance(found, Article):
            records[at] = replace(response.marked(found), is_excerpt=found.is_excerpt or is_cut)
        elif isinstance(found, BareEvent):
            records[at] = replace(found, event=response.marked_event(found.event))
        elif isinstance(found, Reject) and is_cut:
            raise _NoPage(f"was truncated by the crawler: {found.reason}")
    return records


def _body(record: Any) -> tuple[bytes, bool]:
    """The unpacked body, up to one byte past the limit, and whether the crawler stored only its start."""
    from urllib3 import HTTPResponse
    from urllib3.exceptions import DecodeError
    from warcio.bufferedreaders import ChunkedDataReader

    headers = {name.lower(): value for name, value in (record.http_headers.headers if record.http_headers else ())}
    is_chunked = "chunked" in headers.get("transfer-encoding", "").lower()
    body = (ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream).read(MAX_PAGE_BYTES + 1)
    stated = headers.get("content-length", "")
    is_cut = any(map(record.rec_headers.get_header, ("WARC-Truncated", "WARC-Segment-Number")))
    is_cut |= len(body) <= MAX_PAGE_BYTES and stated.isdecimal() and len(stated) < 19 and len(body) < int(stated)
    packing = {"content-encoding": headers.get("content-encoding", "")}
    try:
        return HTTPResponse(io.BytesIO(body), packing, preload_content=False).read(MAX_PAGE_BYTES + 1), is_cut
    except DecodeError:
        if body.lstrip().startswith(b"<"):  # some crawlers unpack the body and keep the header
            return body, is_cut
        cause = "was truncated by the crawler" if is_cut else "is damaged"
        raise _NoPage(f"{cause}: its {packing['content-encoding']} body cannot be unpacked") from None
