"""What differs between summaries and flips. The code that writes, stores and scores them is shared."""

from typing import ClassVar

from p3core.flip.method import Request
from p3core.inference.methods import Method
from p3core.inference.selection import Output
from p3core.records import OTHER_SIDE
from tasks.common.methods import Methods
from tasks.common.settings import Settings
from tasks.corpus.articles import ARTICLES, with_texts
from warehouse.store import Row, Warehouse

_IN_ORDER = f"""FROM {ARTICLES}
    JOIN (SELECT unnest($1::VARCHAR[]) AS article_id, generate_subscripts($1::VARCHAR[], 1) AS place)
    USING (article_id)"""


class OutputKind:
    """A job is a row with the input columns of one output."""

    table: ClassVar[str]
    input_column: ClassVar[str]
    output_column: ClassVar[str]

    def method_names(self, settings: Settings) -> tuple[str, ...]:
        raise NotImplementedError

    def method(self, methods: Methods, name: str) -> Method:
        raise NotImplementedError

    def jobs(self, warehouse: Warehouse, article_ids: list[str]) -> list[Row]:
        """For those of the articles that can have such an output, in their order."""
        raise NotImplementedError

    def with_inputs(self, warehouse: Warehouse, jobs: list[Row]) -> list[Row]:
        return jobs

    def write(self, methods: Methods, name: str, jobs: list[Row]) -> list[Output]:
        raise NotImplementedError

    def columns(self, output: Output) -> Row:
        return {self.output_column: output.text, "reason": output.reason}


class _Summaries(OutputKind):
    table, input_column, output_column = "summaries", "text", "summary"

    def method_names(self, settings: Settings) -> tuple[str, ...]:
        return settings.summary_methods

    def method(self, methods: Methods, name: str) -> Method:
        return methods.summarizer(name)

    def jobs(self, warehouse: Warehouse, article_ids: list[str]) -> list[Row]:
        return warehouse.rows(f"SELECT article_id, text_hash AS input_hash {_IN_ORDER} ORDER BY place", article_ids)

    def with_inputs(self, warehouse: Warehouse, jobs: list[Row]) -> list[Row]:
        """Texts are read a batch at a time, unless the jobs bring their own."""
        return jobs if "text" in jobs[0] else with_texts(warehouse, jobs)

    def write(self, methods: Methods, name: str, jobs: list[Row]) -> list[Output]:
        return methods.summarizer(name)([job["text"] for job in jobs], [job["headline"] for job in jobs])

    def columns(self, output: Output) -> Row:
        return super().columns(output) | {"is_fallback": bool(output.text and output.reason)}


class _Flips(OutputKind):
    table, input_column, output_column = "flips", "headline", "flipped"

    def method_names(self, settings: Settings) -> tuple[str, ...]:
        return settings.flip_methods

    def method(self, methods: Methods, name: str) -> Method:
        return methods.flipper(name)

    def jobs(self, warehouse: Warehouse, article_ids: list[str]) -> list[Row]:
        sql = f"""SELECT article_id, headline_hash, headline, side {_IN_ORDER}
                  WHERE side IN ('left', 'right') AND headline NOT NULL ORDER BY place"""
        return list(map(flip_job, warehouse.rows(sql, article_ids)))

    def write(self, methods: Methods, name: str, jobs: list[Row]) -> list[Output]:
        return methods.flipper(name)([Request(job["headline"], job["from_side"], job["to_side"]) for job in jobs])


SUMMARIES, FLIPS = _Summaries(), _Flips()


def summary_jobs(articles: list[Row]) -> list[Row]:
    brought = ("article_id", "text", "headline")
    return [{name: row[name] for name in brought} | {"input_hash": row["text_hash"]} for row in articles]


def flip_job(article: Row) -> Row:
    inputs = {"headline": article["headline"], "input_hash": article["headline_hash"]}
    sides = {"from_side": article["side"], "to_side": OTHER_SIDE[article["side"]]}
    return {"article_id": article["article_id"]} | inputs | sides
