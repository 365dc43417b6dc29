"""Store what a brief finds in the wording of each topic, so that SQL can reach it."""

from p3core.progress import progress
from p3core.text.hashing import digest
from p3core.topics.names import TOPICS
from tasks.common.models import current_model
from tasks.corpus.articles import READABLE
from warehouse.coverage import FRAMED_EVENTS, MIN_GAP
from warehouse.runs import Run
from warehouse.store import fetch_rows, pin

VERSION = 2  # raise it when a method changes, and the tables are made again

_ARTICLES_HASH = f"""
    SELECT sum(md5_number_lower(concat_ws(' ', article_id, side, outlet, date, topic, text_hash))) AS hash
    FROM {READABLE} WHERE side IN ('left', 'right')"""
_FRAMED = f"""
    SELECT event_id, left_article_id, right_article_id FROM event_framing WHERE gap >= {MIN_GAP}
    QUALIFY row_number() OVER (PARTITION BY topic ORDER BY gap DESC, event_id) <= {FRAMED_EVENTS} ORDER BY event_id"""


def analyse_topics(run: Run) -> None:
    """`topic_terms` and `framing_sentences`. They are made again when the articles that they read change."""
    warehouse = run.warehouse
    with warehouse.connect("event_framing analyses") as connection, run.batch() as batch:
        pin(connection, "articles", "SELECT * EXCLUDE (text) FROM articles")
        articles, events = fetch_rows(connection, _ARTICLES_HASH), fetch_rows(connection, _FRAMED)
        about = {"sample_id": digest(VERSION, articles, events, current_model(warehouse, "small").model_id)}
        if fetch_rows(connection, "FROM analyses WHERE analysis = 'topics' AND sample_id = ?", about["sample_id"]):
            return
        from tasks.analyse import wording  # brings in SciPy

        subjects = wording.Subjects(connection, {topic: wording.on_topic(topic) for topic in TOPICS})
        with progress("Comparing the sides' wording", len(TOPICS)) as advance:
            for topic in TOPICS:
                batch.add("topic_terms", [row | about | {"topic": topic} for row in subjects.terms(topic)])
                advance(1)
        batch.add("framing_sentences", [row | about for row in wording.sentences(warehouse, connection, events)])
        n_articles = sum(len(subjects.texts[topic]) for topic in TOPICS)
        batch.add("analyses", [about | {"analysis": "topics", "n_articles": n_articles}])
