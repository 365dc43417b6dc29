"""Whether a scrape's sources still yield. A run never ends green having silently collected nothing."""

import logging

from p3core.errors import SourceError
from tasks.scrape.history import OUT_OF_SCOPE
from warehouse.runs import Run

log = logging.getLogger(__name__)

MIN_FAILURES = 3  # among pages, fewer failures than this are chance
ALLSIDES_ADVICE = (
    "p3 does not work round a refusal. Save the story pages in a browser and run `p3 ingest FOLDER`, "
    "or set `allsides = false` under [scrape] in p3.toml and rely on the feeds."
)
# First attempts only, for pages: a night that retries yesterday's failures in vain has lost nothing new.
_SOURCES = f"""
    WITH tried AS (
        SELECT *, run_id = $1 AS is_now, outcome IN ('ok', '{OUT_OF_SCOPE}') AS is_ok,
               CASE kind WHEN 'list' THEN 'the AllSides list' WHEN 'story' THEN 'AllSides stories'
                         WHEN 'feed' THEN 'the feed of ' || outlet || ', ' || url
                         WHEN 'article' THEN 'full texts from the ' || side END AS source
        FROM fetches
        QUALIFY kind IN ('list', 'feed') OR is_ok OR fetched_at = min(fetched_at) OVER (PARTITION BY kind, url))
    SELECT source, any_value(kind) AS kind, count(*) FILTER (is_now) AS requests,
           bool_or(is_ok AND is_now) AS yields, bool_or(is_ok AND NOT is_now) AS used_to_yield,
           arg_min(concat_ws(': ', outcome, detail), fetched_at) FILTER (is_now) AS fault
    FROM tried WHERE source IS NOT NULL GROUP BY source HAVING requests > 0 ORDER BY source"""


def check_sources(run: Run) -> None:
    """Note the sources that stopped yielding on the run. Raises SourceError if none has ever yielded."""
    sources = run.warehouse.rows(_SOURCES, run.run_id)
    for source in sources:
        if source["yields"] or (source["kind"] in ("story", "article") and source["requests"] < MIN_FAILURES):
            continue
        message = f"nothing came from {source['source']} ({source['fault']})"
        log.warning("%s. %s", message[0].upper() + message[1:], ALLSIDES_ADVICE * (source["kind"] == "list"))
        if source["used_to_yield"]:
            run.lost_sources.append(message)
    # A list whose stories all fail yields no more than no list.
    kinds = {"story" if any(source["kind"] == "story" for source in sources) else "list", "feed", "article"}
    if sources and not any(s["yields"] or s["used_to_yield"] for s in sources if s["kind"] in kinds):
        raise SourceError("no source gave any news. `p3 query 'FROM fetches'` shows each request and what came of it")
