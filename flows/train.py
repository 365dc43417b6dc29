"""Train one kind of model. It takes over only if it beats the one in use."""

from typing import Literal

from prefect import flow

from flows.outcome import Outcome, published_run
from tasks.common.settings import Settings
from tasks.score.stances import score_stances
from tasks.train.flipper import train_flipper
from tasks.train.slant_labels import label_articles
from tasks.train.stance import train_stance


@flow(name="p3-train")
def train(
    settings: Settings,
    model: str,
    minutes: float | None = None,
    base: str | None = None,
    role: Literal["stance", "small", "guide", "judge"] | None = None,
    preset: Literal["small", "paper"] = "small",
    learn_from: str | None = None,
    labels: str | None = None,
) -> Outcome:
    with published_run(settings, f"train {model}") as (this, outcome):
        if model == "stance":
            if learn_from:
                label_articles(this, settings)
            train_stance(this, settings, [role] if role else [], base, minutes, labels)
            score_stances(this, settings)
        elif model == "flipper":
            train_flipper(this, settings, minutes, base)
        elif model == "summarizer":
            from tasks.train.summarizer import train_summarizer  # these three bring in torch

            train_summarizer(this, settings, minutes, learn_from)
        elif model == "p3sum":
            from tasks.train.p3sum import train_p3sum

            train_p3sum(this, settings, preset, minutes, base, learn_from)
        else:
            from tasks.train.baseline import train_flip_baseline

            train_flip_baseline(this, model, preset, minutes)
    return outcome
