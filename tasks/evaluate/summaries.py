"""How well each summary method keeps the stance, and what that costs."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from p3core.errors import InputError
from p3core.metrics.abstractiveness import abstractiveness
from p3core.metrics.figures import figures
from p3core.metrics.revision import changed
from p3core.stance.metrics import agreement, stance_kept
from p3core.stance.model import StanceModel, load_stance
from p3core.summarize.metrics import faithfulness_by
from tasks.common.methods import Methods
from tasks.common.models import model_in_use
from tasks.common.settings import Settings
from tasks.evaluate import scoring
from tasks.evaluate.cases import cases
from tasks.evaluate.figures import store_figures
from tasks.evaluate.own_summaries import OwnSummaries, brought_output
from tasks.evaluate.samples import Sample, summary_sample
from tasks.evaluate.scoring import Scorer
from tasks.evaluate.trial import Trial
from tasks.generate.kinds import SUMMARIES, summary_jobs
from tasks.generate.outputs import generate
from tasks.train.references import with_written_references
from warehouse.runs import Run
from warehouse.store import Row

log = logging.getLogger(__name__)

BASELINE = "plain"


class _Reader(NamedTuple):
    model_id: str
    model: StanceModel


def evaluate_summaries(run: Run, settings: Settings, trial: Trial) -> None:
    own = OwnSummaries(trial.summaries, trial.name or "own") if trial.summaries else None
    sample = summary_sample(run.warehouse, settings, trial, own.row_for if own else bool)
    if own:
        own.report_unmatched(run, trial.dataset)
    sample.explain_shortfall(trial.dataset, settings.limit)
    if not sample.rows:
        why = f"no article of {trial.dataset} is long enough and new to the models"
        if trial.dump or own:
            raise InputError(why)
        log.info("Summaries are not evaluated: %s", why)
        return
    methods = Methods(run.warehouse, settings)
    asked = method_names(settings, trial)
    drafters = {name: drafter.name for name in asked if (drafter := methods.summarizer(name).drafter)}
    names = [*drafters.values(), *asked]  # a draft is written first, and once for a whole sweep
    sample.rows = _with_references(run, methods, sample.rows, trial.reference)
    jobs, outputs = summary_jobs(sample.rows), own.outputs(sample.rows) if own else []
    for name in dict.fromkeys([*names, BASELINE]):  # unless it is asked for, the baseline is used where it exists
        for each in _swept(methods, trial) if "p3sum" in name else [methods]:
            if name in names:
                generate(run, each, SUMMARIES, name, jobs)
            outputs += scoring.stored_outputs(each, SUMMARIES, name, jobs, sample.rows)
    if run.is_out_of_time:
        return
    outputs = list({row["output_id"]: row for row in outputs}.values())  # a sweep may not change every method
    for row in sample.rows:  # references drift too
        outputs += [brought_output(row, f"reference:{source}", text) for source, text in row["references"].items()]
    models = {name: model_in_use(run.warehouse, settings, role) for name, role in scoring.STANCE_SCORERS.items()}
    readers = {name: _Reader(model.model_id, load_stance(model)) for name, model in models.items()}
    scores = [*_scores(run, settings, trial, outputs, readers), *_changes(outputs, drafters)]
    _store(run, trial, sample, scores, readers, BASELINE in names)


def method_names(settings: Settings, trial: Trial) -> list[str]:
    """Those of p3's methods that the trial runs."""
    names = trial.methods or (("plain", "lead") if trial.summaries else settings.summary_methods)
    return [*names, *(name for name in trial.versus if not trial.summaries or name != trial.name)]


def sample_summaries(run: Run, settings: Settings, trial: Trial) -> list[Row]:
    """The sample's summaries by each method. Those that are missing are written, and the judge reads them all."""
    sample, methods, outputs = summary_sample(run.warehouse, settings, trial), Methods(run.warehouse, settings), []
    sample.explain_shortfall(trial.dataset, settings.limit)
    jobs, judge = summary_jobs(sample.rows), model_in_use(run.warehouse, settings, "judge")
    for name in trial.methods or settings.summary_methods:
        generate(run, methods, SUMMARIES, name, jobs)
        outputs += scoring.stored_outputs(methods, SUMMARIES, name, jobs, sample.rows)
    scores = scoring.scored(outputs, Scorer("judge", judge.model_id, partial(stance_kept, load_stance(judge))))
    with run.batch() as batch:
        batch.add_changed("scores", scoring.as_stored(scores))
    return outputs


