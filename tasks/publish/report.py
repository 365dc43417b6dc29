"""Write the report: the warehouse's events and its figures."""

import datetime as dt
import math
import tempfile
from contextlib import closing
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

from p3core.metrics.figures import SHIFTS
from p3core.metrics.intervals import share
from p3core.report.events import MAX_BYTES, Packed, event_of, pack
from p3core.report.page import render
from p3core.summarize import SUMMARIZERS
from warehouse.coverage import wilson
from warehouse.files import REPORT, move_into_place
from warehouse.runs import now
from warehouse.store import Row, Warehouse

WORDS_A_SIDE, OUTLETS_A_SIDE, MIN_ARTICLES_A_POINT, TOPICS = 10, 30, 5, 15

_IN_PERIOD = "($1::DATE IS NULL OR event_date >= $1) AND ($2::DATE IS NULL OR event_date <= $2)"
_SMALL_MODELS = "(SELECT model_id FROM models WHERE role = 'small')"
_TOTALS = f"""
    SELECT count(DISTINCT event_id) AS events, count(DISTINCT article_id) AS articles,
           count(DISTINCT outlet) AS outlets, (SELECT count(*) FROM stored_articles) AS stored
    FROM (SELECT event_id, date AS event_date FROM events) JOIN event_articles USING (event_id)
    JOIN stored_articles USING (article_id) WHERE {_IN_PERIOD}"""
_BLINDSPOTS = """SELECT event_id, side AS missed_by FROM story_verdicts JOIN stored_story_events USING (story_id)
                 WHERE is_blindspot"""
_TELLING = "SELECT event_id, article_id, sentence AS telling_sentence FROM framing_sentences"
# Events that can be compared come first, and so do an event's articles that have the most to show.
_ARTICLES = f"""
    SELECT * REPLACE (left(event_title, 300) AS event_title, left(headline, 400) AS headline),
           stance_model_id IN {_SMALL_MODELS} AS is_small, count(*) OVER own AS n_articles,
           coalesce(min(side) OVER own <> max(side) OVER own, false) AS has_several_sides
    FROM event_sides JOIN (SELECT article_id, is_excerpt FROM stored_articles) USING (article_id)
    LEFT JOIN ({_BLINDSPOTS}) USING (event_id) LEFT JOIN ({_TELLING}) USING (event_id, article_id) WHERE {_IN_PERIOD}
    WINDOW own AS (PARTITION BY event_id)
    ORDER BY has_several_sides DESC, event_date DESC NULLS LAST, n_articles DESC, event_id,
             telling_sentence IS NULL, summary IS NULL, flipped IS NULL, is_excerpt, outlet, article_id"""
_METHODS = f"""
    SELECT method, settings, sample_id, max(n) AS n,
           {", ".join(f"max({c}) FILTER (metric = 'suc') AS {c}" for c in ("value", "ci_low", "ci_high"))},
           {", ".join(f"max(value) FILTER (metric = '{metric}') AS {metric}" for metric in SHIFTS.values())}
    FROM (FROM evaluations WHERE (task, dataset, side, scorer) = ('summarize', 'test', 'all', 'judge')
          QUALIFY sample_id = arg_max(sample_id, n) OVER (PARTITION BY method))
    GROUP BY ALL HAVING max(value) FILTER (metric = 'shift_none') IS NOT NULL ORDER BY value DESC, method LIMIT 20"""
# A word's rank grows with the low end of its ratio, and with how widely outlets share it: house style is not shared.
_WORDS = f"""
    SELECT word AS name, ratio AS value, ci_low, ci_high, n_texts AS n FROM word_bias
    WHERE (ci_low > 1 OR ci_high < 1) AND top_outlet_share <= 0.5
    QUALIFY row_number() OVER (PARTITION BY ratio > 1 ORDER BY
        ln(greatest(ci_low, 1 / ci_high)) * ln(n_outlets) * (1 - top_outlet_share) DESC, word) <= {WORDS_A_SIDE}
    ORDER BY ratio"""
