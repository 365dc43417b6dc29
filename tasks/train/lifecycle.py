"""The steps that every training shares: fit from a checkpoint, compare with the model in use, promote if better."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from p3core.corpus.fingerprints import Fingerprints, pooled
from p3core.metrics.intervals import Figure, mean
from p3core.training.cards import Card, Model, save_fingerprints
from tasks.common import models
from tasks.common.workers import is_on_cluster
from tasks.train.training import StanceRole
from warehouse.runs import Run
from warehouse.store import Row

log = logging.getLogger(__name__)

Fit = Callable[[Path, Path], float]  # writes to a folder, resumes from a file, and gives the share of the steps done


class Plan(NamedTuple):
    """What is particular to one kind of model."""

    card: Card  # its id is a hash of the data and the settings, so the same plan is never trained twice
    fingerprints: Fingerprints  # of the texts that it trains on
    fit: Fit
    gain: Callable[[Model, Model | None], Figure | None]  # over the model in use. None with too little to compare on
    measure: str  # what the gain is in


def train(run: Run, role: str, plan_for: Callable[[Model | None], Plan | None]) -> None:
    """`plan_for` is given the model in use, and answers None where there is nothing to train."""
    warehouse = run.warehouse
    family = "stance" if role in get_args(StanceRole) else role  # the guide and the judge depend on each other
    # On one machine trainings take turns, since each uses all its cores or its GPU. A cluster has room for several.
    with warehouse.lock(f"train-{family}"), nullcontext() if is_on_cluster() else warehouse.lock("train"):
        models.register_starters(run)
        incumbent = models.current_model(warehouse, role) if role in models.ROLES else models.own_model(warehouse, role)
        if not (plan := plan_for(incumbent)):
            return
        if models.is_stored(warehouse, plan.card.model_id):
            log.info("%s is already trained on this data", plan.card.model_id)
            return
        state = warehouse.folder / "checkpoints" / f"{plan.card.model_id}.safetensors"
        model = fitted(plan, run.scratch(), state)
        if models.is_stored(warehouse, model.model_id):  # too few steps for a new id. The checkpoint has them
            return
        models.store(run, model, incumbent, plan.gain(model, incumbent), plan.measure)
        if model.model_id == state.stem:
            state.unlink(missing_ok=True)


def fitted(plan: Plan, folder: Path, state: Path) -> Model:
    """Fit the model. If the time runs out first, the unfinished model gets an id of its own."""
    if (share_done := plan.fit(folder, state)) < 1:
        plan.card.model_id += f"{models.UNFINISHED}{int(1000 * share_done):03}"
        log.info("The time is up at %.0f%% of the steps. The same command continues from there.", 100 * share_done)
    save_fingerprints(folder, plan.fingerprints)
    return Model(folder, plan.card)


def trained_on(rows: list[Row], start: Model | None = None) -> Fingerprints:
    """The fingerprints of these texts, and of all that trained the model which the training starts from."""
    own = pooled([row["fingerprints"] for row in rows])
    return np.union1d(own, start.fingerprints()) if start else own


def gain_in_likelihood(
    losses: Callable[[Model], Sequence[float]], model: Model, incumbent: Model | None
) -> Figure | None:
    """`losses` gives a model's loss on each held-out example. The new model's mean goes on its card."""
    if not (new := losses(model)):
        return None
    model.card.figures["validation_loss"] = mean(new, (0.0, max(new)))._asdict()
    if not incumbent:
        return None
    old = losses(incumbent)
    return mean(np.subtract(old, new).tolist(), (-max(new), max(old)))
