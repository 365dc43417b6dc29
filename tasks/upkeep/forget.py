"""Remove articles for good, with their raw pages and all that was derived from them."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from p3core.corpus.fingerprints import is_among
from p3core.corpus.identity import channel_alias, sentence_alias, url_alias
from p3core.corpus.outlets import Outlet, Outlets
from p3core.corpus.urls import domain_of
from p3core.errors import InputError, ModelError
from p3core.training.cards import Model
from tasks.collect.forgotten import Forgotten, alias_name, site_name, site_names
from tasks.collect.outlets import known_outlets
from tasks.common.settings import Settings
from tasks.upkeep.forget_events import events_without
from tasks.upkeep.mend import KEPT
from warehouse.compaction import Doomed
from warehouse.erasure import erase
from warehouse.runs import Run, recorded_run
from warehouse.schema import TABLES
from warehouse.snapshot import publish
from warehouse.store import IN_LIST, Row, Warehouse

log = logging.getLogger(__name__)

_DESKS = ("", " (Opinion)", " (Fact Check)")


class Request(NamedTuple):
    outlets: list[str]  # canonical names
    aliases: dict[int, int]  # each alias that may find a URL's articles, mapped to that URL's main alias
    parts: dict[str, str]  # the names of the outlets, their desks and their sites, each mapped to its outlet

    @property
    def reasons(self) -> list[str]:
        return [*self.outlets, *map(alias_name, dict.fromkeys(self.aliases.values()))]


def request_for(warehouse: Warehouse, settings: Settings, outlets: Sequence[str], urls: Sequence[str]) -> Request:
    """Build the request. Only the packaged list and p3.toml give an outlet's sites: a dump's may be an aggregator's."""
    known = known_outlets(warehouse, settings)
    names, listed = [known.resolve(name) or name for name in outlets], {outlet.name for outlet in known}
    if unknown := [name for name in names if listed.isdisjoint(name + desk for desk in _DESKS)]:
        raise InputError(f"no outlet is named {unknown[0]!r}. `p3 query 'FROM outlets'` lists them")
    if bad := [url for url in urls if not url_alias(url)]:
        raise InputError(f"{bad[0]!r} is not an article's URL")
    vouched = Outlets(Outlet(name, None, own.aliases, own.domains) for name, own in settings.outlets.items())
    parts = {name + desk: name for name in names for desk in _DESKS}
    parts |= {site_name(domain): name for name in names if (own := vouched.get(name)) for domain in own.domains}
    hashes = [(kind(url), url_alias(url)) for url in urls for kind in (url_alias, channel_alias, sentence_alias)]
    return Request(names, {alias: own for alias, own in hashes if alias and own}, parts)


def articles_named(warehouse: Warehouse, request: Request) -> list[Row]:
    """The articles to remove, each with the `reason` that it matches.

    Logs which related outlets are or are not included.
    """
    sql = """SELECT article_id, outlet, url, alias
             FROM stored_articles LEFT JOIN (SELECT target_id AS article_id, min(alias) AS alias FROM stored_aliases
                                             WHERE alias IN (SELECT unnest(?::UBIGINT[]))
                                             GROUP BY 1) USING (article_id)"""
    rows = warehouse.rows(sql, list(request.aliases))
    for row in rows:
        parts = (request.parts.get(name) for name in (row["outlet"], *site_names(row["url"])))
        asked = request.aliases.get(row["alias"] or url_alias(row["url"]) or 0)  # its aliases may be lost to damage
        row["reason"] = next(filter(None, parts), asked and alias_name(asked))
    for outlet in request.outlets:
        _report_relatives(outlet, rows)
    return [row for row in rows if row["reason"]]


@contextmanager
def forgetting_run(warehouse: Warehouse) -> Iterator[Run]:
    """An exclusive run that first finishes any interrupted `p3 forget`, and ends by rewriting the report."""
    from tasks.publish.report import write_report

    with recorded_run(warehouse, "forget", alone=True) as run:
        yield run
        write_report(warehouse)
    publish(warehouse)  # so that the snapshot shows how the run ended


def forget(run: Run, request: Request) -> int:
    """Remove the articles, and return their number.

    The run must be exclusive. If it is killed, the next one finishes.
    """
    warehouse = run.warehouse
    reason_of = {row["article_id"]: row["reason"] for row in articles_named(warehouse, request)}
    ids = list(reason_of)
    aliases = warehouse.rows(f"SELECT alias, target_id FROM stored_aliases WHERE target_id {IN_LIST}", ids)
    marks = request.parts | {reason: reason for reason in request.reasons}
    # An outlet is banned only by its names and sites, and not by its texts, since others may run the same wire story.
    marks |= {
        alias_name(r["alias"]): reason_of[r["target_id"]]
        for r in aliases
        if reason_of[r["target_id"]] not in request.outlets
    }
    events = events_without(warehouse, ids)
    doomed = _doomed(warehouse, ids, {row["alias"] for row in aliases}, Forgotten(warehouse, marks))
    _report_what_stays(run, ids, events)
    erase(run, doomed, {"forgotten": [{"name": name, "reason": why} for name, why in marks.items()], "events": events})
    return len(ids)


