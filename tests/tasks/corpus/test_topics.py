from tasks.corpus.topics import assign_topics
from tests.news import ingest, row
from warehouse.runs import recorded_run

# Model-written.
BORDER = "Border Patrol agents said that more migrants asked for asylum in May, and that deportations had slowed."
RATES = "The Federal Reserve held interest rates steady as inflation eased and the jobs market cooled."
VAGUE = "Officials said on Tuesday that they would have more to say about it next week."
GERMAN = "Der Bundestag hat am Freitag nach langer Debatte ein neues Gesetz beschlossen."


def topics(warehouse, rows):
    ingest(warehouse, rows)
    with recorded_run(warehouse, "test") as run:
        assign_topics(run)
    return [(each["topic"], each["source_topic"]) for each in warehouse.rows("FROM articles ORDER BY url")]


def article(number, text, **changes):
    return row(number, headline=None, text=f"{text} {number}", **changes)


def test_every_article_gets_a_topic_of_the_list_and_keeps_its_sources(warehouse):
    rows = [
        article(1, BORDER),
        article(2, RATES, topic="gun_control_and_gun_rights"),
        article(3, RATES, topic="white_house"),
        article(4, BORDER, topic="Our Desk"),
        article(5, GERMAN),
    ]
    assert topics(warehouse, rows) == [
        ("Immigration", None),
        ("Guns", "gun_control_and_gun_rights"),
        ("Economy", "white_house"),
        ("Immigration", "Our Desk"),
        ("Other", None),
    ]


def test_an_events_articles_vote_together_also_when_one_comes_later(warehouse):
    event = {"event_id": "e", "event_title": "Asylum"}
    assert topics(warehouse, [article(1, VAGUE, **event)]) != [("Immigration", None)]
    assert topics(warehouse, [article(1, VAGUE, **event), article(2, BORDER, **event)]) == [("Immigration", None)] * 2
    assert warehouse.rows("SELECT topic, source_topic FROM events") == [{"topic": "Immigration", "source_topic": None}]


def test_a_corrected_text_is_read_again_and_nothing_else_is(warehouse):
    topics(warehouse, [row(1, text=f"{BORDER} " * 9), article(2, BORDER)])
    assert [topic for topic, _ in topics(warehouse, [row(1, text=f"{RATES} " * 12)])] == ["Economy", "Immigration"]
    assert len(warehouse.rows("SELECT DISTINCT run_id FROM stored_article_topics")) == 2
