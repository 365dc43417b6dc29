"""Checks that a scrape's sources still give news, so that a run never succeeds silently with nothing collected."""

import logging

from p3core.errors import SourceError
from tasks.collect.scrape.collector import Collector
from tasks.collect.scrape.history import LINK_FAILED, OUT_OF_SCOPE, STALE
from tasks.upkeep.health import FEEDS_FLOW
from warehouse.runs import Run

log = logging.getLogger(__name__)

MIN_FAILURES = 3  # fewer failed pages than this may be chance
ALLSIDES_ADVICE = (
    "If AllSides refuses scripts, p3 does not bypass the block. Save its story pages in a browser and run "
    "`p3 ingest FOLDER`, or set `allsides = false` under [scrape] in p3.toml and rely on the feeds."
)
# For pages, only first attempts count, since a failed retry is not a new problem. Outlets that have never given a full
# text, such as paywalled papers, are not expected to. Pages that the feeds-only ("light") runs fetched since the last
# check count for this run, because those runs check nothing. A feed that was always stale counts as working only on its
# first night, when its old entries are new to the warehouse.
_SOURCES = f"""
    WITH marked AS (
        SELECT *, flow IS NOT DISTINCT FROM '{FEEDS_FLOW}' AS is_light,
               fetched_at < max(fetched_at) FILTER (NOT is_light AND run_id <> $1) OVER () AS is_checked,
               fetched_at < min(fetched_at) OVER page + INTERVAL 20 HOUR
                   AND NOT bool_or(outcome = 'ok') OVER page AS is_first_night
        FROM fetches LEFT JOIN (SELECT run_id, flow FROM runs) USING (run_id)
        WINDOW page AS (PARTITION BY kind, url)),
    tried AS (
        SELECT *, run_id = $1 OR (kind = 'article' AND is_light AND NOT coalesce(is_checked, false)) AS is_now,
               outcome IN ('ok', '{OUT_OF_SCOPE}', '{LINK_FAILED}')
                   OR (outcome = '{STALE}' AND is_first_night) AS is_ok,
               bool_or(is_ok) OVER (PARTITION BY kind, outlet) AS has_given,
               CASE kind WHEN 'list' THEN 'the AllSides list' WHEN 'story' THEN 'AllSides stories'
                         WHEN 'feed' THEN 'the feed of ' || outlet || ', ' || url
                         WHEN 'article' THEN 'article pages of the ' || side END AS source
        FROM marked
        QUALIFY kind IN ('list', 'feed') OR is_ok OR fetched_at = min(fetched_at) OVER (PARTITION BY kind, url))
    SELECT source, any_value(kind) AS kind, count(*) FILTER (is_now) AS requests,
           count(*) FILTER (is_now AND has_given) AS expected,
           bool_or(is_ok AND is_now) AS yields, bool_or(is_ok AND NOT is_now) AS used_to_yield,
           arg_max(concat_ws(': ', outcome, detail), fetched_at) FILTER (is_now) AS fault
    FROM tried WHERE source IS NOT NULL GROUP BY source HAVING requests > 0 ORDER BY source"""


def check_sources(run: Run) -> None:
    """Record on the run which sources have stopped giving news. Raises SourceError if none has ever given any."""
    sources = run.warehouse.rows(_SOURCES, run.run_id)
    for source in sources:
        enough = MIN_FAILURES if source["kind"] in ("story", "article") else 1
        if source["yields"] or source["requests"] < enough:
            continue
        what = f"came from {source['source']} ({source['fault']})"
        log.warning("Nothing %s.%s", what, f" {ALLSIDES_ADVICE}" if source["kind"] in ("list", "story") else "")
        if source["used_to_yield"] and source["expected"] >= enough:
            run.lost_sources.append(f"nothing {what}")
    # A story list counts as failed if all its stories fail. Failed article pages do not count: the excerpts remain.
    kinds = {"story" if any(source["kind"] == "story" for source in sources) else "list", "feed"}
    news = [source for source in sources if source["kind"] in kinds]
    if news and not any(source["yields"] or source["used_to_yield"] for source in news):
        raise SourceError("no source gave any news. `p3 query 'FROM fetches'` shows each request and what came of it")


def report_nothing_new(collector: Collector) -> None:
    """Warn if nothing new was collected, which may be due to a misspelt --outlet or dates that the sources lack."""
    scope, known = collector.scope, collector.outlets
    if unmatched := [name for name in scope.outlets if known.resolve(name) not in collector.outlets_seen]:
        log.warning("No new article%s is from --outlet %s.", scope.days_in_words, " or ".join(map(repr, unmatched)))
    elif not collector.outlets_seen:
        log.warning("The sources gave no new article%s.", scope.days_in_words)
