"""Rebuild the topic model from the training split of a warehouse, and measure it on another split."""

import argparse
import shutil

from p3core.metrics.intervals import share
from p3core.text.hashing import digest
from p3core.topics.features import BODY_CHARS, Item
from p3core.topics.model import FILE, TopicModel, choose_topics
from p3core.topics.names import BROAD, LISTED, STARTER, topic_named
from p3core.training.cards import Card
from scripts.fitting.topics import RECENT_WEIGHT, Example, packaged_labels, train_topics
from tasks.corpus.articles import ARTICLES
from warehouse.store import Row, Warehouse

_ARTICLES = f"""
    SELECT headline, left(text, {BODY_CHARS}) AS text, outlet, source_topic, split, fingerprints[1] AS key,
           coalesce(event_id, article_id) AS event
    FROM {ARTICLES} LEFT JOIN (SELECT article_id, min(event_id) AS event_id FROM event_articles GROUP BY 1)
    USING (article_id) WHERE may_train ORDER BY article_id"""


def labelled(warehouse: Warehouse) -> list[Row]:
    labels, rows = packaged_labels(), warehouse.rows(_ARTICLES)
    for row in rows:
        row["item"], row["is_recent"] = Item(row["headline"], row["text"]), row["key"] in labels
        row["topic"] = labels.get(row["key"]) or topic_named(row["source_topic"])
    return [row for row in rows if row["topic"]]


def build(rows: list[Row]) -> Card:
    examples = [Example(r["item"], r["topic"], r["outlet"], RECENT_WEIGHT if r["is_recent"] else 1) for r in rows]
    shutil.rmtree(STARTER, ignore_errors=True)
    STARTER.mkdir()
    train_topics(examples).save(STARTER)
    return Card(f"starter-topics-{digest(LISTED, (STARTER / FILE).read_bytes().hex())}", "topics", len(rows), {})


def accuracies(rows: list[Row]) -> dict[str, Row]:
    """The model is not shown the source's topics."""
    scores = TopicModel.load(STARTER).scores([row["item"] for row in rows])
    read = choose_topics(scores, [row["event"] for row in rows], [None] * len(rows))
    parts = {
        "labelled by their source": lambda row: not row["is_recent"],
        f"labelled by their source, other than as {BROAD}": lambda row: not row["is_recent"] and row["topic"] != BROAD,
        "model-labelled, from 2021 on": lambda row: row["is_recent"],
    }
    figures = {}
    for name, has in parts.items():
        topics = [row["topic"] for row in rows if has(row)]
        figure = share([row["topic"] == one for row, one in zip(rows, read, strict=True) if has(row)])._asdict()
        figure["majority"] = max(map(topics.count, set(topics))) / len(topics)
        figures[name] = {key: round(value, 3) for key, value in figure.items()}
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Warehouse)
    parser.add_argument("--measure", choices=("validation", "test"), default="validation")
    arguments = parser.parse_args()
    articles = labelled(arguments.warehouse)
    card = build([row for row in articles if row["split"] == "train"])
    measured = accuracies([row for row in articles if row["split"] == arguments.measure])
    card.figures = {f"accuracy on {arguments.measure} articles": measured}
    card.save(STARTER)
    print(*measured.items(), sep="\n")
