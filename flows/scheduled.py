"""The flows that prefect.yaml deploys.

Each takes the `folder` that has the p3.toml, because a worker starts in a folder of its own. `generate_by` and
`train_by` name the deployment on a GPU's work pool, and `p3 deploy --gpu-pool` sets them.
"""

import datetime as dt
from dataclasses import replace

from prefect import flow
from prefect.artifacts import create_table_artifact

from flows import plan as planning
from flows import selections
from flows.execute import execute
from flows.folder import settings_in, taking_turns
from flows.request import Outcome
from tasks.collect.ingest import Dumps
from tasks.corpus.selection import Selection
from tasks.train.training import MAIN_MODELS, Preset, Trainable, Training


@flow(name="p3-nightly")
def nightly(folder: str, generate_by: str | None = None) -> Outcome:
    settings = settings_in(folder, "nightly")
    with taking_turns(settings, "nightly"):
        return execute(settings, replace(selections.nightly(settings), gpu_deployment=generate_by))


@flow(name="p3-feeds")
def feeds(folder: str) -> Outcome:
    """Read the feeds between nightly runs, because a busy outlet's feed holds only its last few hours.

    It loads no model and publishes no snapshot. The next nightly run does both for the articles that it stored.
    """
    settings = settings_in(folder, "feeds")
    with taking_turns(settings, "feeds"):
        return execute(settings, selections.feeds())


@flow(name="p3-weekly")
def weekly(folder: str, train_by: str | None = None) -> Outcome:
    settings = settings_in(folder, "weekly")
    with taking_turns(settings, "weekly"):
        return execute(settings, replace(selections.weekly(), gpu_deployment=train_by))


@flow(name="p3-train")
def train(
    folder: str,
    models: tuple[Trainable, ...] = MAIN_MODELS,
    minutes: float | None = None,
    base: str | None = None,
    preset: Preset | None = None,
    learn_from: str | None = None,
    labels: str | None = None,
    only: tuple[str, ...] = (),
) -> Outcome:
    """The parameters are the options of `p3 train`. `minutes` limits each model's training."""
    training = Training(models, minutes, base, None, preset, learn_from, labels)
    return execute(settings_in(folder, "train"), selections.train(training, only))


@flow(name="p3-generate")
def generate(
    folder: str,
    minutes: float | None = None,
    only: tuple[str, ...] = (),
    articles: Selection | None = None,
    regenerate: bool = False,
) -> Outcome:
    """Without `articles`, it takes the nightly run's articles and time budget."""
    settings = settings_in(folder, "generate")
    if articles is None:
        night = selections.nightly(settings)
        articles, minutes = night.articles, night.minutes if minutes is None else minutes
    return execute(settings, replace(selections.generate(articles, only), minutes=minutes, regenerate=regenerate))


@flow(name="p3-new-dump")
def new_dump(folder: str, path: str, generate_by: str | None = None) -> Outcome:
    settings = settings_in(folder, "run")
    request = selections.run(Selection(settings.limit), Dumps((path,)))
    return execute(settings, replace(request, gpu_deployment=generate_by))


@flow(name="p3-backfill")
def backfill(
    folder: str,
    since: dt.date,
    until: dt.date,
    scrape: bool = True,
    regenerate: bool = False,
    only: tuple[str, ...] = (),
    from_stage: str | None = None,
    plan: bool = False,
    generate_by: str | None = None,
) -> Outcome | None:
    """Collect those days, and summarise and flip all their articles. With `plan`, only leave the artifact p3-plan."""
    settings = settings_in(folder, "backfill")
    request = selections.backfill(Selection(None, since, until), scrape, only, from_stage)
    request = replace(request, regenerate=regenerate, gpu_deployment=generate_by)
    if not plan:
        return execute(settings, request)
    steps = [step._asdict() for step in planning.plan(settings, request).steps]
    create_table_artifact(steps, "p3-plan", f"What a backfill from {since} to {until} would do")
    return None
