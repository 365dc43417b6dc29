"""Read dumps into the warehouse."""

from prefect import flow

from flows.outcome import Outcome, published_run
from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.common.settings import Settings
from tasks.corpus.arrange import arrange_articles


@flow(name="p3-ingest")
def ingest(settings: Settings, dumps: Dumps) -> Outcome:
    with published_run(settings, "ingest", is_whole=False) as (this, outcome):
        outcome.counts = ingest_dumps(this, settings, dumps)
        arrange_articles(this, settings)
    return outcome
