"""Store figures: of the warehouse's own test articles, or of the stance models on labelled dumps."""

from prefect import flow

from flows.outcome import Outcome, published_run
from tasks.analyse import analyse_granularity, analyse_wording
from tasks.evaluate import evaluate_outputs
from tasks.evaluate_stance import evaluate_stance, evaluate_stance_on, evaluate_unseen_outlets
from tasks.generate import flip_headlines, summarize_articles
from tasks.ingest import Dumps
from tasks.selection import Selection, select_articles
from tasks.settings import Settings


@flow(name="p3-evaluate")
def evaluate(settings: Settings, tasks: list[str], dumps: Dumps | None = None) -> Outcome:
    with published_run(settings, "evaluate") as (this, outcome):
        if "stance" in tasks and dumps:
            evaluate_stance_on(this, settings, dumps)
        elif "stance" in tasks:
            evaluate_stance(this, settings)
            evaluate_unseen_outlets(this)
        if "analyses" in tasks:
            analyse_wording(this)
            analyse_granularity(this)
        if outputs := [task for task in ("summarize", "flip") if task in tasks]:
            chosen = select_articles(this, settings.limit)
            selection = Selection([], chosen.sample, chosen.n_left_out)
            if "summarize" in tasks:
                summarize_articles(this, settings, selection)
            if "flip" in tasks:
                flip_headlines(this, settings, selection)
            evaluate_outputs(this, settings, selection, outputs)
    return outcome
