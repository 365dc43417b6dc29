"""The part of the graph that each flow runs."""

from collections.abc import Sequence

from flows.graph import ARRANGE, FINISH, GENERATE, narrowed
from flows.request import Request
from tasks.collect.ingest import Dumps
from tasks.collect.scrape.scope import Scope, Sources
from tasks.common.settings import Settings
from tasks.corpus.selection import Selection
from tasks.train.training import Training
from tasks.upkeep.health import FEEDS_FLOW


def run(
    articles: Selection,
    dumps: Dumps | None = None,
    scrape: bool = False,
    only: Sequence[str] = (),
    start: str | None = None,
) -> Request:
    collecting = [*(["ingest"] if dumps else []), *(["scrape"] if scrape else [])]
    usual = [*ARRANGE, "score", "analyse", "evaluate-stance", *GENERATE, *FINISH]
    stages = narrowed([*collecting, *usual], only, start)
    # Monitoring takes the flow "run" for the whole pipeline, so a part of it is recorded under another name.
    flow = "run" if set(usual) <= set(stages) else stages[0] if stages[0] in ("ingest", "scrape") else "run in part"
    return Request(flow, stages, dumps, Scope(articles.since, articles.until), articles=articles, may_be_skipped=True)


def ingest(dumps: Dumps) -> Request:
    return Request("ingest", ("ingest", *ARRANGE, "publish"), dumps)


def scrape(scope: Scope, sources: Sources) -> Request:
    return Request("scrape", ("scrape", *ARRANGE, "publish"), scope=scope, sources=sources)


def train(training: Training, only: Sequence[str] = ()) -> Request:
    """The articles are scored afterwards, because `stances` shows only the readings of the model in use."""
    scoring = ["score"] if "stance" in training.models else []
    stages = narrowed([*training.stages, *scoring, "report"], only)
    return Request(" ".join(["train", *training.models]), stages, training=training)


def evaluate(stages: Sequence[str]) -> Request:
    return Request("evaluate", narrowed([*stages, "report"]), is_thorough=True, tests_stance_widely=True)


def feeds() -> Request:
    return Request(FEEDS_FLOW, ("scrape",), sources=Sources.FEEDS)


def nightly(settings: Settings) -> Request:
    stages = narrowed(["scrape", *ARRANGE, "score", *GENERATE, *FINISH, *(["export"] if settings.export.to else [])])
    return Request("nightly", stages, articles=Selection(days=settings.nightly.days), minutes=settings.nightly.minutes)


def generate(articles: Selection, only: Sequence[str] = ()) -> Request:
    return Request("generate", narrowed([*GENERATE, "report"], only), articles=articles)


def weekly() -> Request:
    stages = narrowed(["train-stance", "score", "analyse", "evaluate-stance", *FINISH])
    return Request("weekly", stages, is_thorough=True)


def backfill(articles: Selection, scrape: bool, only: Sequence[str] = (), start: str | None = None) -> Request:
    stages = narrowed([*(["scrape"] if scrape else []), *ARRANGE, "score", *GENERATE, *FINISH], only, start)
    return Request("backfill", stages, scope=Scope(articles.since, articles.until), articles=articles)
