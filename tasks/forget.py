"""Remove articles for good, with their raw pages and all that was derived from them."""

import logging
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from p3core.cards import Model
from p3core.corpus.fingerprints import is_among
from p3core.corpus.identity import url_alias
from p3core.errors import InputError
from tasks.forgotten import Forgotten, alias_name
from tasks.outlets import known_outlets
from tasks.settings import Settings
from warehouse.compaction import Doomed, compact
from warehouse.runs import Run
from warehouse.schema import TABLES
from warehouse.store import IN_LIST, Row, Warehouse

log = logging.getLogger(__name__)


class Request(NamedTuple):
    outlets: list[str]  # canonical names
    aliases: list[int]  # of URLs

    @property
    def reasons(self) -> list[str]:
        return [*self.outlets, *map(alias_name, self.aliases)]


def request_for(warehouse: Warehouse, settings: Settings, outlets: Sequence[str], urls: Sequence[str]) -> Request:
    known = known_outlets(warehouse, settings)
    names, listed = [known.resolve(name) or name for name in outlets], {outlet.name for outlet in known}
    listed |= {row["outlet"] for row in warehouse.rows("SELECT outlet FROM outlets")}
    if unknown := [name for name in names if name not in listed]:
        raise InputError(f"no outlet is named {unknown[0]!r}. `p3 query 'FROM outlets'` lists them")
    if bad := [url for url in urls if not url_alias(url)]:
        raise InputError(f"{bad[0]!r} is not an article's URL")
    return Request(names, [alias for url in urls if (alias := url_alias(url))])


def articles_named(warehouse: Warehouse, request: Request) -> list[Row]:
    """Each with the `reason` that names it."""
    sql = """SELECT article_id, headline, fingerprints, url,
                    if(list_contains($1::VARCHAR[], outlet), outlet, 'alias ' || alias) AS reason
             FROM stored_articles LEFT JOIN (SELECT target_id AS article_id, min(alias) AS alias FROM stored_aliases
                                             WHERE alias IN (SELECT unnest($2::UBIGINT[]))
                                             GROUP BY 1) USING (article_id)
             WHERE reason IS NOT NULL"""
    return warehouse.rows(sql, request.outlets, request.aliases)


def forget(run: Run, request: Request) -> int:
    """Returns the articles' count. The run must be alone. If it is killed, the same request finishes the job."""
    warehouse = run.warehouse
    articles = articles_named(warehouse, request)
    ids, reason_of = [row["article_id"] for row in articles], {row["article_id"]: row["reason"] for row in articles}
    aliases = warehouse.rows(f"SELECT alias, target_id FROM stored_aliases WHERE target_id {IN_LIST}", ids)
    marks = {reason: reason for reason in request.reasons}
    # Another outlet may run the same wire story, so an outlet is kept out by its name alone.
    marks |= {
        alias_name(r["alias"]): reason_of[r["target_id"]]
        for r in aliases
        if reason_of[r["target_id"]] not in request.outlets
    }
    with run.batch() as batch:
        batch.add("forgotten", [{"name": name, "reason": reason} for name, reason in marks.items()])
        batch.add_changed("events", _events_without(warehouse, ids))
    compact(run, doomed=_doomed(warehouse, ids, request, {row["alias"] for row in aliases}))
    shutil.rmtree(warehouse.folder / "damaged", ignore_errors=True)
    _report_models(warehouse, articles)
    return len(ids)


def remember(run: Run, request: Request) -> int:
    """Let what was forgotten be collected again. Returns how many of the request's names were forgotten."""
    rows = run.warehouse.rows(f"SELECT name, reason FROM stored_forgotten WHERE reason {IN_LIST}", request.reasons)
    with run.batch() as batch:
        batch.add("forgotten", [{"name": row["name"]} for row in rows])
    return len({row["reason"] for row in rows})


def _events_without(warehouse: Warehouse, ids: list[str]) -> list[Row]:
    """A grouped event has one of its headlines as its title, and a scraped one an article's page as its origin."""
    sql = f"""
        WITH members AS (SELECT *, article_id {IN_LIST} AS is_gone
        FROM event_articles JOIN stored_articles USING (article_id)),
        parts AS (SELECT event_id, min(headline) FILTER (NOT is_gone) AS other,
            list(headline) FILTER (is_gone) AS headlines,
                         list(origin) FILTER (is_gone AND origin LIKE 'http%') AS pages
                  FROM members GROUP BY event_id HAVING bool_or(is_gone))
        SELECT * EXCLUDE (run_id, other, headlines, pages)
                 REPLACE (if(list_contains(headlines, title), other, title) AS title,
                          if(list_contains(pages, origin), url, origin) AS origin)
        FROM events JOIN parts USING (event_id)"""
    return warehouse.rows(sql, ids)


def _doomed(warehouse: Warehouse, ids: list[str], request: Request, aliases: set[int]) -> Doomed:
    def column(sql: str, *parameters: object) -> list[str]:
        return [value for row in warehouse.rows(sql, *parameters) for value in row.values() if value]

    named = [table for table, own in TABLES.items() if "article_id" in {each.name for each in own.columns}]
    outputs = [
        o
        for t in ("summaries", "flips", "review_items")
        for o in column(f"SELECT output_id FROM stored_{t} WHERE article_id {IN_LIST}", ids)
    ]
    members = f"SELECT event_id, article_id {IN_LIST} AS is_gone FROM event_articles"
    emptied = column(f"SELECT event_id FROM ({members}) GROUP BY 1 HAVING bool_and(is_gone)", ids)
    stories = column(f"SELECT url FROM events SEMI JOIN (FROM ({members}) WHERE is_gone) USING (event_id)", ids)
    forgotten, wanted = Forgotten(warehouse), aliases | set(request.aliases)
    urls = [
        row["url"]
        for row in warehouse.rows(
            "SELECT DISTINCT url, final_url, outlet FROM stored_fetches WHERE kind IN ('article', 'link')"
        )
        if forgotten.has(row["outlet"]) or wanted & {url_alias(row["url"]), url_alias(row["final_url"])}
    ]
    headlines = column(f"SELECT headline FROM stored_articles WHERE article_id {IN_LIST}", ids)
    doomed = {table: (f"article_id {IN_LIST}", [ids]) for table in named}
    doomed |= {
        table: (f"output_id {IN_LIST}", [outputs]) for table in ("scores", "summary_sentences", "timings", "reviews")
    }
    return doomed | {
        "review_items": (f"article_id {IN_LIST} OR shown {IN_LIST}", [ids, headlines]),
        "aliases": (f"target_id {IN_LIST}", [ids + emptied]),
        "events": (f"event_id {IN_LIST}", [emptied]),
        "pages": (f"url {IN_LIST}", [urls + stories]),  # a story's page has its articles' excerpts
        "fetches": (f"url {IN_LIST}", [urls]),
        "rejects": (f"origin {IN_LIST}", [urls + [f"article {each}" for each in ids]]),
    }


def _report_models(warehouse: Warehouse, articles: list[Row]) -> None:
    for row in warehouse.rows("SELECT model_id FROM models WHERE NOT is_starter ORDER BY 1"):
        trained_on = Model.at(warehouse.model_folder(row["model_id"])).fingerprints()
        if count := int(is_among([article["fingerprints"] for article in articles], trained_on).sum()):
            log.warning("%s was trained on %d of them. `p3 train` makes a model without them.", row["model_id"], count)
