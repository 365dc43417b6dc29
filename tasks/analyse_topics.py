"""Store what a brief finds in the wording of each topic, so that SQL can reach it."""

from p3core.hashing import digest
from p3core.progress import progress
from p3core.topics.names import TOPICS
from tasks.models import current_model
from tasks.step import step
from warehouse.runs import Run
from warehouse.store import IN_LIST, fetch_rows, literal, pin

VERSION = 1  # raise it when a method changes, and the tables are made again


@step
def analyse_topics(run: Run) -> None:
    """`topic_terms` and `framing_sentences`. They are made again when the articles that they read change."""
    from tasks import wording  # brings in SciPy

    warehouse = run.warehouse
    with warehouse.connect("event_framing analyses") as connection, run.batch() as batch:
        pin(connection, "articles", "SELECT * EXCLUDE (text) FROM articles")
        present = connection.execute(f"SELECT DISTINCT topic FROM articles WHERE topic {IN_LIST} ORDER BY 1", [TOPICS])
        samples = {topic: wording.sample(connection, f"topic = {literal(topic)}") for (topic,) in present.fetchall()}
        framed = f"""FROM event_framing WHERE gap >= {wording.MIN_GAP}
                     QUALIFY row_number() OVER (PARTITION BY topic ORDER BY gap DESC, event_id)
                             <= {wording.FRAMED_EVENTS}
                     ORDER BY event_id"""
        events = fetch_rows(connection, framed)
        about = {"sample_id": digest(VERSION, samples, events, current_model(warehouse, "small").model_id)}
        if fetch_rows(connection, "FROM analyses WHERE analysis = 'topics' AND sample_id = ?", about["sample_id"]):
            return
        with progress("Comparing the sides' wording", len(samples)) as advance:
            for topic, rows in samples.items():
                found = wording.terms(rows, wording.openings(connection, rows, []))
                batch.add("topic_terms", [row | about | {"topic": topic} for row in found])
                advance(1)
        found = wording.sentences(warehouse, events, wording.openings(connection, [], events))
        batch.add("framing_sentences", [row | about for row in found])
        n_articles = len({row["article_id"] for rows in samples.values() for row in rows})
        batch.add("analyses", [about | {"analysis": "topics", "n_articles": n_articles}])
