"""Write the report: the warehouse's totals, its newest events and its figures."""

import tempfile
from pathlib import Path

from p3core.metrics.figures import SHIFTS
from p3core.metrics.intervals import share
from p3core.report.page import render
from p3core.summarize import SUMMARIZERS
from tasks.step import step
from warehouse.files import REPORT, move_into_place
from warehouse.runs import now
from warehouse.store import IN_LIST, Row, Warehouse

FILE = REPORT
MAX_EVENTS, MAX_ARTICLES_A_SIDE, WORDS_A_SIDE, OUTLETS_A_SIDE = 500, 4, 10, 2

_TOTALS = """SELECT count(*) AS articles, count(DISTINCT outlet) AS outlets, (SELECT count(*) FROM events) AS events,
                    (SELECT count(summary) FROM summaries WHERE NOT is_baseline) AS summaries,
                    (SELECT count(flipped) FROM flips WHERE NOT is_baseline) AS flips FROM stored_articles"""
# Of the newest, those that can be compared come first.
_EVENTS = f"""
    WITH newest AS (FROM events ORDER BY date DESC NULLS LAST, event_id LIMIT {10 * MAX_EVENTS})
    SELECT event_id, left(coalesce(title, min(headline)), 300) AS title, e.date,
           coalesce(e.topic, min(a.topic)) AS topic
    FROM newest e LEFT JOIN event_articles USING (event_id) LEFT JOIN articles a USING (article_id)
    GROUP BY event_id, title, e.date, e.topic
    ORDER BY count(DISTINCT side) < 2, e.date DESC NULLS LAST, count(DISTINCT side) DESC, event_id LIMIT {MAX_EVENTS}"""
_ARTICLES = f"""
    SELECT * REPLACE (coalesce(side, 'unrated') AS side, left(headline, 400) AS headline),
           stance_model_id IN (SELECT model_id FROM models WHERE role = 'small') AS is_small,
           count(*) OVER own AS n_of_side, row_number() OVER (own ORDER BY summary IS NULL, outlet, article_id) AS place
    FROM event_sides WHERE event_id {IN_LIST} WINDOW own AS (PARTITION BY event_id, side)
    QUALIFY place <= {MAX_ARTICLES_A_SIDE} ORDER BY place"""
_METHODS = f"""
    SELECT method, settings, max(n) AS n,
           {", ".join(f"max({c}) FILTER (metric = 'suc') AS {c}" for c in ("value", "ci_low", "ci_high"))},
           {", ".join(f"max(value) FILTER (metric = '{metric}') AS {metric}" for metric in SHIFTS.values())}
    FROM (FROM evaluations WHERE (task, dataset, side, scorer) = ('summarize', 'test', 'all', 'judge')
          QUALIFY sample_id = arg_max(sample_id, n) OVER (PARTITION BY method))
    GROUP BY ALL HAVING max(value) FILTER (metric = 'shift_none') IS NOT NULL ORDER BY value DESC, method LIMIT 20"""
_WORDS = f"""
    SELECT word AS name, ratio AS value, ci_low, ci_high, n_texts AS n FROM word_bias
    WHERE (ci_low > 1 OR ci_high < 1) AND top_outlet_share <= 0.5
    QUALIFY row_number() OVER (PARTITION BY ratio > 1 ORDER BY greatest(ci_low, 1 / ci_high) DESC, word)
            <= {WORDS_A_SIDE}
    ORDER BY ratio"""
_OUTLETS = f"""
    WITH leans AS (FROM outlet_drift JOIN outlets USING (outlet) WHERE NOT is_excerpt AND side IS NOT NULL),
    -- Two models' leans do not make one line, so the chart shows the one that read the most.
    months AS (FROM leans WHERE model_id = (SELECT model_id FROM leans GROUP BY 1 ORDER BY sum(n) DESC, 1 LIMIT 1)),
    unit AS (SELECT if(date_diff('month', min(month), max(month)) > 36, 'year', 'month') AS unit FROM months),
    points AS (SELECT outlet AS name, side, date_trunc(unit, month)::DATE AS period, sum(lean * n) / sum(n) AS value,
                      sum(n)::BIGINT AS n FROM months, unit GROUP BY ALL HAVING sum(n) >= 5),
    largest AS (SELECT name FROM points GROUP BY name, side
                QUALIFY row_number() OVER (PARTITION BY side ORDER BY sum(n) DESC, name) <= {OUTLETS_A_SIDE})
    FROM points SEMI JOIN largest USING (name) ORDER BY list_position(['left', 'center', 'right'], side), name,
        period"""
_FETCHES = """
    SELECT coalesce(side, 'unrated') AS name, list(outcome = 'ok') AS hits
    FROM (FROM fetches WHERE kind = 'article' QUALIFY fetched_at >= max(fetched_at) OVER () - INTERVAL 30 DAY)
    GROUP BY side ORDER BY list_position(['left', 'center', 'right'], side)"""


@step
def write_report(warehouse: Warehouse, file: Path | None = None) -> Path:
    file = file or warehouse.folder / FILE
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".report-", dir=file.absolute().parent) as folder:
        (partial := Path(folder) / FILE).write_text(render(_content(warehouse)), "utf-8")
        move_into_place(partial, file.absolute())
    return file


def _content(warehouse: Warehouse) -> Row:
    events: dict[str, Row] = {row["event_id"]: row | {"sides": {}} for row in warehouse.rows(_EVENTS)}
    articles = warehouse.rows(_ARTICLES, list(events))
    for article in articles:
        events[article["event_id"]]["sides"].setdefault(article["side"], []).append(article)
    return {
        "written_at": f"{now():%Y-%m-%d at %H:%M}",
        "totals": warehouse.rows(_TOTALS)[0],
        "events": list(events.values()),
        "topics": sorted({event["topic"] for event in events.values()} - {None}),
        "outlet_names": sorted({article["outlet"] for article in articles} - {None}),
        "methods": [row | _described(row["method"]) for row in warehouse.rows(_METHODS)],
        "words": warehouse.rows(_WORDS),
        "outlets": warehouse.rows(_OUTLETS),
        "fetches": [{"name": row["name"], **share(row["hits"])._asdict()} for row in warehouse.rows(_FETCHES)],
    }


def _described(method: str) -> Row:
    kind = SUMMARIZERS.get(method.partition(":")[0])
    return {"name": method, "is_baseline": not kind or kind.is_baseline}
