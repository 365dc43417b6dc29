"""Saved HTML pages and WARC crawls. The scraper's page reader says what each page is."""

from collections.abc import Iterator
from typing import IO

from p3core.dumps.limits import MAX_PAGE_BYTES
from p3core.dumps.streams import File, naming_damage
from p3core.dumps.table import NothingToRead
from p3core.errors import InputError
from p3core.records import Record, Reject


def read_html(file: File) -> Iterator[Record]:
    yield from _page(file.stream, file.origin, None, 1, None)


def read_warc(file: File) -> Iterator[Record]:
    """Responses, numbered from 1. Requests and metadata are not rows."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    position = 0
    with naming_damage(file.origin, ArchiveLoadFailed):
        for record in ArchiveIterator(file.stream):
            url, http = record.rec_headers.get_header("WARC-Target-URI"), record.http_headers
            records: list[Record] = []
            if record.rec_type in ("response", "resource") and url and url.startswith("http"):
                position += 1
                status = http.get_statuscode() if http else "200"
                content_type = http.get_header("Content-Type") if http else record.content_type
                if status != "200":
                    records = [Reject(file.origin, position, f"{url} answered HTTP {status}")]
                elif content_type and "html" not in content_type.lower():
                    records = [Reject(file.origin, position, f"{url} is {content_type}, not a page")]
                else:
                    records = _page(record.content_stream(), file.origin, url, position, content_type)
            while record.raw_stream.read(1 << 20):
                pass
            if record.length is None or record.raw_stream.limit:  # warcio stops quietly where the bytes do
                raise InputError(f"{file.origin}: is truncated in the record of {url or record.rec_type}")
            yield from records
    if not position:
        raise NothingToRead(file.origin, "has no responses")


def _page(stream: IO[bytes], origin: str, url: str | None, position: int, content_type: str | None) -> list[Record]:
    from p3core.scrape.pages import read_page

    content = stream.read(MAX_PAGE_BYTES + 1)
    if len(content) > MAX_PAGE_BYTES:
        return [Reject(origin, position, f"is a page of over {MAX_PAGE_BYTES // 10**6} MB, which is the limit")]
    return read_page(content, origin, url, position, content_type)
