"""A brief's tables. They are the warehouse's own views, read for the subject's articles."""

from concurrent.futures import ThreadPoolExecutor

from duckdb import DuckDBPyConnection

from p3core.brief.content import Brief
from p3core.errors import InputError
from p3core.topics.names import TOPICS
from tasks.analyse import wording
from tasks.publish.brief.subject import Subject
from warehouse.coverage import FRAMED_EVENTS, MIN_GAP, wilson
from warehouse.store import IN_LIST, Row, Warehouse, fetch_rows, pin

MIN_OUTLET_ARTICLES = 20
MAX_PERIODS, MIN_PERIOD_ARTICLES = 40, 150  # the timeline's unit is the finest that keeps to these
_UNITS = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}
_COLUMNS = "article_id, outlet, side, url, headline, is_excerpt, date, topic, may_input, run_id"
_BY_SIDE = "list_position(['left', 'center', 'right'], side)"

_SHARES = f"""SELECT *, {wilson("n", "n_output")} FROM (
    SELECT {{}}, count(*) FILTER (is_about) AS n, count(*) AS n_output
    FROM output WHERE side IS NOT NULL GROUP BY ALL)"""
_COUNTS = """
    SELECT count(*) AS n_output, count(*) FILTER (is_about) AS n, count(DISTINCT outlet) FILTER (is_about) AS n_outlets,
           min(date) FILTER (is_about) AS first_date, max(date) FILTER (is_about) AS last_date,
           count(*) FILTER (is_about AND side IS NULL) AS n_unrated,
           count(*) FILTER (is_about AND date IS NULL) AS n_undated,
           count(*) FILTER (is_about AND is_excerpt) AS n_excerpts,
           count(*) FILTER (article_id NOT IN (SELECT article_id FROM stored_article_topics)) AS n_without_topic,
           count(*) FILTER (is_about AND article_id IN (SELECT article_id FROM stances)) AS n_read,
           count(*) FILTER (is_about AND article_id IN (SELECT article_id FROM stances SEMI JOIN
               (FROM stored_current_models WHERE role = 'small') USING (model_id))) AS n_read_by_small,
           count(*) FILTER (is_about AND date IS NOT NULL AND article_id NOT IN (
               SELECT article_id FROM event_articles SEMI JOIN story_events USING (event_id))) AS n_ungrouped
    FROM output"""
# A stray date or two would stretch the timeline over empty years.
_SPAN = """SELECT quantile_disc(date, 0.002) AS first, quantile_disc(date, 0.998) AS last, count(date) AS n
           FROM output WHERE side IS NOT NULL"""
_SHARE_ON_SUBJECT = """
    SELECT {key} FROM {members} LEFT JOIN subjects USING (article_id)
    WHERE {key} IN (SELECT {key} FROM {members} SEMI JOIN subjects USING (article_id))
    GROUP BY 1 HAVING count(subject) / count(*)"""
_STORIES_ON_SUBJECT = (
    f"{_SHARE_ON_SUBJECT.format(key='story_id', members='event_articles JOIN story_events USING (event_id)')} > 0.5"
)
_EVENTS = f"""SELECT * EXCLUDE (run_id, event_id), event_id FROM event_framing
              WHERE event_id IN ({_SHARE_ON_SUBJECT.format(key="event_id", members="event_articles")} >= 0.5)
              ORDER BY gap DESC, event_id"""
_OUTLETS = f"""{_SHARES.format("outlet, side")} WHERE n_output >= {MIN_OUTLET_ARTICLES} AND outlet IS NOT NULL
               ORDER BY n DESC, outlet, side"""
_VERDICTS = """SELECT no_verdict_reason AS reason, count(DISTINCT story_id) AS n FROM story_verdicts
               GROUP BY 1 ORDER BY 1 NULLS FIRST"""
_BLINDSPOTS = """
    SELECT b.* EXCLUDE (run_id, story_id), headline, outlet, url, story_id FROM blindspots b
    JOIN (SELECT story_id, side, headline, outlet, url FROM story_articles
          QUALIFY row_number() OVER (PARTITION BY story_id, side ORDER BY headline IS NULL, date, article_id) = 1) a
    USING (story_id) WHERE a.side = if(missed_by = 'left', 'right', 'left') ORDER BY p_value, story_id"""


