"""Fetch the pages of many articles, and extract their texts on all cores while more pages arrive."""

import multiprocessing
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from dataclasses import replace

from p3core.inference.pretrained import cores
from p3core.records import Article
from p3core.scrape.portal import Fault, extract_article
from p3core.scrape.response import Response

MAX_WAITING = 64  # the most pages that wait in memory for a free core


def extraction_pool() -> ProcessPoolExecutor:
    """Workers are spawned, since a process with threads cannot be forked safely, and end with their parent."""
    return ProcessPoolExecutor(min(cores(), 8), multiprocessing.get_context("spawn"), _start_worker)


def extract_all(
    responses: Iterable[Response], cards: Mapping[str, Article], pool: ProcessPoolExecutor
) -> Iterator[tuple[Response, Article | Fault]]:
    """For each response, the full article or why there is none. `cards` holds the excerpt for each URL asked for."""
    waiting: dict[Future[Article | Fault], Response] = {}

    def finished(timeout: float | None) -> Iterator[tuple[Response, Article | Fault]]:
        for future in wait(waiting, timeout, FIRST_COMPLETED).done:
            yield waiting.pop(future), future.result()

    for response in responses:
        if response.ok:
            waiting[pool.submit(complete, cards[response.url], response)] = response
        else:
            yield response, Fault(response.outcome, response.detail)
        yield from finished(None if len(waiting) >= MAX_WAITING else 0)
    while waiting:
        yield from finished(None)


def complete(card: Article, response: Response) -> Article | Fault:
    """The excerpt `card`, completed with the page's full text. It keeps its own outlet, rating, URL and event."""
    try:
        page = extract_article(
            response.content,
            response.final_url,
            requested_url=response.url,
            content_type=response.content_type,
            expected_headline=card.headline,
            excerpt=card.text,
        )
    except Exception as error:  # one page that breaks a parser must not end the night's run
        return Fault("parser_error", repr(error))
    if isinstance(page, Fault):
        return page
    return replace(
        card,
        origin=response.final_url,
        headline=card.headline or page.headline,
        text=page.text,
        is_excerpt=False,
        outlet=card.outlet or page.outlet,
        date=page.date or card.date,
        authors=page.authors or card.authors,
        may_train=response.may_train,
        may_input=response.may_input,
    )


def _start_worker() -> None:
    os.nice(5)  # fetching has priority: time lost on a rate-limited host cannot be made up later

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
