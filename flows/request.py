"""What a run is asked to do, and what it returns."""

from dataclasses import dataclass, field, replace

from tasks.collect.ingest import Dumps
from tasks.collect.intake.counts import Counts
from tasks.collect.scrape.scope import Scope, Sources
from tasks.common.settings import Settings
from tasks.corpus.selection import Selection
from tasks.evaluate.trial import Trial
from tasks.train.training import Training
from warehouse.runs import Run
from warehouse.store import Warehouse

ROUTINE_TRIALS = (Trial(is_thorough=False),)


@dataclass(frozen=True)
class Request:
    flow: str  # its name in the table `runs`
    stages: tuple[str, ...]
    dumps: Dumps | None = None  # to ingest
    scope: Scope = field(default_factory=Scope)  # of the scrape
    sources: Sources = Sources.ALL
    training: Training = field(default_factory=Training)
    articles: Selection = field(default_factory=Selection)  # to summarise and flip
    max_flips: int | None = None  # of those articles, and of the evaluation sample
    regenerate: bool = False  # whether outputs of an earlier model are written again
    summary_trials: tuple[Trial, ...] = ROUTINE_TRIALS
    flip_trials: tuple[Trial, ...] = ROUTINE_TRIALS
    stance_dumps: Dumps | None = None  # to evaluate the stance models on, in place of the warehouse's articles
    is_thorough: bool = False  # evaluates stance on all test articles, adds the slow analysis and merges all batches
    tests_stance_widely: bool = False  # also on outlets that are new to the models, and on the package's test texts
    minutes: float | None = None  # the time budget
    may_be_skipped: bool = False  # if nothing has changed since the same request was last completed
    gpu_deployment: str | None = None  # runs the stages that can use a GPU, on another work pool

    def flip_settings(self, settings: Settings) -> Settings:
        return settings if self.max_flips is None else replace(settings, limit=min(settings.limit, self.max_flips))


@dataclass
class Outcome:
    run_id: str
    counts: Counts = field(default_factory=Counts)  # what became of the rows that were read
    datasets: list[str] = field(default_factory=list)  # on which summaries or flips were evaluated
    rows: dict[str, int] = field(default_factory=dict)  # in the main tables, after the run
    lost_sources: list[str] = field(default_factory=list)  # that used to give articles, and gave none
    has_collected: bool = False  # whether it ingested or scraped
    had_nothing_to_do: bool = False


class Work:
    """What each stage is given. It is no dataclass, so that Prefect does not search through it for futures."""

    def __init__(self, run: Run, settings: Settings, request: Request) -> None:
        self.run, self.settings, self.request = run, settings, request
        self.counts: list[Counts] = []  # one for each stage that read news
        self.is_interrupted = False

    @property
    def warehouse(self) -> Warehouse:
        return self.run.warehouse
