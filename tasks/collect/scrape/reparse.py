"""Parse the stored pages again, so that a better parser needs no new download."""

from collections import defaultdict
from dataclasses import replace

from p3core.errors import InputError
from p3core.progress import progress
from p3core.records import Article
from p3core.scrape.allsides import parse_news_page, parse_ratings, parse_story
from p3core.scrape.extraction import extract_all
from tasks.collect.scrape.collector import Collector
from tasks.collect.scrape.portals import stored_cards
from tasks.collect.scrape.stories import cards_of, news_page_of


def reparse_pages(collector: Collector) -> None:
    urls: dict[str, list[str]] = defaultdict(list)
    for row in collector.run.warehouse.rows("SELECT kind, url FROM stored_pages ORDER BY run_id, commit_order"):
        urls[row["kind"]].append(row["url"])
    if not urls:
        raise InputError(f"{collector.run.warehouse.folder} holds no pages to parse again: run `p3 scrape` first")
    for page in collector.kept_pages("ratings", urls["ratings"]):
        collector.records += parse_ratings(page.content, "AllSides")
    portal_urls = {page.url: parse_news_page(page.content) for page in collector.kept_pages("link", urls["link"])}
    with progress("Parsing stories", len(urls["story"])) as advance:
        for page in collector.kept_pages("story", urls["story"]):
            story = parse_story(page.content, page.url, page.url)
            for card in cards_of(collector, story, page) if story else []:
                link = news_page_of(collector, card)
                collector.records.append(replace(card, url=portal_urls.get(link)) if link else card)
            collector.commit_if_due()
            advance(1)
    collector.commit()

    stored = stored_cards(collector, urls["article"])
    cards = {url: card for url, card in stored if collector.scope.has(card, collector.outlets)}
    with progress("Parsing articles", len(cards)) as advance:
        for _, result in extract_all(collector.kept_pages("article", list(cards)), cards, collector.pool):
            collector.records += [result] if isinstance(result, Article) else []
            collector.commit_if_due()
            advance(1)
