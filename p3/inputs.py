"""The INPUT of `stance`, `summarize` and `flip`, as articles in order, each with an id."""

from collections.abc import Iterator
from dataclasses import replace

from p3.terminal import say
from p3core.dumps import read_dump
from p3core.errors import InputError
from p3core.records import Article, Reject
from tasks.common.settings import Settings

_ONLY_FOR_FLIPS = {"rating": ""}  # a column mapped to "" is not read, so a fault in it costs no row
_NEVER_NEEDED = {"date": ""}


def read_input(
    location: str,
    columns: dict[str, str],
    encoding: str | None,
    settings: Settings,
    *,
    with_sides: bool = False,
    by_line: bool = False,
) -> Iterator[Article]:
    """A row that cannot be read is reported and keeps its place, as an article with no text.

    With `by_line`, each line of a text file is a headline.
    """
    if location.startswith(("http://", "https://")):
        yield replace(_fetch(location, settings), id=location)
        return
    unread = _NEVER_NEEDED if with_sides else _NEVER_NEEDED | _ONLY_FOR_FLIPS
    layouts: list[object] = []
    number, is_usable = 0, False
    for record in read_dump(location, unread | columns, plain_text=True, encoding=encoding, on_layout=layouts.append):
        articles = []
        if isinstance(record, Reject):
            say(str(record))
            articles = [Article(record.origin, record.position, id=record.id)]
        elif isinstance(record, Article):
            is_usable, is_prose = True, not layouts and not record.headline
            lines = filter(str.strip, (record.text or "").splitlines())
            articles = [replace(record, headline=line) for line in lines] if by_line and is_prose else [record]
        for article in articles:
            number += 1
            yield replace(article, id=number) if article.id is None else article
    if not is_usable:
        raise InputError(f"{location} has no usable row")


def _fetch(url: str, settings: Settings) -> Article:
    from p3core.scrape.fetcher import Fetcher
    from p3core.scrape.portal import Fault, extract_article

    response = Fetcher(settings.fetch.allowing([url])).fetch(url)
    if not response.ok:
        raise InputError(f"{url}: {response.outcome}: {response.detail}")
    if not response.may_input:
        raise InputError(f"{url}: the site signals ai-input=no, so no model is given its text")
    page = extract_article(response.content, response.final_url, requested_url=url, content_type=response.content_type)
    if isinstance(page, Fault):
        raise InputError(f"{url}: {page}")
    return page
