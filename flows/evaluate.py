"""Store figures: of the warehouse's own articles, or of dumps."""

from dataclasses import replace

from prefect import flow

from flows.outcome import Outcome, published_run
from tasks.analyse.paper import analyse_granularity, analyse_wording
from tasks.analyse.topics import analyse_topics
from tasks.collect.ingest import Dumps
from tasks.common.settings import Settings
from tasks.evaluate.flips import evaluate_flips
from tasks.evaluate.stance import evaluate_stance, evaluate_stance_on, evaluate_unseen_outlets, evaluate_written_texts
from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trace import trace_summaries
from tasks.evaluate.trial import Trial


@flow(name="p3-evaluate")
def evaluate(settings: Settings, tasks: list[str], trials: dict[str, Trial], dumps: Dumps | None = None) -> Outcome:
    """`trials` has those of the tasks summarize and flip."""
    with published_run(settings, "evaluate") as (this, outcome):
        if "stance" in tasks and dumps:
            evaluate_stance_on(this, settings, dumps)
        elif "stance" in tasks:
            evaluate_stance(this, settings)
            evaluate_unseen_outlets(this, settings)
            evaluate_written_texts(this, settings)
        if "analyses" in tasks:
            analyse_wording(this)
            analyse_topics(this)
            analyse_granularity(this)
        for task, trial in trials.items():
            for dump in [replace(dumps, locations=(each,)) for each in dumps.locations] if dumps else [None]:
                (evaluate_summaries if task == "summarize" else evaluate_flips)(
                    this, settings, replace(trial, dump=dump)
                )
                outcome.datasets.append(replace(trial, dump=dump).dataset)
        if "summarize" in trials:
            trace_summaries(this, settings)
    return outcome
