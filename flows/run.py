"""The whole graph."""

from prefect import flow

from flows.outcome import Outcome, published_run
from tasks.analyse import analyse_wording
from tasks.arrange import arrange_articles
from tasks.evaluate import evaluate_outputs
from tasks.evaluate_stance import evaluate_stance
from tasks.generate import flip_headlines, summarize_articles
from tasks.ingest import Dumps, ingest_dumps
from tasks.scrape import scrape_sources
from tasks.scrape.scope import Scope
from tasks.selection import select_articles
from tasks.settings import Settings
from tasks.stances import score_stances
from tasks.train_stance import train_stance


@flow(name="p3-run")
def run(
    settings: Settings, dumps: Dumps | None = None, scrape: Scope | None = None, everything: bool = False
) -> Outcome:
    with published_run(settings, "run") as (this, outcome):
        if dumps:
            outcome.counts.add(ingest_dumps(this, settings, dumps))
        if scrape:
            outcome.counts.add(scrape_sources(this, settings, scrape))
        arrange_articles(this, settings)
        train_stance(this, only_missing=True)
        score_stances(this)
        analyse_wording(this)
        selection = select_articles(this, None if everything else settings.limit)
        summarize_articles(this, settings, selection)
        flip_headlines(this, settings, selection)
        evaluate_outputs(this, settings, selection)
        evaluate_stance(this, settings)
    return outcome
