"""Train one kind of model. It takes over only if it beats the one in use."""

from typing import Literal

from prefect import flow

from flows.outcome import Outcome, published_run
from tasks.settings import Settings
from tasks.stances import score_stances
from tasks.train_flipper import train_flipper
from tasks.train_stance import RECIPES, train_stance


@flow(name="p3-train")
def train(
    settings: Settings,
    model: str,
    minutes: float | None = None,
    base: str | None = None,
    role: Literal["stance", "guide", "judge"] | None = None,
    preset: Literal["small", "paper"] = "small",
    learn_from: str | None = None,
) -> Outcome:
    with published_run(settings, f"train {model}") as (this, outcome):
        if model == "stance":
            roles = [role] if role else ["stance"] if base else list(RECIPES)
            train_stance(this, False, roles, base, minutes)
            score_stances(this)
        elif model == "flipper":
            train_flipper(this, settings, minutes, base)
        elif model == "p3sum":
            from tasks.train_p3sum import train_p3sum  # these two bring in torch

            train_p3sum(this, settings, preset, minutes, base, learn_from)
        else:
            from tasks.train_baseline import train_flip_baseline

            train_flip_baseline(this, model, preset, minutes)
    return outcome