def read_brief(warehouse: Warehouse, subject: Subject) -> Brief:
    with warehouse.connect("blindspots event_framing") as connection, ThreadPoolExecutor(1) as beside:
        pin(connection, "articles", f"SELECT {_COLUMNS} FROM articles")
        subjects = wording.Subjects(connection, {subject.name: subject.condition}, subject.period)
        counting = beside.submit(subjects.terms, subject.name)  # on one core, while DuckDB goes on
        _pin_views(connection, subject)
        [facts] = fetch_rows(connection, _COUNTS)
        if not facts["n"]:
            _refuse(subject, facts)
        events = fetch_rows(connection, _EVENTS)
        shown = [event for event in events[:FRAMED_EVENTS] if event["gap"] >= MIN_GAP]
        unit, timeline = _timeline(connection)
        stories, blindspots, verdicts = _stories(connection)
        framing = _framing(connection, shown, wording.sentences(warehouse, connection, shown))
        terms: dict[str, list[Row]] = {"phrase": [], "person": []}
        for term in _with_sources(connection, counting.result()):
            terms[term.pop("kind")].append(term)
        return Brief(
            name=subject.name,
            is_topic=bool(subject.topic),
            since=subject.since,
            until=subject.until,
            facts=facts | {"n_compared": len(subjects.texts[subject.name]), "n_framed": len(events), "unit": unit},
            verdicts=verdicts,
            coverage=fetch_rows(connection, f"{_SHARES.format('side')} ORDER BY {_BY_SIDE}"),
            timeline=timeline,
            outlets=fetch_rows(connection, _OUTLETS),
            stories=stories,
            blindspots=blindspots,
            framing=framing,
            phrases=terms["phrase"],
            people=terms["person"],
        )


def _pin_views(connection: DuckDBPyConnection, subject: Subject) -> None:
    """After this the views read from memory, and `output` has the articles of the period."""
    output = (
        f"SELECT *, article_id IN (SELECT article_id FROM subjects) AS is_about FROM articles WHERE {subject.period}"
    )
    connection.execute(f"CREATE VIEW output AS {output}")
    pin(connection, "event_articles", "FROM event_articles")
    pin(connection, "story_events", "FROM story_events")
    pin(connection, "stances", "SELECT article_id, slant, is_trained_on, model_id, run_id FROM stances")


def _refuse(subject: Subject, facts: Row) -> None:
    when = " in that period" if subject.since or subject.until else ""
    if not subject.topic:
        raise InputError(f"no article{when} matches {subject.name}. The topics are {', '.join(TOPICS)}")
    n_unread = facts["n_without_topic"]
    advice = f". {n_unread:,} have no topic yet, and `p3 run` gives them one" if n_unread else ""
    raise InputError(f"no article{when} has the topic {subject.topic}{advice}")


def _timeline(connection: DuckDBPyConnection) -> tuple[str, list[Row]]:
    [span] = fetch_rows(connection, _SPAN)
    if not span["n"]:
        return "month", []
    days = (span["last"] - span["first"]).days + 1
    most = min(MAX_PERIODS, max(span["n"] / MIN_PERIOD_ARTICLES, 8))
    unit = next((unit for unit, length in _UNITS.items() if days / length <= most), "year")
    shares = _SHARES.format(f"date_trunc('{unit}', date)::DATE AS period, side")
    return unit, fetch_rows(connection, f"{shares} WHERE period IS NOT NULL ORDER BY period, {_BY_SIDE}")


def _stories(connection: DuckDBPyConnection) -> tuple[list[Row], list[Row], list[Row]]:
    pin(connection, "story_articles", f"FROM story_articles WHERE story_id IN ({_STORIES_ON_SUBJECT})")
    pin(connection, "stories", "FROM stories")
    pin(connection, "story_verdicts", "FROM story_verdicts")
    stories = """SELECT * EXCLUDE (run_id, story_id), story_id FROM stories WHERE n_outlets > 1
                 ORDER BY n_outlets DESC, n DESC, story_id"""
    return fetch_rows(connection, stories), fetch_rows(connection, _BLINDSPOTS), fetch_rows(connection, _VERDICTS)


def _with_sources(connection: DuckDBPyConnection, rows: list[Row]) -> list[Row]:
    """Each row with the outlet, date, headline and address of its article."""
    sql = f"SELECT article_id, outlet, date, headline, url FROM articles WHERE article_id {IN_LIST}"
    sources = {row["article_id"]: row for row in fetch_rows(connection, sql, [row["article_id"] for row in rows])}
    return [row | sources[row["article_id"]] for row in rows]


def _framing(connection: DuckDBPyConnection, events: list[Row], sentences: list[Row]) -> list[Row]:
    """Each event with the outlet, headline, address and sentence of each side's most slanted article."""
    said = {(row["event_id"], row["side"]): row["sentence"] for row in sentences}
    for side in ("left", "right"):
        sources = _with_sources(connection, [{"article_id": event[f"{side}_article_id"]} for event in events])
        for event, source in zip(events, sources, strict=True):
            event |= {f"{side}_{name}": source[name] for name in ("outlet", "headline", "url")}
            event[f"{side}_sentence"] = said.get((event["event_id"], side))
    return events