def _swept(methods: Methods, trial: Trial) -> Iterator[Methods]:
    settings = methods.settings
    for weight, steps in product(trial.weights or [settings.p3sum.weight], trial.steps or [settings.p3sum.steps]):
        yield Methods(methods.warehouse, replace(settings, p3sum=replace(settings.p3sum, weight=weight, steps=steps)))


def _with_references(run: Run, methods: Methods, rows: list[Row], source: str | None) -> list[Row]:
    if source and source.startswith("prompted"):
        source, rows = with_written_references(run, methods, source, rows)
    sources = sorted({each for row in rows for each in row["references"]})
    if source and source not in (*sources, "headline"):
        raise InputError(f"--reference {source} is not one of {', '.join([*sources, 'headline', 'prompted'])}")
    return [r | {"references": {s: text for s, text in r["references"].items() if source in (None, s)}} for r in rows]


def _scores(
    run: Run, settings: Settings, trial: Trial, outputs: list[Row], readers: dict[str, _Reader]
) -> Iterator[Row]:
    for name, (model_id, model) in readers.items():
        yield from scoring.scored(outputs, Scorer(name, model_id, partial(stance_kept, model)))
    written = [row for row in outputs if row["output"]]
    yield from scoring.scored(written, Scorer("article", None, abstractiveness))
    by_methods = [row for row in outputs if not row["method"].startswith("reference:")]
    for source in sorted({source for row in outputs for source in row["references"]}):
        yield from scoring.rouge_scores(by_methods, source, lambda row, source=source: row["references"].get(source))  # type: ignore[misc]
    if trial.reference in (None, "headline"):
        yield from scoring.rouge_scores(by_methods, "headline", lambda row: row["headline"])
    gated = [row for row in outputs if row.get("is_baseline") is False]
    yield from scoring.score_rows(gated, {"fallback": [float(row["is_fallback"]) for row in gated]}, "gates")
    if trial.is_thorough:
        if checker := settings.faithfulness_model:
            yield from scoring.scored_once(run, written, Scorer("checker", checker, faithfulness_by(checker)))
        yield from scoring.seconds_and_fluency(run, settings, outputs)


def _changes(outputs: list[Row], drafters: dict[str, str]) -> list[Row]:
    texts = {(row["method"], row["article_id"]): row["output"] for row in outputs}
    revised = [row for row in outputs if row["method"] in drafters and row["output"]]
    drafted = [row | {"input": texts[drafters[row["method"]], row["article_id"]]} for row in revised]
    return scoring.scored(drafted, Scorer("draft", None, changed))


def _store(
    run: Run, trial: Trial, sample: Sample, scores: list[Row], readers: dict[str, _Reader], has_baseline: bool
) -> None:
    baseline = [score for score in scores if score["method"] == BASELINE]
    reported = [score for score in scores if has_baseline or score["method"] != BASELINE]
    guide, judge = readers["self-graded"], readers["judge"]
    articles = [row | {"method": "guide", "model_id": guide.model_id, "settings": "{}"} for row in sample.rows]
    ceiling = agreement(guide.model, judge.model, scoring.column(articles, "text"))
    found = figures(
        [*reported, *scoring.score_rows(articles, ceiling, "judge", judge.model_id)], baseline, trial.versus
    )
    with run.batch() as batch:
        batch.add_changed("scores", scoring.as_stored(scores))
        store_figures(batch, "summarize", trial.dataset, [row | sample.about for row in found], trial.location)
        about = {"dataset": trial.dataset, "sample_id": sample.about["sample_id"]}
        batch.add_changed("cases", [case | about for case in cases(reported, baseline, judge.model)])
