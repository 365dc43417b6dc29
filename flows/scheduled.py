"""The flows that prefect.yaml deploys. Each takes the `folder` of the p3.toml: a worker starts elsewhere."""

import datetime as dt
import time

from prefect import flow
from prefect.deployments import run_deployment

from flows.folder import settings_in, taking_turns
from flows.outcome import Outcome, published_run
from flows.run import run, write_outputs
from p3core.errors import ModelError
from tasks.analyse.paper import analyse_granularity, analyse_wording
from tasks.analyse.topics import analyse_topics
from tasks.collect.ingest import Dumps
from tasks.collect.scrape import scrape_sources
from tasks.collect.scrape.scope import Scope
from tasks.common.settings import Settings
from tasks.corpus.arrange import arrange_articles
from tasks.corpus.selection import newest_articles, recent_articles
from tasks.evaluate.stance import evaluate_stance
from tasks.score.stances import score_stances
from tasks.train.stance import train_stance
from tasks.upkeep.batches import NIGHTLY_BYTES, compact_batches
from warehouse.runs import Run


@flow(name="p3-nightly")
def nightly(folder: str, generate_by: str | None = None) -> Outcome:
    """`generate_by` names a deployment that does the decoding, on a GPU's work pool."""
    settings = settings_in(folder, "nightly")
    with taking_turns(settings, "nightly"), published_run(settings, "nightly", is_exported=True) as (this, outcome):
        this.deadline = time.monotonic() + 60 * settings.nightly.minutes
        outcome.counts = scrape_sources(this, settings, Scope())
        _arrange_and_score(this, settings)
        if generate_by:
            minutes = max(this.deadline - time.monotonic(), 0) / 60
            _run_elsewhere(generate_by, {"folder": folder, "minutes": minutes})
        else:
            write_outputs(this, settings, outcome, recent_articles(this, settings.nightly.days))
        compact_batches(this, NIGHTLY_BYTES)
    return outcome


@flow(name="p3-generate")
def generate(folder: str, minutes: float | None = None) -> Outcome:
    settings = settings_in(folder, "generate")
    with published_run(settings, "generate") as (this, outcome):
        this.deadline = time.monotonic() + 60 * (settings.nightly.minutes if minutes is None else minutes)
        write_outputs(this, settings, outcome, recent_articles(this, settings.nightly.days))
    return outcome


@flow(name="p3-weekly")
def weekly(folder: str) -> Outcome:
    """Retraining, and whatever reads the whole corpus."""
    settings = settings_in(folder, "weekly")
    with taking_turns(settings, "weekly"), published_run(settings, "weekly") as (this, outcome):
        train_stance(this, settings)
        score_stances(this, settings)
        evaluate_stance(this, settings)
        analyse_wording(this)
        analyse_topics(this)
        analyse_granularity(this)
        compact_batches(this)
    return outcome


@flow(name="p3-new-dump")
def new_dump(folder: str, path: str) -> Outcome:
    return run.fn(settings_in(folder, "run"), Dumps((path,)))


@flow(name="p3-backfill")
def backfill(folder: str, since: dt.date, until: dt.date, scrape: bool = True) -> Outcome:
    """Collect those days, and write the summaries and flips of all their articles. It has no time budget."""
    settings, scope = settings_in(folder, "backfill"), Scope(since, until)
    with published_run(settings, "backfill") as (this, outcome):
        if scrape:
            outcome.counts = scrape_sources(this, settings, scope)
        _arrange_and_score(this, settings)
        write_outputs(this, settings, outcome, newest_articles(this, None, since, until))
        compact_batches(this, NIGHTLY_BYTES)
    return outcome


def _arrange_and_score(this: Run, settings: Settings) -> None:
    arrange_articles(this, settings)
    score_stances(this, settings)


def _run_elsewhere(deployment: str, parameters: dict[str, object]) -> None:
    state = run_deployment(deployment, parameters=parameters).state  # type: ignore[union-attr]
    if not (state and state.is_completed()):
        raise ModelError(f"the deployment {deployment} ended as {state and state.name}: {state and state.message}")
