"""The one object behind the commands and the Python API. Each method imports only what it needs, when it is called."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from p3 import answers
from p3.answers import Answer
from p3.arguments import Day, Names, Texts, day, names, strings
from p3.imports import own_packages
from p3core.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

    from duckdb import DuckDBPyConnection
    from pandas import DataFrame

    from flows.plan import Plan
    from flows.request import Outcome, Request
    from p3core.flip.method import Flipper
    from p3core.stance.reading import StanceReader
    from p3core.summarize.method import Summarizer
    from tasks.collect.ingest import Dumps
    from tasks.common.settings import Settings
    from warehouse.store import Warehouse

Side = Literal["left", "center", "right"]
_READING = {"SELECT", "EXPLAIN", "PRAGMA", "CALL", "COPY", "MULTI"}  # kinds of SQL statement


class Pipeline:
    """p3 on one warehouse, with its settings and the models that it has in use.

    The settings come from the keywords, then the P3_ variables, then p3.toml, as for a command:
    `Pipeline("news", limit=50, runner={"gpu": True})`.
    """

    @own_packages()
    def __init__(self, warehouse: str | os.PathLike[str] | None = None, **settings: object) -> None:
        from tasks.common.configuration import load_settings
        from warehouse.store import Warehouse

        loaded = load_settings(warehouse=warehouse and os.fspath(warehouse), **settings)
        self.warehouse: Warehouse = Warehouse(loaded.warehouse)
        self.settings: Settings = replace(loaded, warehouse=str(self.warehouse.folder))

    # Texts. These store nothing, and need no warehouse.

    @own_packages()
    def stance(self, texts: Texts, *, explain: bool = False, small: bool = False) -> list[Answer]:
        """Each text's `stance` and `slant` with their probabilities, or None and a `reason`.

        With `explain`, also the `sentences` and `phrases` that carry the slant. The `small` model is for archives.
        """
        return answers.stance_answers(self.stance_reader(small), strings(texts), explain)

    @own_packages()
    def summarize(
        self,
        texts: Texts,
        *,
        method: str = "guided",
        words: int | None = None,
        support: bool = False,
        headlines: Texts | None = None,
    ) -> list[Answer]:
        """Each text's `summary`, and the stances of both. With `support`, the sources of its `sentences`.

        The texts' `headlines` help to find the main news.
        """
        from p3core.sequences import in_batches

        chosen, bodies = self.summarizer(method, words), strings(texts)
        titles = [""] * len(bodies) if headlines is None else strings(headlines)
        if len(titles) != len(bodies):
            raise InputError(f"give one headline for each text, not {len(titles)} for {len(bodies)}")
        batches = zip(in_batches(bodies, chosen.at_once), in_batches(titles, chosen.at_once), strict=True)
        return [row for some, own in batches for row in answers.summary_answers(chosen, some, own, support)]

    @own_packages()
    def flip(self, texts: Texts, to: Side, *, method: str = "reframe", article: bool = False) -> list[Answer]:
        """Each headline `flipped`, or None and a `reason`. With `article`, whole texts and their `changes`."""
        from p3core.flip.method import Request
        from p3core.records import SIDES

        if (side := str(to).lower()) not in SIDES:
            raise InputError(f"to is {to!r}, not {', '.join(SIDES)}")
        chosen = self.flipper(method)
        if article:
            return [answers.article_answer(chosen, text, Request(None, None, side)) for text in strings(texts)]
        return answers.flip_answers(chosen, [Request(headline, None, side) for headline in strings(texts)])

    # The models in use. They stay loaded until another is promoted.

    @own_packages()
    def stance_reader(self, small: bool = False) -> "StanceReader":
        from tasks.common.models import current_model

        return _reader(current_model(self.warehouse, "small" if small else "stance").folder)

    @own_packages()
    def summarizer(self, method: str, words: int | None = None) -> "Summarizer":
        from tasks.common.methods import Methods

        settings = self.settings if words is None else self._with(summary_words=words)
        return Methods(self.warehouse, settings).shared().summarizer(method)

    @own_packages()
    def flipper(self, method: str) -> "Flipper":
        from tasks.common.methods import Methods

        return Methods(self.warehouse, self.settings).shared().flipper(method)

    # Flows. Their keywords are the options of the commands with the same names.

    @own_packages()
    def ingest(
        self,
        paths: Names,
        *,
        columns: Mapping[str, str] | None = None,
        day_first: bool | None = None,
        encoding: str | None = None,
    ) -> "Outcome":
        """Read dumps into the warehouse. `columns` names the column of a field, as in {"text": "body"}."""
        from flows import selections

        return _start(self.settings, selections.ingest(self.dumps(paths, columns, day_first, encoding)))

    @own_packages()
    def scrape(
        self,
        *,
        since: Day = None,
        until: Day = None,
        outlets: Names = (),
        excerpts: bool = False,
        reparse: bool = False,
    ) -> "Outcome":
        """Collect news from AllSides, feeds and portals."""
        from flows import selections
        from tasks.collect.scrape.scope import Scope, Sources

        if reparse and excerpts:
            raise InputError("--reparse reads only stored pages, so it does not go with --excerpts")
        scope = Scope(day("since", since), day("until", until), names(outlets))
        sources = Sources.STORED_PAGES if reparse else Sources.ALL_AND_EXCERPTS if excerpts else Sources.ALL
        return _start(self.settings, selections.scrape(scope, sources))

    @own_packages()
    def run(self, paths: Names = (), **options: Any) -> "Outcome":
        """Ingest the dumps, if any, and then score, summarise, flip, evaluate and publish.

        The options are `scrape`, `only`, `from_stage`, `since`, `until`, `everything`, `regenerate`, `methods`,
        `max_flips`, and those of `ingest`.
        """
        return _start(*self._run_request(paths, **options))

    @own_packages()
    def plan(self, paths: Names = (), **options: Any) -> "Plan":
        """What `run` would do with the same arguments, and about how long that would take."""
        from flows.plan import plan

        return plan(*self._run_request(paths, **options))

    @own_packages()
    def train(self, models: Names, **options: Any) -> "Outcome":
        """Train these models, and use each if it beats the current one.

        The options are `minutes`, `base`, `role`, `preset`, `learn_from` and `labels`.
        """
        from flows import selections
        from tasks.train.training import Training

        chosen: Any = names(models)
        if not chosen:
            raise InputError("name a model to train")
        training = Training(chosen, **options)
        self.stored_news("train on")
        return _start(self.settings, selections.train(training))

    @own_packages()
    def evaluate(self, paths: Names = (), **options: Any) -> "Outcome":
        """Measure the models and methods, and store the figures in `evaluations`. See `Evaluation` for the options."""
        from p3.evaluation import Evaluation

        return Evaluation(self, paths, **options).run()

    # Reading the warehouse.

    @own_packages()
    def query(self, sql: str, *parameters: object) -> "DataFrame":
        """The result of a DuckDB query. Each `?` in it stands for one of the parameters."""
        with self.reading(sql) as connection:
            return connection.execute(sql, parameters).df()

    @own_packages()
    def search(
        self,
        query: str,
        *,
        since: Day = None,
        until: Day = None,
        side: str | None = None,
        outlet: str | None = None,
        topic: str | None = None,
        sort: Literal["date", "relevance"] = "date",
        limit: int | None = None,
    ) -> list[Answer]:
        """The articles that match, as `p3 search` lists them: a dict for each, with the words in their `context`."""
        from p3.searching import results
        from warehouse.search import Scope

        scope = Scope(day("since", since), day("until", until), side, outlet, topic)
        with results(self.warehouse, query, scope, sort, limit) as (connection, _, sql):
            return connection.sql(sql).to_arrow_table().to_pylist()

    # What the commands share with the methods above.

    @contextmanager
    def reading(self, sql: str) -> Iterator["DuckDBPyConnection"]:
        """A connection to run this query on. A mistake in the query is raised as an InputError."""
        import duckdb

        from warehouse.views import VIEWS

        try:
            with self.warehouse.connect(sql) as connection:
                statements = connection.extract_statements(sql)
                if not statements or statements[-1].type.name not in _READING:
                    raise InputError("the SQL is not a query: `p3 query` reads the warehouse, and cannot change it")
                yield connection
        except duckdb.Error as error:
            if str(error).startswith("Catalog Error: Table"):  # DuckDB would guess among only the tables set up
                raise InputError(f"{str(error).splitlines()[0]} The tables are {', '.join(VIEWS)}") from error
            raise InputError(str(error)) from error

    def stored_news(self, purpose: str) -> "Warehouse":
        """The warehouse, which must exist."""
        if not self.warehouse.exists():
            raise InputError(f"{self.warehouse.folder} holds no news to {purpose}: run `p3 ingest PATH` first")
        return self.warehouse

    @staticmethod
    def dumps(paths: Names, columns: Mapping[str, str] | None, day_first: bool | None, encoding: str | None) -> "Dumps":
        """The start of each dump is checked now, before anything slow begins."""
        from tasks.collect.ingest import Dumps

        (dumps := Dumps(names(paths), dict(columns or {}), day_first, encoding)).check()
        return dumps

    def _with(self, **changes: Any) -> "Settings":
        from tasks.common.configuration import changed

        return changed(self.settings, **changes)

    def _run_request(
        self,
        paths: Names,
        *,
        scrape: bool = False,
        only: Names = (),
        from_stage: str | None = None,
        since: Day = None,
        until: Day = None,
        everything: bool = False,
        regenerate: bool = False,
        methods: Names = (),
        max_flips: int | None = None,
        columns: Mapping[str, str] | None = None,
        day_first: bool | None = None,
        encoding: str | None = None,
    ) -> tuple["Settings", "Request"]:
        from flows import selections
        from tasks.corpus.selection import Selection

        articles = Selection(None if everything else self.settings.limit, day("since", since), day("until", until))
        dumps = self.dumps(locations, columns, day_first, encoding) if (locations := names(paths)) else None
        request = selections.run(articles, dumps, scrape, names(only), from_stage)
        if scrape and "scrape" not in request.stages:
            raise InputError("--scrape does not go with stages that leave out scrape")
        if not dumps and (columns or encoding or day_first is not None):
            raise InputError("--column, --day-first and --encoding say how to read a PATH, and none is given")
        if (added := names(methods)) and not {"summarize", "evaluate-summaries"} & set(request.stages):
            raise InputError("--method adds a summary method, and none of these stages writes summaries")
        if not (dumps or "scrape" in request.stages or self.warehouse.exists()):
            raise InputError(f"{self.warehouse.folder} holds no news yet: give a PATH, --scrape or --sample")
        settings = self._with(summary_methods=tuple(dict.fromkeys([*self.settings.summary_methods, *added])))
        return settings, replace(request, regenerate=regenerate, max_flips=max_flips)


def _start(settings: "Settings", request: "Request") -> "Outcome":
    from p3.launch import start

    return start(settings, request)


@lru_cache(4)
def _reader(folder: "Path") -> "StanceReader":
    from p3core.stance.reading import StanceReader
    from p3core.training.cards import Model

    return StanceReader(Model.at(folder))
