"""The automatic figures of each flip method. A figure's side is the one flipped from."""

import logging
from collections.abc import Iterator
from functools import partial

from p3core.errors import InputError
from p3core.flip import Tools
from p3core.flip.metrics import facts_kept, good_chance
from p3core.metrics.figures import figures
from p3core.records import OTHER_SIDE
from p3core.stance.metrics import stance_flipped
from p3core.stance.model import load_stance
from tasks.common.methods import Methods
from tasks.common.models import model_in_use
from tasks.common.settings import Settings
from tasks.evaluate import scoring
from tasks.evaluate.figures import store_figures
from tasks.evaluate.samples import Sample, flip_sample
from tasks.evaluate.scoring import Scorer, column
from tasks.evaluate.trial import Trial
from tasks.generate.kinds import FLIPS, flip_job
from tasks.generate.outputs import generate
from warehouse.runs import Run
from warehouse.store import Row

log = logging.getLogger(__name__)


def evaluate_flips(run: Run, settings: Settings, trial: Trial) -> None:
    sample, outputs = sample_flips(run, settings, trial)
    if outputs and not run.is_out_of_time:
        scores = list(_scores(run, settings, trial, outputs))
        with run.batch() as batch:
            batch.add_changed("scores", scoring.as_stored(scores))
            store_figures(batch, "flip", trial.dataset, [row | sample.about for row in figures(scores)], trial.location)


def sample_flips(run: Run, settings: Settings, trial: Trial) -> tuple[Sample, list[Row]]:
    """The sample and its flips by each method, which are written where they are missing."""
    sample, methods, outputs = flip_sample(run.warehouse, settings, trial), Methods(run.warehouse, settings), []
    sample.explain_shortfall(trial.dataset, settings.limit)
    if not sample.rows:
        why = f"{trial.dataset} has no left or right headline that is new to the models"
        if trial.dump:
            raise InputError(why)
        log.info("Flips are not evaluated: %s", why)
    jobs = list(map(flip_job, sample.rows))
    for name in trial.methods or settings.flip_methods:
        generate(run, methods, FLIPS, name, jobs)
        outputs += scoring.stored_outputs(methods, FLIPS, name, jobs, sample.rows)
    return sample, outputs


def _scores(run: Run, settings: Settings, trial: Trial, outputs: list[Row]) -> Iterator[Row]:
    yield from scoring.score_rows(outputs, {"coverage": [float(bool(row["output"])) for row in outputs]}, "gates")
    judge = model_in_use(run.warehouse, settings, "judge")
    read = stance_flipped(load_stance(judge), *(column(outputs, name) for name in ("input", "output", "to_side")))
    yield from scoring.score_rows(outputs, read, "judge", judge.model_id)
    yield from scoring.rouge_scores(outputs, "pair", lambda row: row["other"])
    tools = Tools(model_in_use(run.warehouse, settings, "flipper"), settings.entailment_model)
    for side in OTHER_SIDE:
        checker = Scorer("checker", tools.flipper.model_id, partial(good_chance, tools, side))
        yield from scoring.scored_once(run, [row for row in outputs if row["to_side"] == side], checker)
    given = [row for row in outputs if row["output"]]
    yield from scoring.scored(given, Scorer("gates", None, partial(facts_kept, tools.lexicon)))
    if trial.is_thorough:
        yield from scoring.seconds_and_fluency(run, settings, outputs)
