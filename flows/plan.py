"""What a run would do, and about how long that would take. Planning changes nothing in the warehouse."""

from collections.abc import Iterator
from typing import NamedTuple

from flows import stages
from flows.graph import GRAPH, upstream
from flows.request import Request, Work
from flows.requirements import missing_models
from p3core.inference.methods import BATCH_SECONDS
from p3core.stance.model import is_slow
from tasks.common.methods import Methods
from tasks.common.models import register_starters
from tasks.common.settings import Settings
from tasks.corpus.group import count_ungrouped
from tasks.corpus.splits import split_articles
from tasks.evaluate.samples import flip_sample, summary_sample
from tasks.evaluate.summaries import method_names
from tasks.generate.kinds import FLIPS, SUMMARIES, OutputKind, flip_job, summary_jobs
from tasks.generate.outputs import jobs_by_method, planned, unwritten
from tasks.score.stances import unread_by_model
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

# Seconds for an article on two cores, rounded from docs/speed.md.
INGESTING, GROUPING, SLOW_READING, QUICK_READING = 0.001, 0.008, 1.0, 0.001
_USUAL_SECONDS = """SELECT median(seconds) AS seconds FROM all_{} JOIN timings USING (output_id)
                    WHERE method = ? AND model_id IS NOT DISTINCT FROM ?"""


class Step(NamedTuple):
    stage: str
    work: str
    seconds: float | None  # None where p3 has no estimate


class Plan(NamedTuple):
    steps: list[Step]
    downloads: list[str]  # the pretrained models that are not on this machine yet

    @property
    def seconds(self) -> float:
        """Of the steps that have an estimate."""
        return sum(step.seconds or 0 for step in self.steps)


def plan(settings: Settings, request: Request) -> Plan:
    """The dumps are ingested into a throwaway copy of the warehouse, so that their articles are counted."""
    downloads = missing_models(settings, request)
    with Warehouse(settings.warehouse).scratch_copy() as copy:
        register_starters(run := Run(copy))
        planner = _Planner(Work(run, settings, request))
        steps = [Step(name, *each) for name in request.stages for each in planner.work_of(name)]
    return Plan(steps, downloads)


class _Planner:
    def __init__(self, work: Work) -> None:
        self._work, self._methods = work, Methods(work.warehouse, work.settings)
        self._counted: set[str] = set()  # an output can be among both the chosen articles and the test sample

    def work_of(self, stage: str) -> list[tuple[str, float | None]]:
        if "scrape" in upstream(stage).intersection(self._work.request.stages):
            return list(self._estimates(stage)) or [("Depends on what the scrape finds", None)]
        return list(self._estimates(stage)) or [("Nothing is left to do", 0)]

    def _estimates(self, stage: str) -> Iterator[tuple[str, float | None]]:
        work, warehouse, settings, request = self._work, self._work.warehouse, self._work.settings, self._work.request
        match stage:
            case "ingest":
                stages.ingest(work)
                counts = work.counts[-1]
                yield f"Reads {counts.read:,} rows, and stores {counts.stored:,} new ones", counts.read * INGESTING
            case "group":
                if count := settings.group and count_ungrouped(warehouse):
                    yield f"Groups {count:,} articles into events", count * GROUPING
            case "split":
                split_articles(work.run)  # the test samples are drawn from the splits
                yield GRAPH[stage].does, None
            case "score":
                for model, ids in unread_by_model(warehouse, settings):
                    each = SLOW_READING if is_slow(model) else QUICK_READING
                    yield f"Reads {len(ids):,} articles with the {model.card.role} model", len(ids) * each
            case "summarize" | "flip":
                kind, most = (SUMMARIES, None) if stage == "summarize" else (FLIPS, request.max_flips)
                ids = request.articles.article_ids(warehouse)
                for name, jobs in jobs_by_method(self._methods, kind, ids, request.regenerate, most):
                    yield from self._outputs(kind, name, jobs)
            case "evaluate-summaries":
                for trial in request.summary_trials:
                    jobs = summary_jobs(summary_sample(warehouse, settings, trial).rows)
                    for name in method_names(settings, trial):
                        yield from self._outputs(SUMMARIES, name, jobs)
                    yield f"Scores the summaries of {len(jobs):,} test articles", None
            case "evaluate-flips":
                for trial in request.flip_trials:
                    jobs = list(map(flip_job, flip_sample(warehouse, request.flip_settings(settings), trial).rows))
                    for name in trial.methods or settings.flip_methods:
                        yield from self._outputs(FLIPS, name, jobs)
                    yield f"Scores the flips of {len(jobs):,} test headlines", None
            case _:
                yield GRAPH[stage].does, None

    def _outputs(self, kind: OutputKind, name: str, jobs: list[Row]) -> Iterator[tuple[str, float]]:
        """The time comes from this warehouse's earlier outputs by the method, and else from its size of batch."""
        warehouse, method = self._work.warehouse, kind.method(self._methods, name)
        ids = {row["output_id"] for row in unwritten(warehouse, kind, planned(self._methods, kind, name, jobs))}
        if count := len(ids - self._counted):
            self._counted |= ids
            each = warehouse.rows(_USUAL_SECONDS.format(kind.table), method.name, method.model_id)[0]["seconds"]
            yield f"Writes {count:,} {kind.table} with {name}", count * (each or BATCH_SECONDS / method.batch_size)