_OUTLETS = f"""
    WITH leans AS (FROM outlet_drift JOIN outlets USING (outlet) WHERE NOT is_excerpt AND side IS NOT NULL),
    -- Two models' leans do not make one line, so the chart shows the one that read the most.
    months AS (FROM leans WHERE model_id = (SELECT model_id FROM leans GROUP BY 1 ORDER BY sum(n) DESC, 1 LIMIT 1)),
    unit AS (SELECT if(date_diff('month', min(month), max(month)) > 36, 'year', 'month') AS unit FROM months),
    points AS (SELECT outlet AS name, side, unit, date_trunc(unit, month)::DATE AS period,
                      model_id IN {_SMALL_MODELS} AS is_small, sum(lean * n) / sum(n) AS value, sum(n)::BIGINT AS n
               FROM months, unit GROUP BY ALL HAVING sum(n) >= {MIN_ARTICLES_A_POINT}),
    largest AS (SELECT name, row_number() OVER (PARTITION BY side ORDER BY sum(n) DESC, name) AS place
                FROM points GROUP BY name, side QUALIFY place <= {OUTLETS_A_SIDE})
    FROM points JOIN largest USING (name) ORDER BY list_position(['left', 'center', 'right'], side), place, period"""
_TOPICS = f"""
    WITH sums AS (SELECT topic, side, sum(n)::BIGINT AS n, sum(n_output)::BIGINT AS n_output FROM topic_shares
                  WHERE side <> 'center' GROUP BY ALL),
    largest AS (SELECT topic, sum(n / n_output) AS size FROM sums GROUP BY topic HAVING count(*) = 2 AND size > 0
                ORDER BY size DESC, topic LIMIT {TOPICS})
    SELECT share AS value, * FROM (SELECT topic AS name, side, n, size, {wilson("n", "n_output")}
                                   FROM sums JOIN largest USING (topic)) ORDER BY size DESC, name, side"""
_FETCHES = """
    SELECT coalesce(side, 'unrated') AS name, list(outcome = 'ok') AS hits
    FROM (FROM fetches WHERE kind = 'article' QUALIFY fetched_at >= max(fetched_at) OVER () - INTERVAL 30 DAY)
    GROUP BY side ORDER BY list_position(['left', 'center', 'right'], side)"""


def write_report(
    warehouse: Warehouse,
    file: Path | None = None,
    since: dt.date | None = None,
    until: dt.date | None = None,
    everything: bool = False,
) -> Path:
    """The events of those days: as many as fit a page that can be mailed, or else `everything`."""
    events = _events(warehouse, since, until, math.inf if everything else MAX_BYTES)
    totals = warehouse.rows(_TOTALS, since, until)[0]
    page = render({"events": events, "totals": totals, "since": since, "until": until, **_figures(warehouse)})
    file = file or warehouse.folder / REPORT
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".report-", dir=file.absolute().parent) as folder:
        (partial := Path(folder) / REPORT).write_text(page, "utf-8")
        move_into_place(partial, file.absolute())
    return file


def _events(warehouse: Warehouse, since: dt.date | None, until: dt.date | None, max_bytes: float) -> Packed:
    with closing(warehouse.chunks(_ARTICLES, since, until)) as chunks:
        grouped = groupby(chain.from_iterable(chunks), itemgetter("event_id"))
        return pack((event_of(list(rows)) for _, rows in grouped), max_bytes)


def _figures(warehouse: Warehouse) -> Row:
    return {
        "written_at": f"{now():%Y-%m-%d at %H:%M}",
        "min_articles": MIN_ARTICLES_A_POINT,
        "outlets_a_side": OUTLETS_A_SIDE,
        "methods": [row | _described(row["method"]) for row in warehouse.rows(_METHODS)],
        "topics": warehouse.rows(_TOPICS),
        "words": warehouse.rows(_WORDS),
        "outlets": warehouse.rows(_OUTLETS),
        "fetches": [{"name": row["name"], **share(row["hits"])._asdict()} for row in warehouse.rows(_FETCHES)],
    }


def _described(method: str) -> Row:
    kind = SUMMARIZERS.get(method.partition(":")[0])
    return {"name": method, "is_baseline": not kind or kind.is_baseline}
