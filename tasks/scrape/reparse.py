"""Parse the stored pages again, so that a better parser needs no new download."""

from p3core.progress import progress
from p3core.records import Article
from p3core.scrape.allsides import parse_ratings, parse_story
from p3core.scrape.extraction import extract_all
from tasks.scrape.allsides import cards_of, is_news_page
from tasks.scrape.collector import Collector
from tasks.scrape.portals import stored_cards


def reparse_pages(collector: Collector) -> None:
    urls: dict[str, list[str]] = {"ratings": [], "story": [], "article": []}
    for row in collector.run.warehouse.rows("SELECT kind, url FROM stored_pages ORDER BY commit_order"):
        urls[row["kind"]].append(row["url"])
    for page in collector.kept_pages("ratings", urls["ratings"]):
        collector.records += parse_ratings(page.content, "AllSides")
    with progress("Parsing stories", len(urls["story"])) as advance:
        for page in collector.kept_pages("story", urls["story"]):
            if story := parse_story(page.content, page.url, page.url):
                # A card behind a /news/ page would need a download to be matched with its article.
                collector.records += [c for c in cards_of(collector, story, page) if not is_news_page(collector, c)]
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
