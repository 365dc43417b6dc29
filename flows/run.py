"""The whole graph."""

from dataclasses import replace

from prefect import flow

from flows.outcome import Outcome, published_run
from tasks.analyse.paper import analyse_wording
from tasks.analyse.topics import analyse_topics
from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.collect.scrape import scrape_sources
from tasks.collect.scrape.scope import Scope
from tasks.common.settings import Settings
from tasks.corpus.arrange import arrange_articles
from tasks.corpus.selection import newest_articles
from tasks.evaluate.flips import evaluate_flips
from tasks.evaluate.stance import evaluate_stance
from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trace import trace_summaries
from tasks.evaluate.trial import Trial
from tasks.generate import outputs
from tasks.generate.kinds import FLIPS, SUMMARIES
from tasks.score.stances import score_stances
from tasks.upkeep.batches import NIGHTLY_BYTES, compact_batches
from warehouse.runs import Run

MAX_SAMPLE = 1000  # with --all: more test articles than this would only slow the baselines


@flow(name="p3-run")
def run(
    settings: Settings,
    dumps: Dumps | None = None,
    scrape: Scope | None = None,
    everything: bool = False,
    regenerate: bool = False,
) -> Outcome:
    with published_run(settings, "run") as (this, outcome):
        if dumps:
            outcome.counts.add(ingest_dumps(this, settings, dumps))
        if scrape:
            outcome.counts.add(scrape_sources(this, settings, scrape))
        arrange_articles(this, settings)
        score_stances(this, settings)
        analyse_wording(this)
        analyse_topics(this)
        articles = newest_articles(this, None if everything else settings.limit)
        write_outputs(
            this, replace(settings, limit=MAX_SAMPLE) if everything else settings, outcome, articles, regenerate
        )
        evaluate_stance(this, settings, is_thorough=False)
        compact_batches(this, NIGHTLY_BYTES)
    return outcome


def write_outputs(
    this: Run, settings: Settings, outcome: Outcome, articles: list[str], regenerate: bool = False
) -> None:
    """Flips and summaries of these articles, and then of the sample that they are evaluated on."""
    outputs.write_outputs(this, settings, FLIPS, articles, regenerate)
    outputs.write_outputs(this, settings, SUMMARIES, articles, regenerate)
    trial = Trial(is_thorough=False)
    evaluate_flips(this, settings, trial)
    evaluate_summaries(this, settings, trial)
    trace_summaries(this, settings)
    outcome.datasets.append(trial.dataset)
