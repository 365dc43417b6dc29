"""Train one kind of model. It takes over only if it beats the one in use."""

from typing import Literal

from prefect import flow

from flows.outcome import Outcome, published_run
from tasks.settings import Settings
from tasks.stances import score_stances
from tasks.train_flipper import train_flipper
from tasks.train_stance import train_stance


@flow(name="p3-train")
def train(settings: Settings, model: Literal["stance", "flipper"], minutes: float | None = None) -> Outcome:
    with published_run(settings, f"train {model}") as (this, outcome):
        if model == "stance":
            train_stance(this, only_missing=False)
            score_stances(this)
        else:
            train_flipper(this, settings, only_missing=False, minutes=minutes)
    return outcome
