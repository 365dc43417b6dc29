"""Collect news from the web, or parse the pages collected before."""

from prefect import flow

from flows.outcome import Outcome, published_run
from tasks.collect.scrape import parse_again, scrape_sources
from tasks.collect.scrape.scope import Scope
from tasks.common.settings import Settings
from tasks.corpus.arrange import arrange_articles


@flow(name="p3-scrape")
def scrape(settings: Settings, scope: Scope, excerpts: bool = False, reparse: bool = False) -> Outcome:
    with published_run(settings, "scrape", is_whole=False) as (this, outcome):
        if reparse:
            outcome.counts = parse_again(this, settings, scope)
        else:
            outcome.counts = scrape_sources(this, settings, scope, excerpts)
        arrange_articles(this, settings)
    return outcome