def remember(run: Run, request: Request) -> int:
    """Let what was forgotten be collected again. Returns how many of the request's names were forgotten."""
    rows = run.warehouse.rows(f"SELECT name, reason FROM stored_forgotten WHERE reason {IN_LIST}", request.reasons)
    with run.batch() as batch:
        batch.add("forgotten", [{"name": row["name"]} for row in rows])
    return len({row["reason"] for row in rows})


def _doomed(warehouse: Warehouse, ids: list[str], aliases: set[int], forgotten: Forgotten) -> Doomed:
    def column(sql: str, *parameters: object) -> list[str]:
        return [value for row in warehouse.rows(sql, *parameters) for value in row.values() if value]

    named = [table for table, own in TABLES.items() if "article_id" in {each.name for each in own.columns}]
    headlines = column(f"SELECT headline FROM stored_articles WHERE article_id {IN_LIST}", ids)
    # A baseline may have given one of these headlines as its flip of another article's.
    outputs = column(f"SELECT output_id FROM stored_flips WHERE flipped <> headline AND flipped {IN_LIST}", headlines)
    for table in ("summaries", "flips", "review_items"):
        outputs += column(f"SELECT output_id FROM stored_{table} WHERE article_id {IN_LIST}", ids)
    members = f"SELECT event_id, article_id {IN_LIST} AS is_gone, is_withdrawn FROM stored_event_articles"
    emptied = column(
        f"SELECT event_id FROM ({members}) GROUP BY 1 HAVING bool_and(is_gone OR is_withdrawn IS TRUE)", ids
    )
    touched = f"SEMI JOIN (FROM ({members}) WHERE is_gone) USING (event_id)"
    fellows = column(f"SELECT article_id FROM stored_event_articles {touched}", ids)
    stories = column(f"SELECT url FROM events {touched}", ids)
    fetches = "SELECT DISTINCT url, final_url, outlet FROM stored_fetches WHERE kind IN ('article', 'link')"
    urls = [
        row["url"]
        for row in warehouse.rows(fetches)
        for url in {row["url"], row["final_url"]}
        if (alias := url_alias(url)) in aliases or forgotten.has(row["outlet"], [alias], url)
    ]
    doomed = {table: (f"article_id {IN_LIST}", [ids]) for table in named}
    by_output = ("flips", "scores", "summary_sentences", "timings", "reviews")
    doomed |= {table: (f"output_id {IN_LIST}", [outputs]) for table in by_output}
    return doomed | {
        "review_items": (f"article_id {IN_LIST} OR shown {IN_LIST}", [ids, headlines]),
        "aliases": (f"target_id {IN_LIST}", [ids + emptied]),
        "events": (f"event_id {IN_LIST}", [emptied]),
        "story_events": (f"event_id {IN_LIST}", [emptied]),
        "event_articles": (f"article_id {IN_LIST} OR event_id {IN_LIST}", [ids, emptied]),
        # An event's earlier title or summary may quote any of its articles.
        "set_aside": (f"article_id {IN_LIST} OR field LIKE 'event %' AND article_id {IN_LIST}", [ids, fellows]),
        "pages": (f"url {IN_LIST}", [urls + stories]),  # a story's page has its articles' excerpts
        "fetches": (f"url {IN_LIST}", [urls]),
        "rejects": (f"origin {IN_LIST}", [urls + [f"article {each}" for each in ids]]),
    }


def _report_relatives(outlet: str, articles: list[Row]) -> None:
    def listed(rows: list[Row]) -> str:
        counts = Counter(row["outlet"] or "no outlet" for row in rows)
        return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())

    own = [row for row in articles if row["reason"] == outlet]
    if included := [row for row in own if row["outlet"] != outlet]:
        log.warning("%s includes its desks, and what others wrote on its site: %s.", outlet, listed(included))
    domains = {domain_of(row["url"]) for row in own} - {None}
    others = (row for row in articles if not row["reason"])
    if alike := [r for r in others if domain_of(r["url"]) in domains or str(r["outlet"]).startswith(f"{outlet} ")]:
        log.warning(
            "These outlets share a domain or a name with %s, but are kept unless you name them too: %s.",
            outlet,
            listed(alike),
        )


def _report_what_stays(run: Run, ids: list[str], events: list[Row]) -> None:
    warehouse = run.warehouse
    if count := sum(event["origin"] != "grouping" and bool(event["title"] or event["summary"]) for event in events):
        log.warning(
            "%d events keep their other articles. Titles and summaries that quote a removed article are cleared, but "
            "those that stay may still describe it: `p3 query \"FROM events WHERE run_id = '%s'\"` lists them.",
            count,
            run.run_id,
        )
    if (kept := warehouse.folder / KEPT).exists():
        log.warning("The files in %s may still hold their text. Delete that folder once you no longer need it.", kept)
    sql = f"SELECT fingerprints FROM stored_articles WHERE article_id {IN_LIST}"
    fingerprints = [row["fingerprints"] for row in warehouse.rows(sql, ids)]
    for row in warehouse.rows("SELECT model_id FROM models WHERE NOT is_starter ORDER BY 1"):
        try:
            count = int(is_among(fingerprints, Model.at(warehouse.model_folder(row["model_id"])).fingerprints()).sum())
        except ModelError:  # its folder was deleted
            continue
        if count:
            log.warning("%s was trained on %d of them. `p3 train` makes a model without them.", row["model_id"], count)
